import pytest
from django.db import OperationalError, connection

from studies.lifecycle.states import close_study
from tests.making import case_rows, launch_plain, launch_study, new_reader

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
    welcome = client.get(join)
    entered = client.post(join)
    for response in (welcome, entered, client.get(entered.url), client.get("/read/x/")):
        assert not response.cookies
        assert response["Referrer-Policy"] == "no-referrer"
        assert response["Cache-Control"] == "private, no-store"


def test_the_studys_language_wins_over_the_browsers(client):
    reader = new_reader(launch_study(language="it")).reader
    page = client.get(f"/read/{reader.token}/", headers={"Accept-Language": "en"}).text
    assert '<html lang="it"' in page
    assert "Casi sintetici" in page
    assert "Suggerimento dell" in page


@pytest.mark.parametrize(
    "path", [f"/read/{'0' * 32}/", "/read/%00/", "/read/cut-sho/", "/read/a/b)", "/join/nothing/", "/join/%00/"]
)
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


@pytest.mark.parametrize("tail", [")", "/)", "/,", "/).", ">", "/%20"])
def test_a_link_with_punctuation_after_it_still_opens(client, tail):
    study = launch_plain(open_link={"parameter": "PID"})
    assert '<main id="room"' in client.get(f"/read/{new_reader(study).reader.token}{tail}", follow=True).text
    assert "You are invited" in client.get(f"/join/{study.join_code}{tail}?PID=a", follow=True).text


@pytest.mark.parametrize("page", ["read", "join"])
def test_while_the_database_is_away_a_page_says_so_and_tries_again(client, page):
    def away(*_):
        raise OperationalError

    with connection.execute_wrapper(away):
        response = client.get(f"/{page}/{'0' * 32}/", headers={"Accept-Language": "it"})
    assert (response.status_code, response["Refresh"]) == (503, "5")
    assert "Al momento lo studio non è raggiungibile" in response.text


def test_the_open_link_says_why_it_refuses_before_anyone_presses_start(client):
    study = launch_plain(open_link={"parameter": "PID", "quota": 1, "completion_code": "DONE-1"})
    join = f"/join/{study.join_code}/"
    room = client.post(join + "?PID=a").url
    client.post(f"/api{room}answers", {"index": 0, "values": {"consent": "yes"}}, content_type="application/json")
    later = launch_plain(name="later", open_link={"parameter": "PID"}, schedule={"opens": "2100-01-01T00:00:00Z"})

    def says(address, *phrases):
        pages = [client.get(address).text, client.post(address).text]
        return all(phrase in page and "You are invited" not in page for phrase in phrases for page in pages)

    assert says(join, "participant id is missing")
    assert says(join + "?PID=b", "This study is full", ">FULL<")
    assert says(f"/join/{later.join_code}/?PID=b", "has not opened yet")
    close_study(study)
    assert says(join + "?PID=b", "This study has closed", ">FULL<")


def test_the_open_link_leads_back_only_from_the_browser_that_joined(client):
    study = launch_plain(open_link={"parameter": "PID"})
    join = f"/join/{study.join_code}/?PID=a"
    taken_first = client.post(join, {"key": "theirs"}).url
    room = client.post(join, {"key": "mine"}).url
    client.post(f"/api{room}answers", {"index": 0, "values": {"consent": "yes"}}, content_type="application/json")

    assert client.get(taken_first).status_code == 404
    for other in ({"key": "theirs"}, {}):
        assert "already joined" in client.post(join, other).text
    close_study(study)
    assert client.post(join, {"key": "mine"}).url == room
    study.readers.update(token=None)
    assert "already joined" in client.post(join, {"key": "mine"}).text
