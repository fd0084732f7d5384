"""The pages before the room say only what is true, in the reader's language."""

import pytest

from studies.config import middleware
from studies.lifecycle.states import close_study
from studies.readers.erasure import drop_identities
from tests.making import Visitor, launch_plain

pytestmark = pytest.mark.django_db
LINK = {"parameter": "PID", "completion_code": "PAID"}


def join(client, study, participant):
    address = f"/join/{study.join_code}/?PID={participant}"
    client.post(address, {"key": "mine"})
    return address, Visitor(study.readers.get(invitation__participant=participant))


@pytest.mark.parametrize(
    ("language", "goes_on", "has_ended"),
    [("en", "from where you stopped", "Your part in it has ended"), ("it", "da dove", "partecipazione è terminata")],
)
def test_someone_whose_part_has_ended_is_not_told_that_they_go_on(client, language, goes_on, has_ended):
    study = launch_plain(open_link=LINK, language=language)
    declined, visitor = join(client, study, "declined")
    visitor.send(consent="no")
    reading, visitor = join(client, study, "reading")
    visitor.until("final")

    def told(address):
        return [phrase for phrase in (goes_on, has_ended) if phrase in client.get(address).text]

    assert (told(declined), told(reading)) == ([has_ended], [goes_on])
    close_study(study)
    assert told(reading) == [has_ended]


@pytest.mark.parametrize(
    ("language", "no_code", "no_link"),
    [("en", "no longer knows who took part", "may have ended"), ("it", "non sa più chi", "potrebbe essere terminato")],
)
def test_a_study_that_dropped_its_identities_gives_no_code_and_promises_no_link(client, language, no_code, no_link):
    study = launch_plain(open_link=LINK, language=language)
    address, visitor = join(client, study, "finisher")
    visitor.until()
    close_study(study)
    drop_identities(study)
    for page in (client.get(address).text, client.post(address, {"key": "mine"}).text):
        assert "FULL" not in page
        assert no_code in page
    assert no_link in client.get(f"/read/{visitor.reader.token}/", headers={"Accept-Language": language}).text


@pytest.mark.parametrize(("language", "advice"), [("en", "enter this code"), ("it", "inserisca questo codice")])
def test_a_newcomer_who_is_turned_away_is_told_what_to_do_with_the_code(client, language, advice):
    study = launch_plain(open_link=LINK, language=language)
    close_study(study)
    assert advice in client.get(f"/join/{study.join_code}/?PID=late").text


@pytest.mark.parametrize("page", ["read", "join"])
@pytest.mark.parametrize(("language", "words"), [("en", "tries again by itself"), ("it", "non è raggiungibile")])
def test_a_link_that_asks_too_often_gets_a_page_that_tries_again(client, monkeypatch, page, language, words):
    monkeypatch.setattr(middleware, "REQUESTS_A_MINUTE", 0)
    response = client.get(f"/{page}/{'0' * 32}/", headers={"Accept-Language": language})
    assert response.status_code == 429
    assert words in response.text
    assert response["Refresh"] == response["Retry-After"]
    assert response["Referrer-Policy"] == "no-referrer"
