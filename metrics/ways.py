"""How each case was read. A way of reading belongs to an arm, so a missing value changes no one's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.statistics import Floats, Mask, codes
from metrics.table import DecisionTable, TableError
from metrics.table.errors import short_list

# From least advice to most, which is also the order in which they are listed.
UNAIDED, SEPARATE, AI_FIRST, HUMAN_FIRST = "unaided", "separate sittings", "AI-first", "human-first"
WAYS = (UNAIDED, SEPARATE, AI_FIRST, HUMAN_FIRST)
# With more empty cells than that leaves, they may be meant as a level of their own.
NEARLY_ALL = 0.75
# One row, or up to this share, is a slip in an arm that has at least so many rows.
STRAY_SHARE, SMALLEST_ARM = 0.01, 20


def with_allocation(table: DecisionTable) -> DecisionTable:
    """With gaps in `arm` and `design` filled from the reader's other rows. A design is otherwise sequential."""
    filled = {column: _gaps_filled(table, column) for column in ("arm", "design") if table.has(column)}
    if "design" in filled:
        filled["design"] = filled["design"].replace("", "sequential")
    return replace(table, frame=table.frame.assign(**filled))


def _gaps_filled(table: DecisionTable, column: str) -> "pd.Series[Any]":
    """A gap is an empty cell of a reader who has one and the same level in nearly all their rows of the task."""
    cells, given = table.frame[column], table.given(column)
    if given.all():
        return cells
    own = cells.where(given).groupby([table.labels("reader"), table.labels("task")])
    is_gap = ~given & (own.transform("nunique") == 1) & (own.transform("count") >= NEARLY_ALL * own.transform("size"))
    return cells.mask(is_gap, own.transform("first")).astype(object)


def arms_of(table: DecisionTable) -> NDArray[Any] | None:
    """Each row's arm, or None where there are not two. Beside two named arms, a row without one is in neither."""
    labels = table.labels("arm")
    levels = set(pd.unique(labels))
    if len(levels) < 2:
        return None
    return labels if len(levels - {""}) > 1 else np.where(labels == "", "(empty)", labels)


def advice_shown(table: DecisionTable) -> Mask:
    """Where advice was shown. An abstention is part of aided reading."""
    return np.asarray(table.given("advice") & (table.labels("support") != "none"))


def in_separate_sittings(table: DecisionTable) -> Mask:
    return np.asarray(table.labels("design") == "separate")


def ways_of_reading(table: DecisionTable) -> NDArray[Any]:
    """For each row, the way in which its arm reads or, without arms, its reader."""
    found = [in_arms_with(table, rows) for rows in _signs(table).values()]
    return np.select(found, [HUMAN_FIRST, SEPARATE, AI_FIRST], UNAIDED).astype(object)


def _signs(table: DecisionTable) -> dict[str, Mask]:
    """The rows that show human-first reading, two reads, and advice, each under the column that tells it."""
    shown = advice_shown(table)
    twice = shown & table.given("initial")
    return {"design": twice & ~in_separate_sittings(table), "initial": twice, "advice": shown}


def in_arms_with(table: DecisionTable, rows: Mask) -> Mask:
    """All rows of each arm that has one of these or, without arms, of each such reader."""
    arms = arms_of(table)
    owner = codes(table.labels("reader") if arms is None else arms)
    return np.isin(owner, owner[rows])


def refuse_strays(task: DecisionTable) -> None:
    """A slip in a cell or two must not decide how a whole arm read. A study's own table has no slips."""
    arms = arms_of(task)
    if arms is None or task.options.exact:
        return
    for column, sign in reversed(_signs(task).items()):
        for arm in sorted(set(arms[sign]) - {""}):
            own = arms == arm
            strays, size = own & sign, int(own.sum())
            if size >= SMALLEST_ARM and strays.sum() <= max(1, STRAY_SHARE * size):
                keys = task.frame.loc[strays].filter(["reader", "task", "case"]).to_dict("records")
                rows = (", ".join(f"{key} “{level}”" for key, level in row.items()) for row in keys)
                raise TableError(
                    f"Column “{column}”: only {strays.sum():,} of the {size:,} rows of the arm “{arm}” would change "
                    f"its way of reading: {short_list(rows, 3)}. Correct the cell, or give such rows an arm of their own."
                )


def two_reads(table: DecisionTable) -> Mask:
    """The rows that have an initial and a final read, as an answer or a rating, and the AI at hand if any has."""
    initial, final = (table.given(read) | table.given(f"{read}_score") for read in ("initial", "final"))
    return initial & final & (advice_shown(table) if table.has("advice") else True)


def mixes_designs(table: DecisionTable, rows: Any = slice(None)) -> bool:
    """Whether some of these rows were read twice in one sitting, and some in two."""
    if not table.has("design"):
        return False
    separate = in_separate_sittings(table)[rows][two_reads(table)[rows]]
    return bool(separate.any() and not separate.all())


def seconds_on(table: DecisionTable, reads: Sequence[str]) -> Floats:
    """The time on those of these steps that a row has. NaN where one of them was not timed."""
    taken = [table.given(read) | table.given(f"{read}_seconds") for read in reads]
    times = [table.numbers(f"{read}_seconds") for read in reads]
    return np.asarray(np.where(taken, times, 0).sum(axis=0))


def whole_seconds(table: DecisionTable) -> Floats:
    """All the time on a case in the sitting of its final decision, and none from any other sitting."""
    initial = np.where(in_separate_sittings(table), 0, seconds_on(table, ["initial"]))
    # Where an arm decides twice, a case with neither an initial answer nor its time has lost that step.
    lost = (ways_of_reading(table) == HUMAN_FIRST) & advice_shown(table) & ~table.given("initial") & (initial == 0)
    return np.where(lost, np.nan, initial + seconds_on(table, ["intermediate", "final"]))
