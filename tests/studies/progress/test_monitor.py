from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.utils import timezone

from studies.exports.decisions import DecisionTable
from studies.exports.flow_diagram import flow_svg
from studies.exports.participant_flow import participant_flow
from studies.exports.snapshot import take_snapshot
from studies.lifecycle.states import close_study
from studies.models import Reader
from studies.progress import monitor
from studies.progress.breakdowns import Breakdown, Level, progress_breakdowns
from studies.readers import roster
from studies.readers.enrolment import reopen_place
from studies.readers.erasure import erase_reader, withdraw_reader
from tests.making import case_rows, launch_plain, new_reader

pytestmark = pytest.mark.django_db
ROLE = [{"name": "role", "text": "Your role?", "options": [{"value": "r", "label": "Resident"}, "other"]}]
WASHOUT = {"arms": [{"name": "a", "flow": "separate"}], "schedule": {"washout_days": 14}}


def backdate(visitor, **days):
    now = timezone.now()
    Reader.objects.filter(pk=visitor.reader.pk).update(**{name: now - timedelta(days=n) for name, n in days.items()})


def varying(step):
    if not step["case"]:
        return {}
    return {"answer": "no" if step["case"]["number"] % 2 else "yes"}


def statuses(study):
    return [reader.status for reader in monitor.readers_with_status(study).order_by("pk")]


def test_each_reader_has_one_status_and_a_washout_is_no_stall():
    study = launch_plain(**WASHOUT)
    _, reading, stalled, waiting, back, overdue, declined = (new_reader(study) for _ in range(7))
    for visitor in (reading, stalled):
        visitor.until("initial")
    for visitor in (waiting, back, overdue):
        visitor.until()
    declined.send(consent="no")
    backdate(stalled, last_answer_at=4)
    backdate(waiting, last_answer_at=10, resume_at=-4)
    backdate(back, last_answer_at=15, resume_at=1)
    backdate(overdue, last_answer_at=18, resume_at=4)
    assert statuses(study) == ["not_started", "reading", "stalled", "washout", "reading", "stalled", "declined"]
    assert {key: count for key, count in monitor.summarise_progress(study).counts.items() if count} == {
        "not_started": 1, "reading": 2, "stalled": 2, "washout": 1, "declined": 1,
    }  # fmt: skip
    close_study(study)
    assert statuses(study) == ["not_started", *["unfinished"] * 5, "declined"]


def test_flags_mark_speed_sameness_failed_checks_and_media_failures():
    check = {"name": "check", "text": "Choose b", "options": ["a", "b"], "expect": ["b"]}
    study = launch_plain(case_rows(5), profile=[check])

    def careful(step):
        return varying(step) | ({"check": "b"} if step["key"] == "profile" else {})

    new_reader(study).until(decide=careful)
    new_reader(study).until(decide=careful, visible_ms=400)
    new_reader(study).until(decide=lambda step: careful(step) if step["key"] == "profile" else {})
    new_reader(study).until(decide=varying)
    unlucky = new_reader(study)
    unlucky.post("events", {"index": unlucky.until("initial", careful)["index"], "events": [{"type": "media_failure"}]})
    found = [monitor.flags_of(reader) for reader in monitor.readers_with_status(study).order_by("pk")]
    assert found == [[], ["fast"], ["uniform"], ["checks"], ["media"]]
    assert [reader.pseudonym for reader in monitor.readers_with_status(study, "uniform")] == ["R003"]


def test_completion_is_counted_by_arm_profile_and_attribute_without_the_excluded():
    study = launch_plain(readers=9, profile=ROLE, arms=[{"name": "a", "weight": 2}, {"name": "b"}])
    visitors = [new_reader(study, attributes={"study_site": "North"}) for _ in range(4)]
    for visitor, key in zip(visitors, (None, None, "initial"), strict=False):
        visitor.until(key)
    roster.exclude_reader(visitors[0].reader, "Not a clinician")
    arms, role, site = progress_breakdowns(study)
    assert [(level.label, level.readers, level.target) for level in arms.levels] == [("a", 2, 6), ("b", 1, 3)]
    assert role == Breakdown("Your role?", [Level("Resident", 1, 1, 3), Level("other")])
    assert site == Breakdown("Study site", [Level("North", 1, 1, 4)])
    assert monitor.summarise_progress(study).finished == 1
    assert monitor.summarise_progress(study).target == 9


def days_to_finish(study):
    return (monitor.summarise_progress(study).expected_finish - timezone.now()) / timedelta(days=1)


def test_the_expected_finish_follows_the_pace_so_far():
    study = launch_plain(readers=4)
    first = new_reader(study)
    assert monitor.summarise_progress(study).expected_finish is None
    first.until()
    backdate(first, started_at=2)
    assert days_to_finish(study) == pytest.approx(6, abs=0.05)


def test_the_expected_finish_waits_for_a_washout():
    study = launch_plain(**WASHOUT)
    new_reader(study).until()
    assert days_to_finish(study) == pytest.approx(14, abs=0.05)


@pytest.mark.parametrize("arms", [["all"], ["a", "b", "c"]])
def test_the_flow_accounts_for_everyone_and_agrees_with_the_decision_table(arms):
    screening = [{"name": "doctor", "text": "A doctor?", "options": ["yes", "no"], "expect": ["yes"]}]
    rules = {"exclude": {"faster_than_seconds": 1}}
    study = launch_plain(screening=screening, arms=[{"name": name} for name in arms], analysis=rules)
    _, declined, paused, screened, stopped, left, replaced, erased, excluded, fast, good = (
        new_reader(study) for _ in range(11)
    )
    declined.send(consent="no")
    paused.send()
    screened.send()
    screened.send(doctor="no")
    for visitor in (stopped, left, replaced):
        visitor.until("final")
    for visitor in (erased, excluded, good):
        visitor.until()
    fast.until(visible_ms=300)
    withdraw_reader(left.reader, keep_answers=True)
    reopen_place(replaced.reader)
    erase_reader(erased.reader, None, "Asked for it")
    roster.exclude_reader(excluded.reader, "Not a clinician")
    with take_snapshot(study) as moment:
        table = DecisionTable(moment)
        rows = [one for record in moment.records() for one in table.rows(record)]
        assert {row[0] for row, reason in rows if not reason} == {"R011"}
        flow = participant_flow(table)
    assert [(stage.count, dict(stage.lost)) for stage in flow.stages] == [
        (11, {"Did not start": 1, "Declined": 1}),
        (9, {"Stopped before allocation": 1, "Screened out": 1}),
        (7, {"Answers erased": 1}),
    ]
    assert sorted(reason for arm in flow.arms for reason in arm.lost.elements()) == [
        "Answered too fast", "Did not finish", "Excluded with a reason", "Stopped and was replaced", "Withdrew",
    ]  # fmt: skip
    texts = [element.text for element in ElementTree.fromstring(flow_svg(flow)).findall("{*}text")]
    assert texts.count("Analysed (n = 1)") == 1
    assert "• Answers erased (n = 1)" in texts
