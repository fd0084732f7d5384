"""Which final decisions are described together, and which are compared with which."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from metrics.influence.strata import attribute, crossed
from metrics.results import Contrast
from metrics.statistics.resampling.rows import Array
from metrics.table import DecisionTable
from metrics.ways import UNAIDED, WAYS, advice_shown, arms_of, ways_of_reading

WITHHELD = "advice withheld"
WHOLE_ARM = "whole arm"
READINGS = (*WAYS, WITHHELD)
# Columns that say how a case was read: groups are compared across their levels, not within them.
CONDITIONS = ("arm", "condition", "support")


class Cell(NamedTuple):
    levels: dict[str, str]
    """With `reading`, and `arm` where there are several."""
    rows: Array


class Pair(NamedTuple):
    first: Cell
    second: Cell
    contrast: Contrast
    shared: dict[str, str]


class Layout(NamedTuple):
    described: list[Cell]
    """Each arm's cases with advice, those without, and both together."""
    arms: list[Pair]
    """As allocated: an arm has all of its cases, whether the advice came or not."""
    withholding: list[Pair]


def layout(table: DecisionTable, by: tuple[str, ...]) -> Layout:
    arm, scored = arms_of(table), table.given("final") & table.known_truth()
    way = np.where(scored, ways_of_reading(table), "")
    reading = np.where(scored & (way != UNAIDED) & ~advice_shown(table), WITHHELD, way)
    strata = {name: attribute(table, name) for name in by} | ({} if arm is None else {"arm": arm})
    cells = _cells(strata, reading)
    shown = [cell for cell in cells if cell.levels["reading"] != WITHHELD]
    # A support is given case by case, so it has no cases on which it was withheld.
    split = any(name in CONDITIONS for name in by)
    allocated = shown if split else _cells(strata, way)

    def way_of(cell: Cell) -> set[str]:
        return set(way[cell.rows])

    whole = [
        Cell({**cell.levels, "reading": WHOLE_ARM}, cell.rows)
        for cell in allocated
        if not by and arm is not None and (reading[cell.rows] == WITHHELD).any()
    ]
    withheld = [cell for cell in cells if cell.levels["reading"] == WITHHELD]
    withholding = [
        (without, given)
        for without in withheld
        for given in shown
        if given.levels["reading"] in way_of(without) and without.levels.get("arm") == given.levels.get("arm")
    ]
    return Layout(
        [*cells, *whole],
        list(_pairs(by, list(combinations(allocated, 2)))),
        list(_pairs(by, withholding)),
    )


def _cells(strata: dict[str, Array], reading: Array) -> list[Cell]:
    cells = [Cell(*found) for found in crossed(strata | {"reading": reading}, len(reading))]
    return sorted(cells, key=lambda cell: READINGS.index(cell.levels["reading"]))


def _pairs(by: tuple[str, ...], candidates: list[tuple[Cell, Cell]]) -> Iterator[Pair]:
    """The later of each two against the earlier, where they are in the same stratum."""
    within = [name for name in by if name not in CONDITIONS]
    for second, first in candidates:
        shared = {name: first.levels[name] for name in within}
        if shared.items() <= second.levels.items():
            yield Pair(first, second, _contrast(first.levels, second.levels, split=len(within) < len(by)), shared)


def _contrast(first: dict[str, str], second: dict[str, str], *, split: bool) -> Contrast:
    """Only reading without advice is a reference by design. Between any other two, the plan has to say which is."""
    conditions = _name(first), _name(second)
    directed = second["reading"] in (UNAIDED, WITHHELD) and first["reading"] != UNAIDED
    if split:
        return Contrast("condition", *conditions, directed, conditions)
    if second["reading"] == WITHHELD:
        return Contrast("advice", "shown", "withheld", directed, conditions)
    compared = "arm" if "arm" in first else "reading"
    return Contrast(compared, first[compared], second[compared], directed, conditions)


def _name(levels: dict[str, str]) -> str:
    reading = levels["reading"]
    others = ", ".join(levels[name] for name in CONDITIONS if levels.get(name, reading) not in (reading, "none"))
    return f"{others} ({reading})" if others else reading
