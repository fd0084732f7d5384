"""Single readers and single cases, for the report's figures."""

import numpy as np

from metrics.influence.details import MisleadingCase, ReaderAccuracy
from metrics.influence.profiles import Task
from metrics.influence.transitions import Transition
from metrics.statistics.resampling.ordering import compact
from metrics.statistics.resampling.rows import Array
from metrics.table.cells import natural_sort_key


def reader_accuracies(task: Task, transition: Transition) -> list[ReaderAccuracy]:
    rows, counts = np.flatnonzero(transition.used), transition.counts
    _, first, reader, n = np.unique(task.units.reader[rows], return_index=True, return_inverse=True, return_counts=True)
    initial, final = (np.bincount(reader, right[rows]) / n for right in (counts.initial, counts.final))
    found = map(ReaderAccuracy, task.table.labels("reader")[rows[first]], n.tolist(), initial.tolist(), final.tolist())
    return sorted(found, key=lambda each: natural_sort_key(each.reader))


def slope(readers: list[ReaderAccuracy]) -> float | None:
    initial, final = np.array([(each.initial, each.final) for each in readers]).T
    return _slope(initial - initial.mean(), final - initial)


def noise_slope(task: Task, transition: Transition) -> float | None:
    """The slope of gain on initial accuracy among readers who differ by chance alone.

    Their means differ only by the noise of single decisions, so the slope is that of the decisions' residuals.
    """
    rows, counts, case = transition.used, transition.counts, task.units.case
    initial = counts.initial[rows].astype(float)
    gain = counts.final[rows] - initial
    # Where readers saw different cases, the luck of the draw is part of the noise.
    shared = case is not None and 2 * rows.sum() > len(np.unique(case[rows])) * len(np.unique(task.units.reader[rows]))
    for units in (task.units.reader, case) if shared and case is not None else (task.units.reader,):
        unit = compact(units[rows])[1]
        initial, gain = (each - (np.bincount(unit, each) / np.bincount(unit))[unit] for each in (initial, gain))
    return _slope(initial, gain)


def _slope(centred: Array, outcome: Array) -> float | None:
    squares = centred @ centred
    return float(centred @ outcome / squares) if squares > 1e-12 else None


def misleading_cases(task: Task, transition: Transition) -> list[MisleadingCase]:
    table, counts = task.table, transition.counts
    if task.units.case is None:
        return []
    rows = np.flatnonzero(transition.used & (counts.advice == 0))
    order = rows[np.argsort(task.units.case[rows], kind="stable")]
    cases, truths, advice = (table.labels(column) for column in ("case", "truth", "advice"))
    found = []
    for each in np.split(order, np.flatnonzero(np.diff(task.units.case[order])) + 1):
        if lost := int(counts.lost[each].sum()):
            wrong = ", ".join(sorted(set(advice[each]), key=natural_sort_key))
            truth, wrong = ("", "") if table.scored else (truths[each[0]], wrong)
            found.append(MisleadingCase(cases[each[0]], truth, wrong, len(each), int(counts.initial[each].sum()), lost))
    return sorted(found, key=lambda each: (-each.lost, each.at_risk, natural_sort_key(each.case)))
