"""Comparing two groups on every metric, and correcting a family of comparisons by Holm's method."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from metrics.caveats import Caveat
from metrics.influence.case_mix import Adjustment
from metrics.influence.details import Comparison, Group
from metrics.influence.differences import Differences, limits_or_infinite
from metrics.influence.estimates import Estimates
from metrics.influence.metric import Metric
from metrics.results import Contrast, Result
from metrics.sizes import FEW_READERS
from metrics.statistics.multiplicity import holm

# Past this many groups, pairs are too many to read, and each group is resampled by itself.
MOST_GROUPS = 24
OVERLAP = Caveat("overlap", "the two intervals overlap", footnote=False)
NO_OVERLAP = Caveat("no_overlap", "the two intervals do not overlap", footnote=False)
DIFFERENT_CASES = Caveat("different_cases", "the groups saw different cases")


def compare_groups(
    first: Estimates,
    second: Estimates,
    attribute: str,
    names: tuple[str, str],
    shared: Group,
    *,
    different_cases: bool = False,
    barred: Mapping[str, str] | None = None,
    adjustments: Mapping[str, Adjustment] | None = None,
) -> list[Comparison]:
    """Each metric in the first group against the second.

    `names` are the groups' levels of the attribute, and `shared` the levels that they have in common. `barred` gives
    the metrics not to compare, each with the reason. `adjustments` are taken off their metrics' differences.
    """
    barred = barred or {}
    adjustments = adjustments or {}
    too_few_readers = min(first.totals.reader_count, second.totals.reader_count) < FEW_READERS
    differences = Differences(first, second)
    contrast = Contrast(attribute, *names)
    group = {**shared, **contrast.group}

    comparisons = []
    for metric in first.method.resampled_metrics:
        first_result = first.results[metric.id]
        second_result = second.results[metric.id]
        result = Result(_comparison_name(metric), group=group, contrast=contrast)
        overlap = None
        if too_few_readers:
            result = replace(result, note="not compared: a group has fewer than five readers")
        elif metric.id in barred:
            result = replace(result, note=barred[metric.id])
        elif first_result.estimate is None or second_result.estimate is None:
            result = replace(result, note="undefined in one group or both")
        else:
            result = differences.fill_result(result, metric, adjustments.get(metric.id, Adjustment()))
            overlap = _intervals_overlap(first_result, second_result)
        comparison = Comparison(
            metric=metric.id,
            attribute=attribute,
            first=contrast.first,
            second=contrast.second,
            shared=shared,
            result=result,
            overlap=overlap,
            paired=differences.paired,
            different_cases=different_cases,
        )
        comparisons.append(comparison)
    return comparisons


def _comparison_name(metric: Metric) -> str:
    if metric.kind == "ratio":
        return f"{metric.id}_ratio"
    return f"{metric.id}_difference"


def _intervals_overlap(one: Result, other: Result) -> bool:
    low, high = limits_or_infinite(one)
    other_low, other_high = limits_or_infinite(other)
    return low <= other_high and other_low <= high


def with_holm_correction(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Correct within each metric, and add caveats that say what a result's columns cannot."""
    # For each metric, the p-value at each index that has one.
    families: dict[str, dict[int, float]] = defaultdict(dict)
    for index, comparison in enumerate(comparisons):
        if comparison.result.p_value is not None:
            families[comparison.metric][index] = comparison.result.p_value

    adjusted: dict[int, float] = {}
    for family in families.values():
        adjusted.update(zip(family, holm(list(family.values())), strict=True))

    corrected = []
    for index, comparison in enumerate(comparisons):
        holm_p = adjusted.get(index)
        caveats = []
        if holm_p is not None:
            family_size = len(families[comparison.metric])
            caveats.append(Caveat("holm", f"Holm p = {holm_p:.4g} in a family of {family_size}", footnote=False))
        if comparison.overlap is not None:
            caveats.append(OVERLAP if comparison.overlap else NO_OVERLAP)
            if comparison.different_cases:
                caveats.append(DIFFERENT_CASES)
        result = replace(comparison.result, caveats=(*caveats, *comparison.result.caveats))
        corrected.append(replace(comparison, holm_p=holm_p, result=result))
    return corrected
