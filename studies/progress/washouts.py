"""Washouts against the closing date: by when a reader must have read, and who can no longer finish."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from studies.definition.study import Schedule
from studies.models import Answer, PlannedStep, Reader, Study
from studies.versions.protocols import protocol_of


class Washout(NamedTuple):
    """A sitting opens a washout after the step at `waits_for`. `began_at` is when that was answered, if it was."""

    index_of_sitting: int
    waits_for: int
    began_at: datetime | None


class Deadline(NamedTuple):
    """What a reader with a washout ahead is told."""

    closes: datetime
    read_by: datetime | None
    """When the next washout must have begun. None if all of them have."""
    too_late: bool
    """The last sitting cannot open before the closing, however fast the reader is."""


def deadline_of(reader: int, schedule: Schedule, now: datetime) -> Deadline | None:
    """None unless the study has a closing date, and the reader a washout that is not behind them."""
    if not (schedule.closes and schedule.washout_days):
        return None
    washouts = _washouts_ahead(Reader.objects.filter(pk=reader).values("pk")).get(reader)
    if not washouts:
        return None
    length = timedelta(days=schedule.washout_days)
    to_begin = [washout for washout in washouts if not washout.began_at]
    read_by = schedule.closes - (_last_opening(to_begin, length, now) - now) if to_begin else None
    return Deadline(schedule.closes, read_by, _last_opening(washouts, length, now) >= schedule.closes)


def too_late(study: Study) -> list[int]:
    """The readers of a running study whose last sitting cannot open before the closing date."""
    if study.state != Study.State.RUNNING or not study.closes_at:
        return []
    length, now = timedelta(days=protocol_of(study).definition.schedule.washout_days), timezone.now()
    if not length:
        return []
    ahead = _washouts_ahead(study.readers.filter(state=Reader.State.STARTED).values("pk"))
    return [reader for reader, washouts in ahead.items() if _last_opening(washouts, length, now) >= study.closes_at]


def last_start(schedule: Schedule) -> datetime | None:
    """A reader who begins later cannot get through the washouts, one for each round, before the closing date."""
    if not (schedule.closes and schedule.washout_days):
        return None
    rounds = len(range(0, schedule.batches, schedule.batches_per_round or schedule.batches))
    return schedule.closes - rounds * timedelta(days=schedule.washout_days)


def _washouts_ahead(readers: Iterable[object]) -> dict[int, list[Washout]]:
    began_at = Answer.objects.filter(reader=OuterRef("reader"), index=OuterRef("waits_for")).values("answered_at")
    steps = PlannedStep.objects.filter(reader__in=readers, waits_for__isnull=False, index__gte=F("reader__position"))
    rows = steps.order_by("index").values_list("reader", "index", "waits_for", Subquery(began_at))
    ahead = defaultdict(list)
    for reader, *washout in rows:
        ahead[reader].append(Washout(*washout))
    return ahead


def _last_opening(washouts: list[Washout], length: timedelta, now: datetime) -> datetime:
    """When the last sitting would open, if reading took no time."""
    opens = {0: now}
    for washout in washouts:
        reached = max(time for index, time in opens.items() if index <= washout.waits_for)
        opens[washout.index_of_sitting] = (washout.began_at or reached) + length
    return max(opens.values())
