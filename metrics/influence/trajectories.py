"""The main metrics over the order of reading, to show learning and fatigue."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metrics.caveats import Caveat
from metrics.influence.catalogue import METRICS, RELIANCE_RATE
from metrics.influence.comparisons import compare_groups, corrected
from metrics.influence.details import Stretch, Trajectory
from metrics.influence.estimates import Estimates, Method, estimate_groups
from metrics.influence.profiles import Task
from metrics.influence.transitions import Transition
from metrics.sizes import FEW_READERS
from metrics.statistics.resampling.rows import Array

MAIN = ("accuracy_initial", "accuracy_final", "accuracy_gain", "percent_agreement", "dominance_strength")
WINDOW = 10
MOST_STRETCHES = 6
SHORTEST_STRETCH = 4


def trajectory(task: Task, transition: Transition) -> Trajectory | None:
    """The intervals come from the jackknives alone: a long study has many windows, each of few decisions."""
    if not (task.table.given("position") & transition.used).any():
        return None
    # Positions may run on through other tasks, so count each reader's cases within this one.
    place = pd.Series(task.table.numbers("position")).groupby(task.units.reader).rank(method="min").to_numpy()
    length = int(np.nanmax(place))
    count = min(max(length // SHORTEST_STRETCH, 2), MOST_STRETCHES, length)
    edges = np.linspace(0, length, count + 1).round().astype(int).tolist()
    main = replace(task.method, metrics=[METRICS[name] for name in MAIN], resamples=0)
    rate = replace(main, metrics=[RELIANCE_RATE], traits=lambda sums: ())
    stretch, stopped = _of_the_same_readers(task.units.reader, _numbered(place, edges, transition.used))
    left_out = None
    if stopped:
        left_out = Caveat("stopped_early", f"without {stopped} of the readers, who lack the first or the last stretch")
    stretches = _stretches(task, transition, stretch, edges, main, "position", left_out)
    window_edges = [*range(0, length, WINDOW), length]
    window = _numbered(place, window_edges, transition.used)
    windows = _stretches(task, transition, window, window_edges, rate, "window")
    trend = []
    if len(stretches) > 1:
        (first, early, early_rows), (last, late, late_rows) = stretches[0], stretches[-1]
        names = _name(last.first, last.last), _name(first.first, first.last)
        differ = task.units.cases_differ(early_rows, late_rows)
        compared = compare_groups(late, early, "position", names, task.group_at(transition), different_cases=differ)
        trend = corrected([replace(each, result=each.result.with_caveats(left_out)) for each in compared])
    return Trajectory([each[0] for each in stretches], [each[0] for each in windows], trend)


def _numbered(place: Array, edges: list[int], used: Array) -> Array:
    """Each row's stretch, from 1. It is 0 for a row that is not used or has no position."""
    return np.where(used & ~np.isnan(place), np.searchsorted(edges, place), 0)


def _of_the_same_readers(reader: Array, stretch: Array) -> tuple[Array, int]:
    """The stretches of those readers alone who have the first and the last, and how many other readers there are.

    If the weakest stopped early, everyone would otherwise seem to learn. The last stretch is the latest that enough
    readers reached for a comparison.
    """
    present = np.zeros((reader.max() + 1, stretch.max() + 1), dtype=bool)
    present[reader, stretch] = stretch > 0
    stayed = present & present[:, [stretch[stretch > 0].min()]]
    counts = stayed.sum(axis=0)
    last = np.flatnonzero(counts >= min(FEW_READERS, counts.max()))[-1]
    kept = stayed[reader, last] & (stretch <= last)
    return np.where(kept, stretch, 0), int(present.any(axis=1).sum() - counts[last])


def _stretches(
    task: Task,
    transition: Transition,
    number: Array,
    edges: list[int],
    method: Method,
    attribute: str,
    caveat: Caveat | None = None,
) -> list[tuple[Stretch, Estimates, Array]]:
    rows = pd.Series(number).groupby(number).indices
    spans = [(edges[at - 1] + 1, edges[at], np.asarray(rows[at])) for at in range(1, len(edges)) if at in rows]
    every = task.units.rows(transition.values)
    found = []
    for (first, last, where), each in zip(
        spans, estimate_groups([every.take(s[2]) for s in spans], method), strict=True
    ):
        group = {**task.group_at(transition), attribute: _name(first, last)}
        results = {name: replace(result, group=group).with_caveats(caveat) for name, result in each.results.items()}
        found.append((Stretch(first, last, results), each, where))
    return found


def _name(first: int, last: int) -> str:
    # "to", because a spreadsheet reads 1-10 as a date.
    return f"{first} to {last}"
