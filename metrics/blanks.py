"""Blank answers, and what a result would be had every one of them gone one way.

Readers may leave out just the cases on which they would have been wrong, and nothing in the data can show that.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.caveats import Caveat
from metrics.endpoints import Endpoint
from metrics.results import Contrast
from metrics.scoring import UNCERTAIN
from metrics.statistics import Mask
from metrics.statistics.decisions import positivity_scores, rows_read_with_ai
from metrics.table import DecisionTable
from metrics.ways import advice_shown, arms_of, in_arms_with, ways_of_reading, whole_seconds

READS = ("initial", "final")
Columns = dict[str, NDArray[Any]]


def blank_share(task: DecisionTable, endpoint: Endpoint) -> Caveat | None:
    """How many decisions lack what the endpoint needs, in each arm. None where none does."""
    due = _due(task, endpoint)
    blank = due & ~_given(task, endpoint).all(axis=0)
    if not blank.any():
        return None

    def share(rows: Mask) -> str:
        return f"{blank[rows].sum():,} of {rows.sum():,} decisions ({blank[rows].mean():.1%})"

    arms, shares = arms_of(task), share(due)
    if arms is not None:
        named = sorted(set(arms[due]) - {""})
        shares = " and ".join(f"{share(due & (arms == arm))} in the arm {arm}" for arm in named)
    lacking = {"score": "a rating", "seconds": "an answer or a time"}.get(endpoint.outcome, "an answer")
    return Caveat("blanks", f"{lacking} is blank in {shares}")


def filled(task: DecisionTable, endpoint: Endpoint, contrast: Contrast | None, *, higher: bool) -> DecisionTable | None:
    """The task with its blanks filled so as to make the result as high, or as low, as they can.

    None where the contrast's sides cannot be told from the table.
    """
    first = np.ones(len(task), dtype=bool) if contrast is None else _first_side(task, contrast)
    if not first.any():
        return None
    fill = {"score": _scores, "seconds": _seconds}.get(endpoint.outcome, _answers)
    columns = fill(task, endpoint, first == higher)
    typed = {name: pd.Series(values, task.frame.index, values.dtype) for name, values in columns.items()}
    return replace(task, frame=task.frame.assign(**typed))


def _first_side(task: DecisionTable, contrast: Contrast) -> Mask:
    if contrast.conditions and contrast.attribute == "advice":
        return np.asarray(advice_shown(task) == (contrast.first == "shown"))
    levels = ways_of_reading(task) if contrast.attribute == "reading" else task.labels(contrast.attribute)
    return np.asarray(np.where(levels == "", "(empty)", levels) == contrast.first)


def _given(task: DecisionTable, endpoint: Endpoint) -> Mask:
    """A row for each value that the endpoint needs of a decision."""
    if endpoint.outcome == "seconds":
        return np.array([task.given("final"), ~np.isnan(whole_seconds(task))])
    if endpoint.outcome == "score" and (found := positivity_scores(task)):
        return np.asarray(~np.isnan(np.array(found[:2])))
    return np.array([task.given(read) for read in (["final"] if endpoint.between_arms else READS)])


def _due(task: DecisionTable, endpoint: Endpoint) -> Mask:
    """The decisions that the endpoint is about. Of two reads, a case with neither was not read at all."""
    if endpoint.between_arms:
        return task.known_truth()
    initial, final = _given(task, endpoint)
    return np.asarray(
        task.known_truth()
        & rows_read_with_ai(task)
        & in_arms_with(task, rows_read_with_ai(task) & initial)
        & (initial | final)
    )


def _answers(task: DecisionTable, endpoint: Endpoint, high: Mask) -> Columns:
    """A final answer that counts raises the result, and an initial one lowers it. `uncertain` never counts."""
    due, target = _due(task, endpoint), "advice" if endpoint.outcome == "agreement" else "truth"
    counts = {"final": high} if endpoint.between_arms else {"initial": ~high, "final": high}
    columns = {}
    for read, counted in counts.items():
        spelt_alike = (read in task.class_columns) == (target in task.class_columns)
        answer = np.where(counted, task.labels(target) if spelt_alike else task.classes(target), UNCERTAIN)
        columns[read] = np.where(due & ~task.given(read), answer, task.labels(read))
    return columns


def _scores(task: DecisionTable, endpoint: Endpoint, high: Mask) -> Columns:
    """A blank rating lies beyond all others, on the right side or the wrong one."""
    found = positivity_scores(task)
    assert found
    due, positive = _due(task, endpoint), task.classes("truth") == task.positive
    lowest, highest = np.nanmin(found[:2]) - 1, np.nanmax(found[:2]) + 1
    return {
        f"{read}_score": np.where(due & np.isnan(score), np.where(right == positive, highest, lowest), score)
        for read, score, right in zip(READS, found[:2], (~high, high), strict=True)
    }


def _seconds(task: DecisionTable, endpoint: Endpoint, high: Mask) -> Columns:
    """Time has no bound, so a blank one is the longest or the shortest that anyone took on that case."""
    seconds = pd.Series(whole_seconds(task))
    on_case = seconds.groupby(task.labels("case"))
    whole = seconds.fillna(on_case.transform("max").where(high, on_case.transform("min"))).to_numpy()
    # All of a case's time is put on its last step, which then needs no others.
    earlier = {f"{read}_seconds": np.zeros(len(task)) for read in ("initial", "intermediate")}
    twice = in_arms_with(task, advice_shown(task) & task.given("initial"))
    initial = np.where(twice & ~task.given("initial"), UNCERTAIN, task.labels("initial"))
    return _answers(task, endpoint, high) | earlier | {"initial": initial, "final_seconds": whole}
