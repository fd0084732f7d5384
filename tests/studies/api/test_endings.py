"""Each ending says what happened, and gives a crowd participant the code for it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from studies.lifecycle.states import close_study
from studies.models import Reader, Study
from studies.readers.enrolment import reopen_place
from studies.reading.admission import admit_participant
from tests.making import Visitor, launch_plain, load_plain, new_reader

pytestmark = pytest.mark.django_db
ENDINGS = ("screened_out", "declined", "full", "withdrawn", "cut_off")
LINK = {"parameter": "PID", "quota": 9, "completion_code": "finished", "completion_url": "https://example.org/finished"}
LINK |= {name: {"code": name, "url": f"https://example.org/{name}"} for name in ENDINGS}
SCREENING = [{"name": "doctor", "text": "A doctor?", "options": ["yes", "no"], "expect": ["yes"]}]


def test_each_ending_has_its_own_code_and_address():
    study = launch_plain(open_link=LINK, screening=SCREENING, debrief="The debrief.")

    def joins(name, at):
        visitor = Visitor(admit_participant(study.join_code, {"PID": name}))
        visitor.until(at)
        return visitor

    def ending(visitor):
        step = visitor.step
        assert step["completion"]["url"] == f"https://example.org/{step['completion']['code']}"
        return step["key"], step["completion"]["code"]

    declines, unfit, idle = joins("a", "consent"), joins("b", "screening"), joins("c", "consent")
    leaves, erases, replaced, reading = (joins(name, "final") for name in "defg")
    finishes, at_debrief, leaves_at_debrief = joins("h", None), joins("i", "debrief"), joins("j", "debrief")
    declines.send(consent="no")
    unfit.send(doctor="no")
    for visitor in (leaves, leaves_at_debrief, erases):
        visitor.post("withdraw", {"keep_answers": visitor is not erases})
    reopen_place(replaced.reader)
    close_study(study)

    assert ending(declines) == ("declined", "declined")
    assert ending(unfit) == ("screened_out", "screened_out")
    assert ending(idle) == ("closed", "full")
    assert ending(leaves) == ending(erases) == ("withdrawn", "withdrawn")
    assert ending(replaced) == ("replaced", "cut_off")
    assert ending(reading) == ("closed", "cut_off")
    assert ending(finishes) == ending(at_debrief) == ("finished", "finished")
    assert ending(leaves_at_debrief) == ("withdrawn", "finished")
    assert "The debrief." in at_debrief.step["html"]


def test_an_invited_reader_who_declines_is_sent_to_no_platform():
    reader = new_reader(launch_plain(open_link=LINK, screening=SCREENING))
    assert reader.send(consent="no").json()["completion"] is None


def test_a_complete_study_lets_no_one_begin_and_everyone_go_on():
    study = launch_plain(readers=2)
    reading, new = new_reader(study), new_reader(study)
    reading.until("final")
    Study.objects.update(completed_at=timezone.now())
    assert (reading.step["key"], new.step["key"]) == ("final", "full")
    assert new.post("answers", {"index": 0, "values": {"consent": "yes"}}).status_code == 409


def test_no_return_date_lies_after_the_closing():
    closes = timezone.now() + timedelta(days=20)
    schedule = {"washout_days": 14, "closes": closes.isoformat()}
    reader = new_reader(launch_plain(arms=[{"name": "all", "flow": "separate"}], schedule=schedule))
    read_by = (closes - timedelta(days=14)).isoformat()
    assert reader.until("sitting")["deadline"] == {"closes": closes.isoformat(), "read_by": read_by, "too_late": False}
    assert reader.until()["opens_at"]
    Reader.objects.update(resume_at=closes + timedelta(days=6))
    assert (reader.step["kind"], reader.step["opens_at"]) == ("wait", None)


def test_a_reader_can_withdraw_before_the_study_is_launched():
    reader = new_reader(load_plain(open_link=LINK))
    step = reader.post("withdraw", {"keep_answers": False}).json()
    assert (step["key"], step["completion"]) == ("withdrawn", None)
