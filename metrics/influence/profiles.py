"""A task's profiles: every metric for each group at each step, and the comparisons between them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from metrics.caveats import BIASED_SPLIT
from metrics.influence.catalogue import PATTERN_NAMES
from metrics.influence.caveats import annotated, incomparable
from metrics.influence.comparisons import MOST_GROUPS, compare_groups, corrected, neighbours
from metrics.influence.details import Comparison, Group, Grouping, Profile
from metrics.influence.estimates import Estimates, Method, estimate_groups, joined
from metrics.influence.strata import Strata
from metrics.influence.transitions import Transition, Units
from metrics.results import Result
from metrics.sizes import FEW_READERS
from metrics.statistics.resampling.rows import Array
from metrics.table import DecisionTable

# The `advice` and `overall` steps start from the same answers.
BEFORE_ADVICE = {f"{rate}_{of}" for rate in ("accuracy", "sensitivity", "specificity") for of in ("initial", "advice")}


@dataclass(frozen=True, eq=False)
class Task:
    group: Group
    table: DecisionTable
    units: Units
    method: Method
    transitions: list[Transition]

    def group_at(self, transition: Transition) -> Group:
        return {**self.group, "step": transition.step.name} if len(self.transitions) > 1 else self.group


@dataclass(frozen=True, eq=False)
class Measured:
    profile: Profile
    step: str
    rows: Array
    estimates: Estimates | None  # kept only where groups are compared


def groupings(task: Task, strata: Strata) -> tuple[dict[str, Grouping], list[Comparison]]:
    """The grouping at each step, and each profile's `overall` step against its `advice` step."""
    joint = len(strata.groups) <= MOST_GROUPS
    batches = [strata.groups] if joint else [[group] for group in strata.groups]
    measured = [each for batch in batches for each in _measure(task, replace(strata, groups=batch), keep=joint)]
    by_step = {}
    for transition in task.transitions:
        groups = [each for each in measured if each.step == transition.step.name]
        comparisons = [
            comparison
            for one, other, attribute in (neighbours([each.profile.levels for each in groups]) if joint else ())
            for comparison in _compare(task, groups[one], groups[other], attribute)
        ]
        unclassified = transition.used.sum() - sum(len(each.rows) for each in groups)
        note = joined(
            "" if joint else f"groups are not compared where there are more than {MOST_GROUPS}",
            f"{unclassified} decisions are in no group, for want of others to class their reader by"
            * int(unclassified > 0),
        )
        differ = any(task.units.cases_differ(one.rows, other.rows) for one, other in pairwise(groups))
        profiles = [each.profile for each in groups]
        finished = _finished(comparisons, strata)
        by_step[transition.step.name] = Grouping(strata.by, profiles, finished, differ, strata.split, note)
    steps = [
        comparison
        for one in measured
        for other in (measured if joint and one.step == "overall" else ())
        if other.step == "advice" and other.profile.levels == one.profile.levels
        for comparison in _compare(task, one, other, "step")
        if comparison.metric not in BEFORE_ADVICE
    ]
    return by_step, _finished(steps, strata)


def _measure(task: Task, strata: Strata, keep: bool) -> Iterator[Measured]:
    cells = [
        (transition, levels, rows[transition.used[rows]])
        for transition in task.transitions
        for levels, rows in strata.groups
        if transition.used[rows].any()
    ]
    groups = [replace(task.units.rows(each.values), half=strata.half).take(rows) for each, _, rows in cells]
    for (transition, levels, rows), found in zip(
        cells, estimate_groups(groups, task.method) if cells else [], strict=True
    ):
        profile = annotated(_profile(task, transition, levels, rows, found), strata.split)
        yield Measured(profile, transition.step.name, rows, found if keep else None)


def _profile(task: Task, transition: Transition, levels: Group, rows: Array, found: Estimates) -> Profile:
    group, totals, counts = {**task.group_at(transition), **levels}, found.totals, transition.counts
    patterns = {code: int(getattr(totals, f"p{code}")) for code in PATTERN_NAMES}
    results = found.results | {
        f"pattern_{code}": Result(f"pattern_{code}", count, n=len(rows), method="count", note=PATTERN_NAMES[code].name)
        for code, count in patterns.items()
    }
    change = transition.confidence_change[rows]
    known = ~np.isnan(change)
    held = (counts.p111[rows] + counts.p000[rows] * (1 - counts.changed[rows])) > 0
    top = transition.confidence[rows][known] == task.table.confidence_levels
    return Profile(
        group=group,
        levels=levels,
        results={name: replace(result, group=group) for name, result in results.items()},
        patterns=patterns,
        n=len(rows),
        readers=found.readers,
        cases=None if task.units.case is None else len(np.unique(task.units.case[rows])),
        lost=int(totals.lost),
        at_risk=patterns["100"] + patterns["101"],
        ignored=int(totals.ignored),
        correctable=patterns["010"] + patterns["011"],
        unchanged_confidence=float(np.mean(change[known] == 0)) if known.any() else None,
        highest_confidence=float(top.mean()) if known.any() else None,
        assumed_top=None if task.table.options.confidence_levels else task.table.confidence_levels,
        imputed=float(np.mean(~known[held])) if held.any() else 0.0,
        separate=int((task.table.labels("design")[rows] == "separate").sum()),
        few_readers=found.readers < FEW_READERS,
    )


def _compare(task: Task, one: Measured, other: Measured, attribute: str) -> list[Comparison]:
    assert one.estimates
    assert other.estimates
    return compare_groups(
        one.estimates,
        other.estimates,
        attribute,
        (one.profile.group[attribute], other.profile.group[attribute]),
        {name: level for name, level in one.profile.group.items() if name != attribute},
        different_cases=task.units.cases_differ(one.rows, other.rows),
        barred=incomparable(one.profile, other.profile),
    )


def _finished(comparisons: list[Comparison], strata: Strata) -> list[Comparison]:
    if strata.split == "biased":
        comparisons = [
            replace(each, result=replace(each.result, p_value=None).with_caveats(BIASED_SPLIT)) for each in comparisons
        ]
    return corrected(comparisons)
