"""Differences between groups, over the same resamples, with Holm's correction."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from metrics.caveats import NO_UPPER_LIMIT, Caveat
from metrics.influence import rightness
from metrics.influence.details import Comparison, Group
from metrics.influence.estimates import EXACT, SKEWED, Estimates, chosen, finite
from metrics.influence.metric import Metric
from metrics.results import Contrast, Result
from metrics.sizes import FEW_READERS
from metrics.statistics.resampling import limits
from metrics.statistics.resampling.limits import Limits
from metrics.statistics.resampling.sample import RESAMPLED, SCHEME_CAVEATS
from metrics.statistics.resampling.spread import NO_VARIANCE, Spread, jackknife_spread
from metrics.statistics.resampling.times import ReaderTimes, time_limits

# Past this many groups, pairs are too many to read, and each group is resampled by itself.
MOST_GROUPS = 24
LOG_NORMAL = "log-normal MOVER"
FEW = "not compared: a group has fewer than five readers"
OVERLAP = Caveat("overlap", "the two intervals overlap", footnote=False)
NO_OVERLAP = Caveat("no_overlap", "the two intervals do not overlap", footnote=False)
DIFFERENT_CASES = Caveat("different_cases", "the groups saw different cases")


class Offset(NamedTuple):
    """An estimated amount that is taken off a difference."""

    amount: float
    variance: float


def neighbours(levels: Sequence[Group]) -> Iterator[tuple[int, int, str]]:
    """The pairs of groups that differ in one attribute, the later one first, and that attribute."""
    for earlier, later in combinations(range(len(levels)), 2):
        apart = [name for name, level in levels[earlier].items() if levels[later][name] != level]
        if len(apart) == 1:
            yield later, earlier, apart[0]


def compare_groups(
    one: Estimates,
    other: Estimates,
    attribute: str,
    names: tuple[str, str],
    shared: Group,
    *,
    different_cases: bool = False,
    barred: Mapping[str, str] | None = None,
    offsets: Mapping[str, float] | None = None,
    added_variances: Mapping[str, float] | None = None,
) -> list[Comparison]:
    """Each metric in one group against another.

    `barred` gives the metrics not to compare, each with the reason. `offsets` are taken off their metrics' differences,
    and `added_variances` are those of the offsets.
    """
    few = min(one.readers, other.readers) < FEW_READERS
    paired = one.shares_readers_with(other)
    apart = jackknife_spread(one.sample, other.sample)
    contrast = Contrast(attribute, *names)
    group = {**shared, **contrast.group}
    found = []
    for row, metric in enumerate(one.method.direct):
        results = one.results[metric.id], other.results[metric.id]
        name = f"{metric.id}_{'ratio' if metric.kind == 'ratio' else 'difference'}"
        result = Result(name, group=group, contrast=contrast)
        overlap = None
        if reason := FEW if few else (barred or {}).get(metric.id):
            result = replace(result, note=reason)
        elif None in (results[0].estimate, results[1].estimate):
            result = replace(result, note="undefined in one group or both")
        else:
            offset = Offset((offsets or {}).get(metric.id, 0), (added_variances or {}).get(metric.id, 0))
            result = _difference(result, metric, row, one, other, apart, offset)
            (low, high), (other_low, other_high) = (_ends(each) for each in results)
            overlap = low <= other_high and other_low <= high
        found.append(Comparison(metric.id, attribute, *names, shared, result, None, overlap, paired, different_cases))
    return found


def _difference(
    empty: Result, metric: Metric, row: int, one: Estimates, other: Estimates, apart: Spread, offset: Offset
) -> Result:
    results = one.results[metric.id], other.results[metric.id]
    difference = float(one.sample.estimate[row]) - float(other.sample.estimate[row]) - offset.amount
    if not math.isfinite(metric.plain(difference)):
        return replace(empty, note="undefined: the second group's value is 0")
    scheme, variance, df = one.sample.scheme, apart.variance[row], apart.df[row]
    if metric.of_cases and variance < NO_VARIANCE and np.array_equal(one.sample.cases, other.sample.cases):
        return replace(empty, estimate=metric.plain(difference), note="no interval: it is the same in every resample")
    cannot_vary = variance < NO_VARIANCE or EXACT in (results[0].method, results[1].method)
    variance += offset.variance
    if cannot_vary:
        ends, how = _recovered(metric, *results, offset), "from the two groups' own intervals (MOVER)"
    elif metric.id in rightness.COMPARED and scheme != "decisions":
        seen = limits.skew_corrected_limits(difference, variance, df, apart.skew[row])
        unseen = rightness.unseen_in_difference(metric, difference, max(apart.cells[row], 0), one, other)
        ends, how = limits.wider_limits(seen, unseen), f"{SKEWED} over {RESAMPLED[scheme]}"
    elif metric.kind == "seconds" and scheme != "decisions" and one.shares_readers_with(other):
        ends, how = (
            limits.skew_corrected_limits(difference, variance, df, apart.skew[row]),
            f"{SKEWED} over {RESAMPLED[scheme]}",
        )
    elif metric.kind == "seconds" and scheme != "decisions":
        ends, how = _of_times(difference, variance, metric, row, one, other), f"{LOG_NORMAL} over {RESAMPLED[scheme]}"
    else:
        resampled = None
        if one.resampled is not None and other.resampled is not None:
            with np.errstate(invalid="ignore"):
                resampled = one.resampled[row] - other.resampled[row] - offset.amount
        # Between equal groups the skew that BCa corrects is mostly noise: alone, it rejected up to 9% of them.
        wanted = "jackknife" if metric.interval == "jackknife" else "wider"
        bca = partial(limits.bca, difference, acceleration=apart.acceleration[row], df=df)
        student = limits.student_limits(difference, variance, df), "jackknife t"
        ends, how = chosen(wanted, scheme, student, bca, resampled, variance)
    span = metric.bounds[1] - metric.bounds[0]
    low, high = finite(metric.plain(max(ends.low, -span))), finite(metric.plain(min(ends.high, span)))
    n = sum(result.n or 0 for result in results)
    found = replace(empty, estimate=metric.plain(difference), low=low, high=high, p_value=ends.p_value, n=n, method=how)
    return found.with_caveats(SCHEME_CAVEATS[scheme], NO_UPPER_LIMIT if high is None else None)


def _of_times(difference: float, variance: float, metric: Metric, row: int, *groups: Estimates) -> Limits:
    paces = [
        ReaderTimes.of(float(each.sample.estimate[row]), metric.value(each.reader_totals), each.df_of_readers(row))
        for each in groups
    ]
    between_readers = sum(each.spread.readers[row] for each in groups)
    case_df = max(min(len(each.sample.cases) for each in groups) - 1, 1)
    return time_limits(difference, paces[0], paces[1], max(variance - between_readers, 0), case_df)


def _recovered(metric: Metric, one: Result, other: Result, offset: Offset) -> Limits:
    """Zou and Donner's interval of a difference, for when resampling cannot show a group's uncertainty."""
    a, a_low, a_high, b, b_low, b_high = (
        float(metric.working(value)) for result in (one, other) for value in (result.estimate, *_ends(result))
    )
    if not math.isfinite(a - b):
        return Limits(-math.inf, a_high - b_low)
    doubt = limits.Z * math.sqrt(offset.variance)
    down, up = math.hypot(a - a_low, b_high - b, doubt), math.hypot(a_high - a, b - b_low, doubt)
    difference = a - b - offset.amount
    z = limits.Z * abs(difference) / max(down if difference > 0 else up, 1e-12)
    return Limits(difference - down, difference + up, 2 * ndtr(-z))


def _ends(result: Result) -> tuple[float, float]:
    return -math.inf if result.low is None else result.low, math.inf if result.high is None else result.high


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return [float(p) for p in adjusted[np.argsort(order)]]


def corrected(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """With Holm's correction within each metric, and with caveats that say what the columns cannot."""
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
        p, caveats = adjusted.get(place), []
        if p is not None:
            family = len(families[each.metric])
            caveats.append(Caveat("holm", f"Holm p = {p:.4g} in a family of {family}", footnote=False))
        if each.overlap is not None:
            caveats.append(OVERLAP if each.overlap else NO_OVERLAP)
        if each.overlap is not None and each.different_cases:
            caveats.append(DIFFERENT_CASES)
        found.append(replace(each, holm_p=p, result=replace(each.result, caveats=(*caveats, *each.result.caveats))))
    return found
