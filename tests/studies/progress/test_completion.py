"""A study ends with the data that it planned, and on no one who is still reading."""

import csv
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from django.db import connection, transaction

from harness.server import eventually
from studies.definition.shares import arm_shares
from studies.exports.participant_flow import participant_flow
from studies.exports.tables import stream_table
from studies.lifecycle.states import close_if_due, close_study
from studies.mail.recipients import reachable_readers
from studies.models import Job, Reader
from studies.progress import monitor
from studies.readers import roster
from studies.readers.enrolment import open_link_is_full, reopen_place
from studies.readers.erasure import withdraw_reader
from studies.refusals import Refused
from studies.versions.protocols import protocol_of
from tests.colleagues import new_user
from tests.ending import (
    SEPARATE,
    TWO_ARMS,
    consented_reader,
    decisions_of,
    finished_reader,
    go_quiet,
    launch_short_study,
    report_remarks,
    state_after_sweep,
)
from tests.making import new_reader
from tests.post import run_pending_jobs, smtp_server

pytestmark = pytest.mark.django_db
QUESTIONNAIRE = [{"name": "end", "questions": [{"name": "note", "text": "Anything else?", "type": "text"}]}]


def arms_of(visitors):
    return "".join(visitor.reader.arm for visitor in visitors)


def test_a_fast_arm_does_not_close_the_study_on_a_slow_one():
    study = launch_short_study(readers=4, arms=TWO_ARMS)
    visitors = [consented_reader(study) for _ in range(8)]
    slow = [visitor for visitor in visitors if visitor.reader.arm == "a"]
    for visitor in visitors:
        if visitor not in slow:
            visitor.until()
    assert monitor.summarise_progress(study).finished == 4
    assert state_after_sweep(study) == "running"
    states = []
    for visitor in slow:
        assert visitor.until()["key"] == "finished"
        states.append(state_after_sweep(study))
    assert states == ["running", "complete", "complete", "closed"]
    assert study.reports.count() == 1


def test_no_one_new_begins_in_a_complete_study_until_an_exclusion_makes_room():
    study = launch_short_study(readers=1, open_link={"quota": 5})
    first, _, newcomer = consented_reader(study), consented_reader(study), new_reader(study, email="new@example.org")
    first.until()
    assert state_after_sweep(study) == "complete"
    assert newcomer.step["key"] == "full"
    assert newcomer.send({"index": 0, "questions": []}).status_code == 409
    assert open_link_is_full(study.pk, protocol_of(study))
    assert not reachable_readers(study).exists()
    with pytest.raises(Refused, match="no one new can begin"):
        new_reader(study)
    roster.exclude_reader(first.reader, "Not a clinician")
    assert state_after_sweep(study) == "running"
    assert newcomer.step["key"] == "consent"


def test_including_a_reader_again_does_not_close_the_study_on_another():
    study = launch_short_study(cases=2, readers=2)
    first = finished_reader(study)
    roster.exclude_reader(first.reader, "Not a clinician")
    finished_reader(study)
    last = consented_reader(study)
    last.until("final")
    roster.include_reader(first.reader)
    assert state_after_sweep(study) == "complete"
    assert last.until()["key"] == "finished"
    assert state_after_sweep(study) == "closed"


@pytest.mark.django_db(transaction=True)
def test_a_study_does_not_close_on_a_reader_who_takes_a_place_at_that_moment():
    study = launch_short_study(readers=1)
    first, newcomer = consented_reader(study), new_reader(study)
    roster.exclude_reader(first.reader, "Not a clinician")
    first.until()
    roster.include_reader(first.reader)

    def sweep_elsewhere():
        close_if_due()
        connection.close()

    def someone_waits_for_a_lock():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    with ThreadPoolExecutor(1) as thread, transaction.atomic():
        assert newcomer.send().status_code == 200
        sweep = thread.submit(sweep_elsewhere)
        eventually(someone_waits_for_a_lock)
    sweep.result()
    assert state_after_sweep(study) == "complete"
    assert newcomer.step["key"] == "initial"


def test_a_complete_study_waits_out_a_washout():
    study = launch_short_study(readers=1, arms=SEPARATE, schedule={"washout_days": 14})
    first, waiting = consented_reader(study), consented_reader(study)
    assert first.until()["kind"] == waiting.until()["kind"] == "wait"
    Reader.objects.filter(pk=first.reader.pk).update(resume_at=None)
    first.until()
    go_quiet(waiting, days=10)
    assert state_after_sweep(study) == "complete"
    assert waiting.step["kind"] == "wait"


@pytest.mark.parametrize(
    "give_up", [roster.revoke_link, lambda reader: roster.exclude_reader(reader, "Left"), reopen_place]
)
def test_a_stalled_reader_is_waited_for_until_the_owner_gives_them_up(give_up):
    study = launch_short_study(readers=1)
    stalled = consented_reader(study)
    finished_reader(study)
    go_quiet(stalled, days=30)
    assert state_after_sweep(study) == "complete"
    give_up(stalled.reader)
    assert state_after_sweep(study) == "closed"


def test_an_excluded_reader_who_is_reading_is_not_cut_off():
    study = launch_short_study(readers=1)
    roster.exclude_reader(consented_reader(study).reader, "Not a clinician")
    finished_reader(study)
    assert state_after_sweep(study) == "complete"


def test_each_owner_is_mailed_once_who_is_left():
    study = launch_short_study(cases=2, readers=1, by=new_user("owner"))
    new_user("editor", study)
    new_user("root", is_superuser=True)
    consented_reader(study, name="Zqname").until("final")
    with smtp_server() as mail:
        finished_reader(study)
        state_after_sweep(study)
        run_pending_jobs("complete")
    (message,) = mail
    assert message["To"] == "owner@example.org"
    assert message["Subject"] == "Complete, with 1 reader left: A short study"
    assert "R001: 0 of 2 cases, reading" in message.get_content()
    assert "Zqname" not in message.get_content()


def test_no_mail_names_a_reader_who_has_finished_meanwhile():
    study = launch_short_study(readers=1, by=new_user("owner"))
    last = consented_reader(study)
    with smtp_server() as mail:
        finished_reader(study)
        last.until()
        run_pending_jobs("complete")
    assert mail == []
    assert Job.objects.get(kind="complete").state == "done"


def test_ten_readers_in_two_arms_are_five_and_five():
    study = launch_short_study(readers=10, arms=TWO_ARMS, seed=5)
    assert arms_of(consented_reader(study) for _ in range(10)) == "abbabbaaab"


def test_a_study_of_format_1_draws_as_before_and_admits_until_each_arm_has_its_share():
    study = launch_short_study(format=1, readers=10, arms=TWO_ARMS, seed=5, open_link={})
    visitors = [consented_reader(study) for _ in range(10)]
    assert arms_of(visitors) == "abbabbaaaa"
    assert open_link_is_full(study.pk, protocol_of(study)) is False
    assert consented_reader(study).reader.arm == "b"
    assert open_link_is_full(study.pk, protocol_of(study)) is True


def test_the_next_reader_goes_to_the_arm_that_lost_one():
    study = launch_short_study(readers=4, arms=TWO_ARMS)
    visitors = [consented_reader(study) for _ in range(4)]
    for leaver in visitors:
        withdraw_reader(leaver.reader, keep_answers=True)
        assert consented_reader(study).reader.arm == leaver.reader.arm


def test_a_place_is_analysed_once():
    study = launch_short_study(readers=3)
    first = finished_reader(study).reader
    roster.exclude_reader(first, "Not a clinician")
    reopen_place(first)
    second = finished_reader(study).reader
    with pytest.raises(Refused, match="R002 now holds the place of R001"):
        roster.include_reader(first)
    assert decisions_of(study).readers() == {"R002"}
    roster.exclude_reader(second, "Came in by mistake")
    reopen_place(second)
    roster.include_reader(first)
    assert decisions_of(study).readers() == {"R001"}
    assert consented_reader(study).reader.place == 1


def test_a_reader_who_leaves_the_debrief_open_has_finished_everywhere():
    study = launch_short_study(readers=2, debrief="The advice was made up.")
    visitor = new_reader(study, email="one@example.org")
    visitor.until("debrief")
    go_quiet(visitor, days=8)
    assert monitor.readers_with_status(study).get().status == "finished"
    assert monitor.summarise_progress(study).finished == 1
    assert not reachable_readers(study).exists()
    assert next(csv.DictReader(stream_table(study, "readers.csv")))["state"] == "finished"
    assert participant_flow(decisions_of(study)).arms[0].kept == 1
    finished_reader(study)
    assert state_after_sweep(study) == "closed"
    assert visitor.step["key"] == "finished"


@pytest.mark.parametrize(
    ("closing_page", "changes", "still_there", "gone"),
    [
        ("debrief", {"debrief": "d"}, {"minutes": 10}, {"minutes": 10}),
        ("questionnaire", {"after": QUESTIONNAIRE}, {"days": 2}, {"days": 2}),
    ],
)
def test_a_finished_reader_has_time_for_the_closing_pages(closing_page, changes, still_there, gone):
    study = launch_short_study(readers=1, **changes)
    visitor = new_reader(study)
    visitor.until(closing_page)
    go_quiet(visitor, **still_there)
    assert state_after_sweep(study) == "complete"
    go_quiet(visitor, **gone)
    assert state_after_sweep(study) == "closed"


def test_an_unanswered_questionnaire_is_flagged_and_can_be_reminded_of():
    study = launch_short_study(after=QUESTIONNAIRE)
    new_reader(study, email="one@example.org").until("questionnaire")
    reader = monitor.readers_with_status(study).get()
    assert reader.status == "finished"
    assert monitor.flags_of(reader) == ["questionnaire"]
    assert reachable_readers(study).count() == 1


def test_the_report_says_which_arm_fell_short():
    study = launch_short_study(readers=2, arms=TWO_ARMS)
    finished_reader(study)
    close_study(study)
    assert "The study closed with 0 of 1 planned reader finished in arm b." in report_remarks(study)
    assert "in arm a" not in report_remarks(study)


@pytest.mark.parametrize("seed", range(10))
def test_any_run_of_arrivals_and_drop_outs_ends_with_every_share_and_cuts_no_one_off(seed):
    chance = Random(seed)
    weights = chance.choice([[1], [1, 1], [1, 2], [1, 1, 1], [2, 1, 1]])
    arms = [{"name": f"arm{index}", "flow": "ai_first", "weight": weight} for index, weight in enumerate(weights)]
    role = {"name": "role", "text": "?", "options": ["x", "y", "z"]}
    study = launch_short_study(
        format=chance.choice([1, 2, 2]),
        seed=seed,
        readers=chance.randint(5, 8),
        arms=arms,
        profile=[role],
        stratify_by=chance.choice([[], ["role"]]) if len(arms) > 1 else [],
    )
    shares = arm_shares(protocol_of(study).definition)
    reading, done, excluded = [], [], []

    def arrive():
        if not study.completed_at:
            visitor = consented_reader(study)
            visitor.send(role=chance.choice("xyz"))
            visitor.reader.refresh_from_db()
            reading.append(visitor)

    def taken_from(group):
        return group.pop(chance.randrange(len(group)))

    def finish():
        done.append(taken_from(reading))
        assert done[-1].until()["key"] == "finished"

    def exclude():
        excluded.append(taken_from(done))
        roster.exclude_reader(excluded[-1].reader, "By chance")

    def include():
        done.append(taken_from(excluded))
        roster.include_reader(done[-1].reader)

    while study.state == "running":
        events = [arrive] * 5
        if reading:
            events += [finish] * 6
            events += [lambda: withdraw_reader(taken_from(reading).reader, keep_answers=chance.random() < 0.5)]
            events += [lambda: reopen_place(taken_from(reading).reader)]
            events += [lambda: go_quiet(chance.choice(reading), days=9)]
        if done:
            events.append(exclude)
        if excluded:
            events.append(include)
        chance.choice(events)()
        complete = Counter(visitor.reader.arm for visitor in done) >= Counter(shares)
        if not complete:
            assert state_after_sweep(study) == "running"
        elif reading:
            assert state_after_sweep(study) == "complete"
        else:
            assert state_after_sweep(study) == "closed"
    assert decisions_of(study).readers() == {visitor.reader.pseudonym for visitor in done}
