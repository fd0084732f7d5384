"""Single readers and single cases, for the report's figures."""

import numpy as np

from metrics.influence.details import MisleadingCase, ReaderAccuracy
from metrics.influence.task import Task
from metrics.influence.transitions import Transition
from metrics.statistics.resampling.ordering import renumber
from metrics.statistics.resampling.rows import Array
from metrics.table.cells import natural_sort_key


def reader_accuracies(task: Task, transition: Transition) -> list[ReaderAccuracy]:
    """In the order of the readers' names."""
    rows = np.flatnonzero(transition.used)
    _, first_row, reader, decisions = np.unique(
        task.units.reader[rows], return_index=True, return_inverse=True, return_counts=True
    )
    names = task.table.labels("reader")[rows[first_row]]
    initial = np.bincount(reader, transition.counts.initial[rows]) / decisions
    final = np.bincount(reader, transition.counts.final[rows]) / decisions
    readers = map(ReaderAccuracy, names, decisions.tolist(), initial.tolist(), final.tolist())
    return sorted(readers, key=lambda accuracy: natural_sort_key(accuracy.reader))


def gain_slope(readers: list[ReaderAccuracy]) -> float | None:
    """The slope of the readers' gain on their initial accuracy."""
    initial, final = np.array([(reader.initial, reader.final) for reader in readers]).T
    return _regression_slope(initial - initial.mean(), final - initial)


def noise_slope(task: Task, transition: Transition) -> float | None:
    """The slope of gain on initial accuracy among readers who differ by chance alone.

    Their means differ only by the noise of single decisions, so the slope is that of the decisions' residuals.
    """
    used = transition.used
    reader = task.units.reader[used]
    initial = transition.counts.initial[used].astype(float)
    gain = transition.counts.final[used] - initial
    initial = _subtract_means(initial, reader)
    gain = _subtract_means(gain, reader)

    # Where readers saw different cases, the luck of the draw is part of the noise.
    if task.units.case is not None:
        case = task.units.case[used]
        cells = len(np.unique(case)) * len(np.unique(reader))
        mostly_same_cases = 2 * len(case) > cells
        if mostly_same_cases:
            initial = _subtract_means(initial, case)
            gain = _subtract_means(gain, case)
    return _regression_slope(initial, gain)


def _subtract_means(values: Array, group: Array) -> Array:
    _, group = renumber(group)
    means = np.bincount(group, values) / np.bincount(group)
    return np.asarray(values - means[group])


def _regression_slope(centred: Array, outcome: Array) -> float | None:
    squares = centred @ centred
    if squares > 1e-12:
        return float(centred @ outcome / squares)
    return None


def misleading_cases(task: Task, transition: Transition) -> list[MisleadingCase]:
    """The cases on which wrong advice cost a right answer, the costliest first."""
    if task.units.case is None:
        return []
    counts = transition.counts
    case_names = task.table.labels("case")
    truths = task.table.labels("truth")
    advice = task.table.labels("advice")
    wrongly_advised = np.flatnonzero(transition.used & (counts.advice == 0))

    cases = []
    for rows in _split_by_case(wrongly_advised, task.units.case):
        lost = int(counts.lost[rows].sum())
        if lost == 0:
            continue
        # A table that is already scored holds no answers to show.
        truth = ""
        wrong_advice = ""
        if not task.table.scored:
            truth = truths[rows[0]]
            wrong_advice = ", ".join(sorted(set(advice[rows]), key=natural_sort_key))
        at_risk = int(counts.initial[rows].sum())
        cases.append(MisleadingCase(case_names[rows[0]], truth, wrong_advice, len(rows), at_risk, lost))
    return sorted(cases, key=lambda case: (-case.lost, case.at_risk, natural_sort_key(case.case)))


def _split_by_case(rows: Array, case: Array) -> list[Array]:
    ordered = rows[np.argsort(case[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(case[ordered])) + 1
    return np.split(ordered, starts)
