"""Run one design's simulated studies through the product's estimators, and count."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from harness.simulated.influence import Design
from metrics.influence.catalogue import PROFILE_METRICS
from metrics.influence.comparisons import compare_groups
from metrics.influence.estimates import EXACT, Method, estimate_groups
from metrics.influence.strata import HIGH, LOW, median_split, split_into_halves
from metrics.influence.tallies import Totals
from metrics.results import Result
from metrics.sizes import FEW_READERS
from metrics.statistics.resampling.rows import Array, Rows

# Fewer resamples than the default only add noise to the limits, so the figures err on the bad side.
METHOD = Method([metric for metric in PROFILE_METRICS if metric.interval != "none"], resamples=1000)
# The paper's methods are shown for comparison, from one study in five.
PAPER_EVERY = 5
PAPER_SPLIT = "the paper's skill split"


@dataclass
class IntervalCounts:
    """In how many studies a metric was defined, its interval held the true value, and that interval was exact."""

    defined: int = 0
    held: int = 0
    exact: int = 0
    exact_and_held: int = 0


@dataclass
class RejectionCounts:
    """In how many studies a difference had a p-value, and that was below 0.05."""

    defined: int = 0
    rejected: int = 0


@dataclass(frozen=True)
class Outcome:
    """The counts of each metric: with our intervals, with the paper's, and in each kind of comparison."""

    ours: dict[str, IntervalCounts] = field(default_factory=lambda: defaultdict(IntervalCounts))
    papers: dict[str, IntervalCounts] = field(default_factory=lambda: defaultdict(IntervalCounts))
    comparisons: dict[str, dict[str, RejectionCounts]] = field(default_factory=dict)


def run_trials(design: Design, studies: int, seed: int) -> Outcome:
    rng = np.random.default_rng([seed, design.readers, design.cases, bool(design.missing)])
    true_values = design.true_values(rng, 4 * studies)
    outcome = Outcome()
    with threadpool_limits(1):
        for number in range(studies):
            rows = design.study(rng)
            method = replace(METHOD, seed=number)
            with_paper = number % PAPER_EVERY == 0
            _count_intervals(outcome.ours, estimate_groups([rows], method)[0].results, true_values)
            if with_paper:
                _count_intervals(outcome.papers, _estimate_as_the_paper_does(rows, method), true_values)
            for comparison, groups in _equal_groups(design, rows, rng, with_paper):
                counts = outcome.comparisons.setdefault(comparison, defaultdict(RejectionCounts))
                _count_rejections(counts, groups, method)
    return outcome


def _estimate_as_the_paper_does(rows: Rows, method: Method) -> dict[str, Result]:
    """It resamples single decisions."""
    each_its_own_case = replace(rows, case=np.arange(len(rows)))
    return estimate_groups([each_its_own_case], replace(method, scheme="decisions"))[0].results


def _count_intervals(
    counts: dict[str, IntervalCounts], results: dict[str, Result], true_values: dict[str, float]
) -> None:
    for metric, result in results.items():
        if result.estimate is None:
            continue
        held = _holds(result, true_values[metric])
        exact = result.method.endswith(EXACT)
        counts[metric].defined += 1
        counts[metric].held += held
        counts[metric].exact += exact
        counts[metric].exact_and_held += exact and held


def _holds(result: Result, true_value: float) -> bool:
    """An interval without a limit is open on that side."""
    low = -np.inf if result.low is None else result.low
    high = np.inf if result.high is None else result.high
    return bool(low <= true_value <= high)


def _equal_groups(design: Design, rows: Rows, rng: Generator, with_paper: bool) -> Iterator[tuple[str, list[Rows]]]:
    """Pairs of groups with no true difference. Complete designs take two kinds, and those with gaps the other two."""
    if design.missing:
        yield "two supports, counterbalanced", _even_and_odd(rows, rows.reader + rows.case)
        yield "two halves of the cases", _even_and_odd(rows, rows.case)
        return
    yield "two halves of the readers", _even_and_odd(rows, rows.reader)

    alike = design.study(rng, skilled=False)
    totals = Totals(*alike.values.T)
    initial_right = totals.initial.astype(float)
    half = split_into_halves(alike.reader, alike.case, initial_right, totals.final)
    skill = median_split(alike.reader, initial_right, half)
    yield "skill split of equally skilled readers", _low_and_high(replace(alike, half=half), skill)
    if with_paper:
        yield PAPER_SPLIT, _low_and_high(alike, median_split(alike.reader, initial_right, 0))


def _even_and_odd(rows: Rows, numbers: Array) -> list[Rows]:
    return [rows.take(numbers % 2 == 0), rows.take(numbers % 2 == 1)]


def _low_and_high(rows: Rows, skill: Array) -> list[Rows]:
    return [rows.take(skill == LOW), rows.take(skill == HIGH)]


def _count_rejections(counts: dict[str, RejectionCounts], groups: list[Rows], method: Method) -> None:
    if any(len(np.unique(rows.reader)) < FEW_READERS for rows in groups):
        return
    first, second = estimate_groups(groups, method)
    for comparison in compare_groups(first, second, "group", ("a", "b"), {}):
        p_value = comparison.result.p_value
        if p_value is not None:
            counts[comparison.metric].defined += 1
            counts[comparison.metric].rejected += int(p_value < 0.05)
