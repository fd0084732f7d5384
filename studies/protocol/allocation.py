"""What one reader gets in one task: their cases, and the condition and the advice on each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from studies.definition.advice_sources.base import PlannedAdvice
from studies.definition.balance import sorted_by_stratum, split_in_halves
from studies.definition.cases import Case, share_of
from studies.definition.conditions import Condition, Phase
from studies.definition.draws import Draws, systematic_sample
from studies.definition.tasks import Task

from .frozen import Protocol
from .places import ArmPlace

NO_ADVICE = PlannedAdvice(advice="")


class Assignment(NamedTuple):
    """How one case is presented to one reader."""

    condition: Condition
    advice: PlannedAdvice


@dataclass(frozen=True)
class TaskDraws:
    """Three sources of chance, by who shares their outcome."""

    all_readers: Draws
    counterbalanced_set: Draws
    this_reader: Draws


def allocate(protocol: Protocol, task: Task, place: ArmPlace) -> list[dict[Case, Assignment]]:
    """For each phase of the reader's arm, every case that they read."""
    draws = _draws_for(protocol, task, place)
    cases = protocol.cases_of(task.name, "study")
    extras = protocol.cases_of(task.name, "practice", "check")

    # Unaided arms draw the common advice too, since their subsets are balanced on it like those of the other arms.
    advice: dict[Case, str] = {}
    if protocol.definition.gives_advice and not task.advice.per_reader:
        advice = task.advice.draw(task, cases, draws.all_readers)
    if task.cases_per_reader:
        cases = _subset(task, task.cases_per_reader, cases, advice, place, draws.all_readers)
    if place.arm.design.gives_advice and task.advice.per_reader:
        advice = task.advice.draw(task, cases, draws.counterbalanced_set)

    phases = []
    for phase in place.arm.design.phases:
        if phase.gives_advice:
            phases.append(_assign_aided(task, phase, cases, extras, advice, place, draws))
        else:
            phases.append(dict.fromkeys([*cases, *extras], Assignment(phase.conditions[0], NO_ADVICE)))
    return phases


def _draws_for(protocol: Protocol, task: Task, place: ArmPlace) -> TaskDraws:
    all_readers = Draws((protocol.seed, task.name))
    return TaskDraws(
        all_readers,
        counterbalanced_set=all_readers.about(place.stratum, place.arm.name, place.counterbalanced_set),
        this_reader=all_readers.about(task.advice.source, place.stratum, place.place),
    )


def _subset(
    task: Task, size: int, cases: Sequence[Case], advice: Mapping[Case, str], place: ArmPlace, draws: Draws
) -> list[Case]:
    """Split-plot: each set of readers takes the next stratified sample, so that all cases are read equally often."""
    by_stratum = sorted_by_stratum(task.answer, cases, advice, draws.about("subsets"))
    first_sample = draws.about("subsets", place.stratum, place.arm.name).below(len(cases))
    sample_number = first_sample + place.counterbalanced_set
    return systematic_sample(by_stratum, size, sample_number * size)


def _assign_aided(
    task: Task,
    phase: Phase,
    cases: Sequence[Case],
    extras: Sequence[Case],
    advice: Mapping[Case, str],
    place: ArmPlace,
    draws: TaskDraws,
) -> dict[Case, Assignment]:
    withheld, advised = _withhold(task, cases, advice, draws.counterbalanced_set)

    conditions = dict.fromkeys(extras, phase.fullest_condition)
    for case, half in split_in_halves(task.answer, advised, advice).items():
        conditions[case] = phase.conditions[(half + place.rank) % len(phase.conditions)]

    planned = {case: PlannedAdvice(advice=advice[case]) for case in advised}
    for case in extras:
        planned[case] = PlannedAdvice(advice=task.advice.for_extra_case(case))
    planned |= task.advice.plan_for_reader(advised, extras, draws.this_reader, place.rank)

    assignments = dict.fromkeys(withheld, Assignment(phase.withheld_condition, NO_ADVICE))
    for case, condition in conditions.items():
        assignments[case] = Assignment(condition, planned[case])
    return assignments


def _withhold(
    task: Task, cases: Sequence[Case], advice: Mapping[Case, str], draws: Draws
) -> tuple[set[Case], list[Case]]:
    """A stratified sample of the cases, on which no advice comes, and the other cases."""
    by_stratum = sorted_by_stratum(task.answer, cases, advice, draws.about("support"))
    count = share_of(len(cases), task.advice.withhold)
    start = draws.about("withheld").below(len(cases))
    withheld = set(systematic_sample(by_stratum, count, start))
    return withheld, [case for case in by_stratum if case not in withheld]
