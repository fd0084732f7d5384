"""Whether a study can be carried out as planned: in its time, with its readers, on its cases."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from metrics.endpoints import endpoint_of
from metrics.options import Options
from metrics.results import VERSUS
from metrics.sizes import FEW_READERS
from studies.definition import cells
from studies.definition.cases import Case
from studies.definition.faults import Fault
from studies.definition.shares import arm_shares
from studies.definition.study import Definition, Schedule

Findings = Iterator[Fault]
CLOSES = ("schedule", "closes")


def feasibility(study: Definition, cases: Sequence[Case], now: datetime) -> Findings:
    """The excusable ones bar a launch. The others are notes."""
    yield from _time(study.schedule, now)
    yield from _readers(study)
    if cases:
        yield from _sittings(study, cases)


def _time(schedule: Schedule, now: datetime) -> Findings:
    if not schedule.closes:
        return
    if schedule.closes <= now:
        yield Fault("The closing date has passed, so no one can read. Move it.", key=CLOSES, excusable=True)
        return
    # Each round of batches has a washout of its own, and the next round begins after it.
    rounds = math.ceil(schedule.batches / (schedule.batches_per_round or schedule.batches))
    waiting = timedelta(days=rounds * schedule.washout_days)
    if not waiting:
        return
    if schedule.closes - max(now, schedule.opens or now) <= waiting:
        message = "A new reader would still be waiting out a washout when the study closes. Close it later."
        yield Fault(message, key=CLOSES, excusable=True)
    else:
        days, latest = rounds * schedule.washout_days, schedule.closes - waiting
        message = f"Washouts take {days:g} days, so a reader who begins after {latest:%Y-%m-%d} cannot finish."
        yield Fault(message, key=CLOSES)


def _readers(study: Definition) -> Findings:
    if not study.readers:
        return
    shares, compared = arm_shares(study), _arms_compared(study)
    for arm, share in shares.items():
        if share == 0:
            yield Fault(f"The arm '{arm}' would get no reader. Plan for more.", key=("readers",), excusable=True)
        elif share < FEW_READERS and arm in compared:
            message = f"The primary endpoint needs {FEW_READERS} readers or more in the arm '{arm}'. Plan for more."
            yield Fault(message, key=("readers",), excusable=True)
        elif share < FEW_READERS and len(shares) > 1:
            message = f"The arm '{arm}' gets {share} of the readers, and needs {FEW_READERS} to be compared."
            yield Fault(message, key=("readers",))
    if study.readers < FEW_READERS and study.analysis.primary:
        message = f"With fewer than {FEW_READERS} readers, the primary result will hold for these readers only."
        yield Fault(message, key=("readers",))
    yield from _strata(study, study.readers, FEW_READERS)
    if study.open_link and study.open_link.quota and study.open_link.quota < study.readers:
        message = "This is below `readers`, so the study is complete only with readers whom you invite yourself."
        yield Fault(message, key=("open_link", "quota"))


def _primary_levels(study: Definition) -> dict[str, list[str]]:
    """The levels that the primary result is about, by column."""
    parts = Options.model_construct(primary_group=study.analysis.primary_group).primary_parts
    return {column: levels.split(VERSUS) for column, levels in parts.items()}


def _arms_compared(study: Definition) -> list[str]:
    named = _primary_levels(study).get("arm", [])
    if len(named) > 1:
        return named
    if study.analysis.primary and endpoint_of(study.analysis.primary).between_arms:
        return [arm.name for arm in study.arms]
    return []


def _strata(study: Definition, readers: int, fewest: int) -> Findings:
    """Readers choose their own stratum, so this counts on the best case: that they spread evenly."""
    levels = {question.name: len(question.choices) for question in study.reader_questions if question.choices}
    for column, named in _primary_levels(study).items():
        if column in levels and len(named) > 1 and readers < fewest * len(named):
            message = f"The primary endpoint needs {fewest} readers or more in each group of '{column}'. Plan for more."
            yield Fault(message, key=("readers",), excusable=True)
    by = study.analysis.by or []
    groups = math.prod(levels.get(name, 1) for name in by)
    if groups > 1 and "arm" in by:
        groups *= len(study.arms)
    if groups > 1 and readers < fewest * groups:
        message = f"{readers} readers in {groups} subgroups leave some with fewer than {fewest}, too few to compare."
        yield Fault(message, key=("analysis", "by"))
    strata = math.prod(levels.get(name, 1) for name in study.stratify_by)
    if strata > 1 and readers < strata * len(study.arms):
        message = f"{readers} readers in {strata} strata are too few for each stratum to have every arm."
        yield Fault(message, key=("stratify_by",))


def _sittings(study: Definition, cases: Sequence[Case]) -> Findings:
    schedule, sizes = study.schedule, _batch_sizes(study, cases)
    if 0 < len(sizes) < schedule.batches:
        message = f"The cases fill only {len(sizes)} of these, so readers get that many."
        yield Fault(message, key=("schedule", "batches"))
    if schedule.break_every and sizes and schedule.break_every >= max(sizes):
        yield Fault("No sitting has more cases than this, so no break is offered.", key=("schedule", "break_every"))
    if schedule.batches == 1 and len({case["batch"] for case in cases} - {""}) > 1:
        message = "All cases are read in one sitting, although the case table has a column 'batch'. Raise `batches`."
        yield Fault(message, key=("schedule", "batches"))


def _batch_sizes(study: Definition, cases: Sequence[Case]) -> list[int]:
    """The most cases that a reader can meet in each batch that has any."""
    count, sizes = study.schedule.batches, Counter[float]()
    for task in study.tasks:
        counted = [case for case in cases if case.task == task.name and case.use == "study"]
        checks = [case for case in cases if case.task == task.name and case.use == "check"]
        named = count > 1 and any(case["batch"] for case in counted)
        read = counted + checks if named else counted[: task.cases_per_reader] + checks
        for at, case in enumerate(read):
            batch = cells.parse_number(case["batch"]) if named else None
            sizes[batch or at * count // len(read) + 1] += 1
    return list(sizes.values())
