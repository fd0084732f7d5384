"""The main metrics over the order of reading, to show learning and fatigue.

Each reader's cases are cut into a few long *stretches*, and also into *windows* of ten. The intervals come from the
jackknives alone, because a long study has many windows, each of few decisions.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from metrics.caveats import Caveat
from metrics.influence.catalogue import METRICS, RELIANCE_RATE
from metrics.influence.comparisons import compare_groups, with_holm_correction
from metrics.influence.details import Comparison, Stretch, Trajectory
from metrics.influence.estimates import Estimates, Method, estimate_groups
from metrics.influence.task import Task
from metrics.influence.transitions import Transition
from metrics.sizes import FEW_READERS
from metrics.statistics.resampling.rows import Array, no_reader_terms

MAIN_METRICS = ("accuracy_initial", "accuracy_final", "accuracy_gain", "percent_agreement", "dominance_strength")
WINDOW = 10
MOST_STRETCHES = 6
SHORTEST_STRETCH = 4


class Span(NamedTuple):
    """Each reader's `first` to `last` case, and the rows of those cases."""

    first: int
    last: int
    rows: Array

    @property
    def name(self) -> str:
        # With "to", because a spreadsheet reads 1-10 as a date.
        return f"{self.first} to {self.last}"


class EstimatedSpan(NamedTuple):
    span: Span
    estimates: Estimates


def estimate_trajectory(task: Task, transition: Transition) -> Trajectory | None:
    """None where no decision has a position."""
    if not (task.table.given("position") & transition.used).any():
        return None
    # Positions may run on through other tasks, so count each reader's cases within this one.
    positions = pd.Series(task.table.numbers("position"))
    rank = positions.groupby(task.units.reader).rank(method="min").to_numpy()

    stretches, caveat = _estimate_stretches(task, transition, rank)
    windows = _estimate_windows(task, transition, rank)
    return Trajectory(
        stretches=[_make_stretch(task, transition, "position", stretch, caveat) for stretch in stretches],
        windows=[_make_stretch(task, transition, "window", window) for window in windows],
        trend=_compare_last_with_first(task, transition, stretches, caveat),
    )


def _estimate_stretches(task: Task, transition: Transition, rank: Array) -> tuple[list[EstimatedSpan], Caveat | None]:
    """The stretches, and a caveat if any reader is left out of them."""
    length = int(np.nanmax(rank))
    stretch_count = max(length // SHORTEST_STRETCH, 2)
    stretch_count = min(stretch_count, MOST_STRETCHES, length)
    edges = np.linspace(0, length, stretch_count + 1).round().astype(int).tolist()

    stretch = _span_numbers(rank, edges, transition.used)
    stretch, readers_left_out = _keep_readers_who_stayed(task.units.reader, stretch)
    caveat = None
    if readers_left_out:
        text = f"without {readers_left_out} of the readers, who lack the first or the last stretch"
        caveat = Caveat("stopped_early", text)

    method = replace(task.method, metrics=[METRICS[metric_id] for metric_id in MAIN_METRICS], resamples=0)
    return _estimate_spans(task, transition, stretch, edges, method), caveat


def _estimate_windows(task: Task, transition: Transition, rank: Array) -> list[EstimatedSpan]:
    length = int(np.nanmax(rank))
    edges = [*range(0, length, WINDOW), length]
    window = _span_numbers(rank, edges, transition.used)
    method = replace(task.method, metrics=[RELIANCE_RATE], resamples=0, reader_terms=no_reader_terms)
    return _estimate_spans(task, transition, window, edges, method)


def _span_numbers(rank: Array, edges: list[int], used: Array) -> Array:
    """Each row's stretch or window, from 1. It is 0 for a row that is not used or has no position."""
    return np.where(used & ~np.isnan(rank), np.searchsorted(edges, rank), 0)


def _keep_readers_who_stayed(reader: Array, stretch: Array) -> tuple[Array, int]:
    """Set the stretch to 0 for readers who lack the first or the last stretch, and count those readers.

    If the weakest stopped early, everyone would otherwise seem to learn. The last stretch is the latest that enough
    readers reached for a comparison.
    """
    # Both matrices are readers × stretches.
    has_stretch = np.zeros((reader.max() + 1, stretch.max() + 1), dtype=bool)
    has_stretch[reader, stretch] = stretch > 0
    first = stretch[stretch > 0].min()
    has_it_and_first = has_stretch & has_stretch[:, [first]]

    reader_counts = has_it_and_first.sum(axis=0)
    enough = min(FEW_READERS, reader_counts.max())
    last = np.flatnonzero(reader_counts >= enough)[-1]

    kept = has_it_and_first[reader, last] & (stretch <= last)
    readers_left_out = has_stretch.any(axis=1).sum() - reader_counts[last]
    return np.where(kept, stretch, 0), int(readers_left_out)


def _estimate_spans(
    task: Task, transition: Transition, span_number: Array, edges: list[int], method: Method
) -> list[EstimatedSpan]:
    rows_by_number = pd.Series(span_number).groupby(span_number).indices
    spans = []
    for number in range(1, len(edges)):
        if number in rows_by_number:
            rows = np.asarray(rows_by_number[number])
            spans.append(Span(first=edges[number - 1] + 1, last=edges[number], rows=rows))

    all_decisions = task.units.rows(transition.values)
    all_estimates = estimate_groups([all_decisions.take(span.rows) for span in spans], method)
    return [EstimatedSpan(span, estimates) for span, estimates in zip(spans, all_estimates, strict=True)]


def _make_stretch(
    task: Task, transition: Transition, attribute: str, estimated: EstimatedSpan, caveat: Caveat | None = None
) -> Stretch:
    span, estimates = estimated
    group = {**task.group_at(transition), attribute: span.name}
    results = {}
    for metric_id, result in estimates.results.items():
        results[metric_id] = replace(result, group=group).with_caveats(caveat)
    return Stretch(span.first, span.last, results)


def _compare_last_with_first(
    task: Task, transition: Transition, stretches: list[EstimatedSpan], caveat: Caveat | None
) -> list[Comparison]:
    if len(stretches) < 2:
        return []
    first = stretches[0]
    last = stretches[-1]
    comparisons = compare_groups(
        last.estimates,
        first.estimates,
        "position",
        names=(last.span.name, first.span.name),
        shared=task.group_at(transition),
        different_cases=task.units.cases_differ(first.span.rows, last.span.rows),
    )
    marked = [replace(comparison, result=comparison.result.with_caveats(caveat)) for comparison in comparisons]
    return with_holm_correction(marked)
