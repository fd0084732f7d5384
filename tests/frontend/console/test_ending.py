"""What the console and the API say and offer as a study ends."""

import pytest

from studies.lifecycle.states import close_study
from studies.models import Study
from tests.colleagues import client_of, new_user
from tests.ending import (
    SEPARATE,
    TWO_ARMS,
    consented_reader,
    finished_reader,
    in_days,
    launch_short_study,
    let_the_closing_date_pass,
    state_after_sweep,
)
from tests.studies.api.test_management import Api

pytestmark = pytest.mark.django_db
STUDY = "/studies/short/"


def test_the_overview_the_monitor_and_the_api_name_who_is_left(console, owner):
    study = launch_short_study(cases=2, readers=1, by=owner)
    consented_reader(study).until("final")
    finished_reader(study)
    for page in ("", "monitor/"):
        text = " ".join(console.get(STUDY + page).text.split())
        assert "Complete, with 1 reader left" in text
        assert "R001</a>: 0 of 2 cases, reading" in text
    assert "It cuts off 1 reader with cases left." in console.get(STUDY).text
    api = Api(owner)
    assert api("GET", "studies/short/")["completed_at"]
    awaited = api("GET", "studies/short/progress/readers/?only=awaited")
    assert [reader["pseudonym"] for reader in awaited] == ["R001"]


def test_the_monitor_says_which_arm_keeps_the_study_open(console, owner):
    study = launch_short_study(readers=2, arms=TWO_ARMS, by=owner)
    for visitor in [consented_reader(study) for _ in range(4)]:
        if visitor.reader.arm == "b":
            visitor.until()
    text = console.get(f"{STUDY}monitor/").text
    assert "Arm a has 0 of 1, and 2 under way." in text
    assert "all have finished" not in text
    assert "the planned readers have finished" not in text


def test_the_monitor_warns_of_a_washout_that_ends_after_the_closing(console, owner):
    study = launch_short_study(
        arms=SEPARATE, schedule={"washout_days": 14, "closes": in_days(30).isoformat()}, by=owner
    )
    consented_reader(study)
    assert "cannot get through the washout" in console.get(f"{STUDY}monitor/").text
    Study.objects.update(closes_at=in_days(8))
    assert "1 reader</a> cannot finish" in console.get(f"{STUDY}monitor/").text


def test_an_owner_reopens_in_the_console_and_a_refusal_keeps_what_was_typed(console, owner):
    study = launch_short_study(readers=1, by=owner)
    finished_reader(study)
    assert f"{STUDY}reopen/" in console.get(STUDY).text
    assert client_of(new_user("editor", study)).post(f"{STUDY}reopen/", {"reason": "More"}).status_code == 404
    refused = console.post(f"{STUDY}reopen/", {"reason": "Too few to compare", "readers": 1}).text
    assert "would close at once" in refused
    assert "Too few to compare" in refused
    assert state_after_sweep(study) == "closed"
    page = console.post(f"{STUDY}reopen/", {"reason": "Too few to compare", "readers": 5}, follow=True).text
    assert "running again" in page
    assert state_after_sweep(study) == "running"
    assert study.planned_readers == 5


def test_a_closing_date_is_typed_in_the_servers_time_zone(console, owner, settings):
    settings.TIME_ZONE = "Europe/Rome"
    study = launch_short_study(by=owner)
    let_the_closing_date_pass(study)
    state_after_sweep(study)
    assert "In Europe/Rome" in console.get(f"{STUDY}reopen/").text
    console.post(f"{STUDY}reopen/", {"reason": "More time", "closes": "2100-01-01T12:00"})
    assert state_after_sweep(study) == "running"
    assert study.closes_at.isoformat() == "2100-01-01T11:00:00+00:00"


def test_an_owner_reopens_through_the_api(owner):
    close_study(launch_short_study(readers=2, by=owner))
    api = Api(owner)
    state = api("POST", "studies/short/reopen", reason="Too few", readers=6, closes=in_days(9).isoformat())
    assert state["state"] == "running"
    assert state["planned_readers"] == 6
    assert state["closed_at"] is None
    assert api("POST", "studies/short/reopen", 409, reason="Again")["detail"] == "The study is not closed."
