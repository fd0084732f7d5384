"""Which final decisions are described together, and which are compared with which."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from metrics.influence.details import Attributes
from metrics.results import Contrast
from metrics.statistics.groups import attribute_labels, crossed_groups
from metrics.statistics.resampling.rows import Array
from metrics.table import DecisionTable
from metrics.ways import UNAIDED, WAYS, advice_shown, arms_of, ways_of_reading

WITHHELD = "advice withheld"
WHOLE_ARM = "whole arm"
READINGS = (*WAYS, WITHHELD)
# Columns that say how a case was read: groups are compared across their levels, not within them.
CONDITION_COLUMNS = ("arm", "condition", "support")


class ReadingGroup(NamedTuple):
    """Final decisions that were reached in one way."""

    levels: dict[str, str]
    """They include `reading`, and `arm` where there are several."""
    rows: Array

    @property
    def reading(self) -> str:
        return self.levels["reading"]

    @property
    def name(self) -> str:
        """Such as "control (unaided)", or "unaided" alone where no condition has a name of its own."""
        conditions = []
        for column in CONDITION_COLUMNS:
            if column in self.levels and self.levels[column] not in (self.reading, "none"):
                conditions.append(self.levels[column])
        if not conditions:
            return self.reading
        return f"{', '.join(conditions)} ({self.reading})"


class Pair(NamedTuple):
    """Two groups to compare, the first minus the second."""

    first: ReadingGroup
    second: ReadingGroup
    contrast: Contrast
    shared: dict[str, str]


class Layout(NamedTuple):
    described: list[ReadingGroup]
    """Each arm's cases with advice, those without, and both together."""
    between_arms: list[Pair]
    """The arms as allocated: each has all of its cases, whether the advice came or not."""
    withholding: list[Pair]
    """Within an arm, advice shown against advice withheld."""


def lay_out_groups(table: DecisionTable, by: Attributes) -> Layout:
    # Each row's way of reading as allocated, and as it happened. A row that cannot be scored has "", and is left out.
    scorable = table.given("final") & table.known_truth()
    allocated_way = np.where(scorable, ways_of_reading(table), "")
    withheld = scorable & (allocated_way != UNAIDED) & ~advice_shown(table)
    actual_way = np.where(withheld, WITHHELD, allocated_way)

    labels = {name: attribute_labels(table, name) for name in by}
    arm = arms_of(table)
    if arm is not None:
        labels["arm"] = arm
    groups = _reading_groups(labels, actual_way)

    if _splits_conditions(by):
        # A support is given case by case, so it has no cases on which it was withheld.
        allocated = [group for group in groups if group.reading != WITHHELD]
    else:
        allocated = _reading_groups(labels, allocated_way)

    whole_arms = []
    if arm is not None and not by:
        for group in allocated:
            if withheld[group.rows].any():
                whole_arms.append(ReadingGroup({**group.levels, "reading": WHOLE_ARM}, group.rows))

    return Layout(
        described=groups + whole_arms,
        between_arms=_pairs_within_strata(by, list(combinations(allocated, 2))),
        withholding=_pairs_within_strata(by, _withheld_and_shown(groups, allocated_way)),
    )


def _splits_conditions(by: Attributes) -> bool:
    return any(name in CONDITION_COLUMNS for name in by)


def _reading_groups(labels: dict[str, Array], way: Array) -> list[ReadingGroup]:
    """From least advice to most, with withheld advice last."""
    crossed = crossed_groups({**labels, "reading": way}, len(way))
    groups = [ReadingGroup(levels, rows) for levels, rows in crossed]
    return sorted(groups, key=lambda group: READINGS.index(group.reading))


def _withheld_and_shown(groups: list[ReadingGroup], allocated_way: Array) -> list[tuple[ReadingGroup, ReadingGroup]]:
    """Each group without its advice, with each group of the same arm and way of reading that had it."""
    matches = []
    for withheld in groups:
        if withheld.reading != WITHHELD:
            continue
        ways = set(allocated_way[withheld.rows])
        for shown in groups:
            if shown.reading in ways and shown.levels.get("arm") == withheld.levels.get("arm"):
                matches.append((withheld, shown))
    return matches


def _pairs_within_strata(by: Attributes, candidates: list[tuple[ReadingGroup, ReadingGroup]]) -> list[Pair]:
    """Of each two groups that are in the same stratum, the later is compared against the earlier."""
    stratum_attributes = [name for name in by if name not in CONDITION_COLUMNS]
    pairs = []
    for earlier, later in candidates:
        shared = {name: later.levels[name] for name in stratum_attributes}
        if shared.items() <= earlier.levels.items():
            pairs.append(Pair(later, earlier, _make_contrast(later, earlier, by), shared))
    return pairs


def _make_contrast(first: ReadingGroup, second: ReadingGroup, by: Attributes) -> Contrast:
    conditions = (first.name, second.name)
    # Only reading without advice is a reference by design. Between any other two, the plan has to say which is.
    directed = second.reading in (UNAIDED, WITHHELD) and first.reading != UNAIDED
    if _splits_conditions(by):
        return Contrast("condition", first.name, second.name, directed, conditions)
    if second.reading == WITHHELD:
        return Contrast("advice", "shown", "withheld", directed, conditions)
    if "arm" in first.levels:
        return Contrast("arm", first.levels["arm"], second.levels["arm"], directed, conditions)
    return Contrast("reading", first.reading, second.reading, directed, conditions)
