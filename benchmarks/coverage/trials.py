"""Run one design's simulated studies through the product's estimators, and count."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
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
PAPER_SHARE = 5  # the paper's methods are shown for comparison, from one study in five
PAPER_SPLIT = "the paper's skill split"

Counts = defaultdict[str, Counter[str]]


@dataclass(frozen=True)
class Outcome:
    """For each metric, how often an interval `held`, was `defined`, was `exact`, or a test `rejected`."""

    ours: Counts
    papers: Counts
    comparisons: dict[str, Counts]


def run(design: Design, studies: int, seed: int) -> Outcome:
    rng = np.random.default_rng([seed, design.readers, design.cases, bool(design.missing)])
    truths = design.truths(rng, 4 * studies)
    found = Outcome(defaultdict(Counter), defaultdict(Counter), {})
    with threadpool_limits(1):
        for number in range(studies):
            rows, method, paper = design.study(rng), replace(METHOD, seed=number), number % PAPER_SHARE == 0
            _count(found.ours, estimate_groups([rows], method)[0].results, truths)
            if paper:
                by_decision = replace(rows, case=np.arange(len(rows)))
                _count(
                    found.papers, estimate_groups([by_decision], replace(method, scheme="decisions"))[0].results, truths
                )
            for name, groups in _equal_groups(design, rows, rng, paper):
                _test(found.comparisons.setdefault(name, defaultdict(Counter)), groups, method)
    return found


def _count(counts: Counts, results: dict[str, Result], truths: dict[str, float]) -> None:
    for name, result in results.items():
        if result.estimate is not None:
            low, high = (
                -math.inf if result.low is None else result.low,
                math.inf if result.high is None else result.high,
            )
            held, exact = low <= truths[name] <= high, result.method.endswith(EXACT)
            counts[name].update(defined=1, held=int(held), exact=int(exact), held_exact=int(held and exact))


def _equal_groups(
    design: Design, rows: Rows, rng: np.random.Generator, paper: bool
) -> Iterator[tuple[str, list[Rows]]]:
    """Pairs of groups with no true difference. Complete designs take two kinds, and those with gaps the other two."""

    def parted(rows: Rows, first: Array, second: Array) -> list[Rows]:
        return [rows.take(first), rows.take(second)]

    if design.missing:
        even = (rows.reader + rows.case) % 2 == 0
        yield "two supports, counterbalanced", parted(rows, even, ~even)
        yield "two halves of the cases", parted(rows, rows.case % 2 == 0, rows.case % 2 == 1)
        return
    yield "two halves of the readers", parted(rows, rows.reader % 2 == 0, rows.reader % 2 == 1)
    alike = design.study(rng, skilled=False)
    right = Totals(*alike.values.T).initial.astype(float)
    half = split_into_halves(alike.reader, alike.case, right, Totals(*alike.values.T).final)
    skill = median_split(alike.reader, right, half)
    yield "skill split of equally skilled readers", parted(replace(alike, half=half), skill == LOW, skill == HIGH)
    if paper:
        skill = median_split(alike.reader, right, 0)
        yield PAPER_SPLIT, parted(alike, skill == LOW, skill == HIGH)


def _test(counts: Counts, groups: list[Rows], method: Method) -> None:
    if min(len(np.unique(rows.reader)) for rows in groups) < FEW_READERS:
        return
    one, other = estimate_groups(groups, method)
    for each in compare_groups(one, other, "group", ("a", "b"), {}):
        if each.result.p_value is not None:
            counts[each.metric].update(defined=1, rejected=int(each.result.p_value < 0.05))
