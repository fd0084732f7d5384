"""Comparing two groups on the same cases, since cases differ in difficulty more than ways of reading do."""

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


def case_mix_offset(outcome: Array, case: Array, in_first: Array, weight: Array) -> float:
    """How much of the first group's mean minus the second's comes of their reading some cases more often than others.

    It fits outcome = group + case by least squares, whose group effect is Mantel and Haenszel's difference, and takes
    the difference of the groups' mean case effects. `weight` is each row's in its own group's mean. The result is 0
    where both groups have the same mix of cases.
    """
    case = codes(case)
    reads = np.bincount(case)

    def case_means(values: Array) -> Array:
        return np.asarray(np.bincount(case, values) / reads)[case]

    within = in_first - case_means(in_first)
    if not within.any():
        return 0.0
    effect = within @ outcome / (within @ within)
    difficulty = case_means(outcome - effect * in_first)
    first, second = (np.average(difficulty[rows], weights=weight[rows]) for rows in (in_first, ~in_first))
    return 0.0 if abs(first - second) < 1e-10 else float(first - second)
