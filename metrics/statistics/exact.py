"""Exact tests for paired yes-or-no outcomes, and Hommel's correction."""

from typing import Any

import numpy as np
from scipy.special import bdtr, betaincinv

from metrics.statistics import Floats


def discordant_ratio(gained: Any, lost: Any, level: float = 0.95) -> tuple[Floats, Floats, Floats]:
    """The conditional odds ratio gained / lost with its Clopper–Pearson limits. 0 / 0 is NaN."""
    tail = (1 - level) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        low = np.where(gained > 0, betaincinv(gained, lost + 1, tail), 0.0)
        high = np.where(lost > 0, betaincinv(gained + 1, lost, 1 - tail), 1.0)
        return np.divide(gained, lost), low / (1 - low), high / (1 - high)


def binomial_tail(gained: Any, lost: Any, ratio: float = 1.0) -> Floats:
    """The chance of so many gains or more among the changes, if the odds ratio is `ratio`. With 1, the sign test."""
    return np.asarray(bdtr(lost, np.asarray(gained + lost, dtype=int), 1 / (1 + ratio)))


def mcnemar(gained: Any, lost: Any) -> Floats:
    """The exact two-sided p-value."""
    return np.minimum(1, 2 * binomial_tail(np.maximum(gained, lost), np.minimum(gained, lost)))


def hommel(p_values: Floats) -> Floats:
    """Adjusted p-values, as R's `p.adjust(method = "hommel")`.

    A hypothesis falls at level α when h·p ≤ α, h being the largest set of the highest p-values that Simes's test
    leaves standing. Exact tests give few distinct values, so the loops run over those.
    """
    count = len(p_values)
    values, which, ties = np.unique(p_values, return_inverse=True, return_counts=True)
    sizes = np.arange(count + 1)
    simes = np.ones(count + 1)
    for value, above in zip(values, count - np.cumsum(ties), strict=True):
        holding = sizes[above + 1 :]
        simes[holding] = np.minimum(simes[holding], holding * value / (holding - above))
    larger_sets_fall = np.append(np.maximum.accumulate(simes[:0:-1])[::-1], 0.0)
    return np.array([np.maximum(larger_sets_fall, sizes * value).min() for value in values])[which]
