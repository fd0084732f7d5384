"""Differences between groups, over the same resamples, with Holm's correction."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from metrics.influence.details import Comparison, Group
from metrics.influence.estimates import EXACT, Estimates, chosen, finite, joined
from metrics.influence.metric import Metric
from metrics.influence.resampling import limits
from metrics.influence.resampling.limits import Limits
from metrics.influence.resampling.sample import CAVEATS, FEW_READERS
from metrics.influence.resampling.spread import NO_VARIANCE, Spread, spread
from metrics.results import Result

# Past this many groups, pairs are too many to read, and each group is resampled by itself.
MOST_GROUPS = 24
FEW = "not compared: a group has fewer than five readers"


def neighbours(levels: Sequence[Group]) -> Iterator[tuple[int, int, str]]:
    """The pairs of groups that differ in one attribute, the later one first, and that attribute."""
    for earlier, later in combinations(range(len(levels)), 2):
        apart = [name for name, level in levels[earlier].items() if levels[later][name] != level]
        if len(apart) == 1:
            yield later, earlier, apart[0]


def compare(
    one: Estimates,
    other: Estimates,
    attribute: str,
    names: tuple[str, str],
    shared: Group,
    *,
    different_cases: bool = False,
    barred: Mapping[str, str] | None = None,
) -> list[Comparison]:
    """Each metric in one group against another. `barred` gives the metrics not to compare, each with the reason."""
    few = min(one.readers, other.readers) < FEW_READERS
    paired = len(np.intersect1d(one.sample.readers, other.sample.readers)) > 0
    apart = spread(one.sample, other.sample)
    group = {**shared, attribute: " vs ".join(names)}
    found = []
    for row, metric in enumerate(one.method.direct):
        results = one.results[metric.id], other.results[metric.id]
        result = Result(f"{metric.id}_{'ratio' if metric.kind == 'ratio' else 'difference'}", group=group)
        overlap = None
        if reason := FEW if few else (barred or {}).get(metric.id):
            result = replace(result, note=reason)
        elif None in (results[0].estimate, results[1].estimate):
            result = replace(result, note="undefined in one group or both")
        else:
            result = _difference(result, metric, row, one, other, apart)
            (low, high), (other_low, other_high) = (_ends(each) for each in results)
            overlap = low <= other_high and other_low <= high
        found.append(Comparison(metric.id, attribute, *names, shared, result, None, overlap, paired, different_cases))
    return found


def _difference(empty: Result, metric: Metric, row: int, one: Estimates, other: Estimates, apart: Spread) -> Result:
    results = one.results[metric.id], other.results[metric.id]
    difference = float(one.sample.estimate[row]) - float(other.sample.estimate[row])
    if not math.isfinite(metric.plain(difference)):
        return replace(empty, note="undefined: the second group's value is 0")
    scheme, variance, df = one.sample.scheme, apart.variance[row], apart.df[row]
    if metric.of_cases and variance < NO_VARIANCE and np.array_equal(one.sample.cases, other.sample.cases):
        return replace(empty, estimate=metric.plain(difference), note="no interval: it is the same in every resample")
    if variance < NO_VARIANCE or EXACT in (results[0].method, results[1].method):
        ends, how = _recovered(metric, *results), "from the two groups' own intervals (MOVER)"
    else:
        with np.errstate(invalid="ignore"):
            resampled = (
                None if one.resampled is None or other.resampled is None else one.resampled[row] - other.resampled[row]
            )
        # Between equal groups the skew that BCa corrects is mostly noise: alone, it rejected up to 9% of them.
        wanted = "jackknife" if metric.interval == "jackknife" else "wider"
        bca = partial(limits.bca, difference, acceleration=apart.acceleration[row], df=df)
        student = limits.student(difference, variance, df), "jackknife t"
        ends, how = chosen(wanted, scheme, student, bca, resampled, variance)
    span = metric.bounds[1] - metric.bounds[0]
    low, high = finite(metric.plain(max(ends.low, -span))), finite(metric.plain(min(ends.high, span)))
    n = sum(result.n or 0 for result in results)
    note = joined(CAVEATS[scheme], "no upper limit" if high is None else "")
    return Result(empty.metric, metric.plain(difference), low, high, ends.p_value, n, how, note, empty.group)


def _recovered(metric: Metric, one: Result, other: Result) -> Limits:
    """Zou and Donner's interval of a difference, for when resampling cannot show a group's uncertainty."""
    a, a_low, a_high, b, b_low, b_high = (
        float(metric.working(value)) for result in (one, other) for value in (result.estimate, *_ends(result))
    )
    if not math.isfinite(a - b):
        return Limits(-math.inf, a_high - b_low)
    down, up = math.hypot(a - a_low, b_high - b), math.hypot(a_high - a, b - b_low)
    z = limits.Z * abs(a - b) / max(down if a > b else up, 1e-12)
    return Limits(a - b - down, a - b + up, 2 * ndtr(-z))


def _ends(result: Result) -> tuple[float, float]:
    return -math.inf if result.low is None else result.low, math.inf if result.high is None else result.high


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return [float(p) for p in adjusted[np.argsort(order)]]


def corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """With Holm's correction within each metric, and with a note that says what the columns cannot."""
    families = defaultdict(list)
    for place, each in enumerate(comparisons):
        if each.result.p_value is not None:
            families[each.metric].append((place, each.result.p_value))
    adjusted = {
        place: p
        for family in families.values()
        for (place, _), p in zip(family, holm([p for _, p in family]), strict=True)
    }
    found = []
    for place, each in enumerate(comparisons):
        p = adjusted.get(place)
        note = joined(
            "" if p is None else f"Holm p = {p:.4g} in a family of {len(families[each.metric])}",
            {True: "the two intervals overlap", False: "the two intervals do not overlap", None: ""}[each.overlap],
            "the groups saw different cases" if each.different_cases and each.overlap is not None else "",
            each.result.note,
        )
        found.append(replace(each, holm_p=p, result=replace(each.result, note=note)))
    return found
