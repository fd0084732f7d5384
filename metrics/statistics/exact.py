"""Exact tests for paired yes-or-no outcomes, and Hommel's correction.

`gained` counts the pairs that went from no to yes, and `lost` those that went from yes to no. Each is a number or
an array.
"""

from typing import Any

import numpy as np
from scipy.special import bdtr, betaincinv

from metrics.statistics import Floats


def discordant_ratio(gained: Any, lost: Any, level: float = 0.95) -> tuple[Floats, Floats, Floats]:
    """The conditional odds ratio gained / lost, and its lower and upper Clopper–Pearson limits. 0 / 0 is NaN."""
    tail = (1 - level) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        low_share = np.where(gained > 0, betaincinv(gained, lost + 1, tail), 0.0)
        high_share = np.where(lost > 0, betaincinv(gained + 1, lost, 1 - tail), 1.0)
        low = low_share / (1 - low_share)
        high = high_share / (1 - high_share)
        return np.divide(gained, lost), low, high


def binomial_tail(gained: Any, lost: Any, ratio: float = 1.0) -> Floats:
    """The chance of so many gains or more among the changes, if the odds ratio is `ratio`. With 1, the sign test."""
    changes = np.asarray(gained + lost, dtype=int)
    chance_of_loss = 1 / (1 + ratio)
    return np.asarray(bdtr(lost, changes, chance_of_loss))


def mcnemar(gained: Any, lost: Any) -> Floats:
    """The exact two-sided p-value of McNemar's test."""
    one_sided = binomial_tail(np.maximum(gained, lost), np.minimum(gained, lost))
    return np.minimum(1, 2 * one_sided)


def hommel(p_values: Floats) -> Floats:
    """Adjusted p-values, as R's `p.adjust(method = "hommel")`.

    A hypothesis is rejected at level α when h·p ≤ α, where h is the size of the largest set of the highest p-values
    that Simes's test does not reject. Exact tests give few distinct values, so the loops run over those.
    """
    count = len(p_values)
    values, value_of_test, ties = np.unique(p_values, return_inverse=True, return_counts=True)
    set_sizes = np.arange(count + 1)

    # simes[h] is Simes's p-value for the set of the h highest.
    simes = np.ones(count + 1)
    for value, higher_count in zip(values, count - np.cumsum(ties), strict=True):
        sizes = set_sizes[higher_count + 1 :]  # of the sets that hold this value
        ranks = sizes - higher_count
        simes[sizes] = np.minimum(simes[sizes], sizes * value / ranks)

    # For each h, the lowest level at which all larger sets are rejected.
    from_largest_set = np.maximum.accumulate(simes[:0:-1])
    larger_sets_level = np.append(from_largest_set[::-1], 0.0)
    adjusted = [np.maximum(larger_sets_level, set_sizes * value).min() for value in values]
    return np.array(adjusted)[value_of_test]
