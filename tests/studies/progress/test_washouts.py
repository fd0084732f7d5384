from datetime import timedelta

import pytest
from django.utils import timezone

from studies.progress import monitor
from studies.progress.washouts import deadline_of
from studies.versions.protocols import protocol_of
from tests.ending import SEPARATE, consented_reader, in_days, launch_short_study

pytestmark = pytest.mark.django_db


def closing_in(days, **schedule):
    schedule |= {"washout_days": 14, "closes": in_days(days).isoformat()}
    return launch_short_study(cases=2, arms=SEPARATE, schedule=schedule)


def deadline(study, visitor, days_on=0):
    now = timezone.now() + timedelta(days=days_on)
    return deadline_of(visitor.reader.pk, protocol_of(study).definition.schedule, now)


@pytest.mark.parametrize(
    ("schedule", "days"), [({}, 14), ({"batches": 2}, 14), ({"batches": 2, "batches_per_round": 1}, 28)]
)
def test_each_round_needs_one_washout_before_the_closing(schedule, days):
    study = closing_in(40, **schedule)
    visitor = consented_reader(study)
    read_by = study.closes_at - timedelta(days=days)
    assert deadline(study, visitor) == (study.closes_at, read_by, False)
    assert [deadline(study, visitor, on).too_late for on in (39 - days, 41 - days)] == [False, True]
    assert monitor.summarise_progress(study).last_start == read_by


def test_a_washout_that_has_begun_counts_from_its_beginning():
    study = closing_in(20)
    visitor = consented_reader(study)
    visitor.until()
    assert deadline(study, visitor, days_on=10) == (study.closes_at, None, False)
    assert monitor.summarise_progress(study).counts["too_late"] == 0


def test_the_monitor_flags_a_reader_who_cannot_finish_before_and_during_the_washout():
    study = closing_in(30)
    consented_reader(study)
    consented_reader(study).until()
    study.closes_at = in_days(8)
    assert [monitor.flags_of(reader) for reader in monitor.readers_with_status(study)] == [["too_late"]] * 2


def test_without_a_closing_date_there_is_no_deadline_and_no_query(django_assert_num_queries):
    study = launch_short_study(arms=SEPARATE, schedule={"washout_days": 14})
    visitor, schedule = consented_reader(study), protocol_of(study).definition.schedule
    with django_assert_num_queries(0):
        assert deadline_of(visitor.reader.pk, schedule, timezone.now()) is None
