"""Comparing two groups on the same cases, since cases differ in difficulty more than ways of reading do."""

from typing import NamedTuple

import numpy as np

from metrics.influence.resampling.rows import Array
from metrics.statistics import codes

# Groups that share less were given cases of their own, as in a design with cases nested in arms.
LEAST_SHARED = 0.5


def on_shared_cases(case: Array, one: Array, other: Array) -> tuple[Array, Array] | None:
    """Each group's rows on the cases that both read. None where that is under half of the rows of each."""
    kept = one[np.isin(case[one], case[other])], other[np.isin(case[other], case[one])]
    shared = max(len(kept[0]) / len(one), len(kept[1]) / len(other))
    return kept if shared >= LEAST_SHARED else None


class Adjustment(NamedTuple):
    offset: float = 0.0
    """How much of the first group's mean minus the second's comes of their reading some cases more often."""
    variance: float = 0.0
    """What taking that off adds to the difference's variance, since it is itself estimated."""


def case_mix_adjustment(outcome: Array, case: Array, in_first: Array, weight: Array) -> Adjustment:
    """From outcome = group + case by least squares, whose group effect is Mantel and Haenszel's difference.

    `weight` is each row's in its own group's mean. Where both groups have the same mix of cases, nothing is adjusted.
    """
    case = codes(case)
    reads = np.bincount(case)

    def case_means(values: Array) -> Array:
        return np.asarray(np.bincount(case, values) / reads)[case]

    within = in_first - case_means(in_first)
    if not within.any():
        return Adjustment()
    # Each estimate is a weighted sum of the outcomes, and these are the weights.
    plain = np.where(in_first, weight / weight[in_first].sum(), -weight / weight[~in_first].sum())
    imbalance = case_means(plain)
    if np.abs(imbalance).max() < 1e-12:
        return Adjustment()
    fitted = within / (within @ within)
    adjusted = plain - imbalance + (imbalance @ in_first) * fitted
    residuals = outcome - case_means(outcome) - (fitted @ outcome) * within
    noise = residuals @ residuals / max(len(outcome) - len(reads) - 1, 1)
    return Adjustment(float((plain - adjusted) @ outcome), float(noise * max(adjusted @ adjusted - plain @ plain, 0)))
