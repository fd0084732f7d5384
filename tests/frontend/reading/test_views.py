import pytest

from studies.actions.lifecycle import close
from tests.making import case_rows, launch_study, new_reader

pytestmark = pytest.mark.django_db


def test_the_page_is_the_same_for_twin_studies_and_changes_nothing(client):
    pages = []
    for name, advice, arms in (("one", "yes", ["XAI"]), ("two", "no", ["AI"])):
        rows = [row | {"advice": advice, "truth": advice} for row in case_rows(2)]
        task = {} if arms == ["XAI"] else {"explanations": []}
        reader = new_reader(launch_study(rows, task, name=name, arms=[{"name": "all", "support": arms}])).reader
        response = client.get(f"/read/{reader.token}/")
        pages.append((response.status_code, dict(response.headers), response.text.replace(reader.token, "")))
        reader.refresh_from_db()
        assert (reader.state, reader.position) == ("invited", 0)
    assert pages[0] == pages[1]
    assert pages[0][0] == 200


def test_no_page_sets_a_cookie_or_sends_a_referrer_or_is_cached(client):
    study = launch_study(open_link={"parameter": "PID"})
    join = f"/join/{study.join_code}/?PID=a"
    for response in (client.get(join), entered := client.post(join), client.get(entered.url), client.get("/read/x/")):
        assert not response.cookies
        assert response["Referrer-Policy"] == "no-referrer"
        assert response["Cache-Control"] == "private, no-store"


def test_the_studys_language_wins_over_the_browsers(client):
    reader = new_reader(launch_study(language="it")).reader
    page = client.get(f"/read/{reader.token}/", headers={"Accept-Language": "en"}).text
    assert '<html lang="it"' in page
    assert "Casi sintetici" in page
    assert "Suggerimento dell" in page


@pytest.mark.parametrize("path", [f"/read/{'0' * 32}/", "/read/%00/", "/read/cut-sho/", "/join/nothing/", "/join/%00/"])
def test_a_dead_link_gets_a_friendly_page_in_the_browsers_language(client, path):
    response = client.get(path, headers={"Accept-Language": "it-IT,it"})
    assert response.status_code == 404
    assert "Questo link non funziona" in response.text


def test_a_link_that_lost_its_last_slash_still_opens(client):
    reader = new_reader(launch_study()).reader
    assert '<main id="room"' in client.get(f"/read/{reader.token}", follow=True).text


def test_looking_at_the_open_link_admits_nobody(client):
    study = launch_study(open_link={"parameter": "PID"})
    assert client.get(f"/join/{study.join_code}/?PID=a").status_code == 200
    assert not study.readers.exists()


def test_the_open_link_says_why_it_refuses(client):
    study = launch_study(open_link={"parameter": "PID", "quota": 1})
    join = f"/join/{study.join_code}/"
    room = client.post(join + "?PID=a").url
    assert client.post(join + "?PID=a").url == room
    client.post(f"/api{room}answers", {"index": 0, "values": {"consent": "yes"}}, content_type="application/json")

    assert "participant id is missing" in client.post(join).text
    assert "already joined" in client.post(join + "?PID=a").text
    assert "This study is full" in client.post(join + "?PID=b").text
    close(study)
    assert "This study has closed" in client.post(join + "?PID=b").text
