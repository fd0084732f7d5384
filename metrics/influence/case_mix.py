"""Comparing like with like: cases differ in difficulty more than ways of reading do, and readers learn and tire."""

from typing import NamedTuple

import numpy as np

from metrics.statistics import codes
from metrics.statistics.resampling.rows import Array

# Groups that share less were given cases of their own, as in a design with cases nested in arms.
LEAST_SHARED = 0.5
# Learning and fatigue are a line through the order of reading, in this many straight pieces.
PIECES = 6


def on_shared_cases(case: Array, one: Array, other: Array) -> tuple[Array, Array] | None:
    """Each group's rows on the cases that both read. None where that is under half of the rows of each."""
    kept = one[np.isin(case[one], case[other])], other[np.isin(case[other], case[one])]
    shared = max(len(kept[0]) / len(one), len(kept[1]) / len(other))
    return kept if shared >= LEAST_SHARED else None


def positions_differ(one: Array, other: Array) -> bool:
    """Whether two groups' decisions came at different places in their readers' orders, as far as those are known."""
    one, other = one[~np.isnan(one)], other[~np.isnan(other)]
    if not len(one) or not len(other):
        return False
    place = codes(np.concatenate([one, other]))
    shares = np.concatenate([np.full(len(one), 1 / len(one)), np.full(len(other), -1 / len(other))])
    return bool(np.abs(np.bincount(place, shares)).max() > 1e-12)


class Adjustment(NamedTuple):
    offset: float = 0.0
    """How much of the first group's mean minus the second's comes of their reading other cases, or at other times."""
    variance: float = 0.0
    """What taking that off adds to the difference's variance, since it is itself estimated."""


def case_mix_adjustment(
    outcome: Array, case: Array, in_first: Array, weight: Array, position: Array | None = None
) -> Adjustment:
    """From outcome = group + case by least squares, whose group effect is Mantel and Haenszel's difference.

    `weight` is each row's in its own group's mean. Where both groups have the same mix of cases, nothing is adjusted.
    With `position`, the model also has a curve over the order of reading.
    """
    case = codes(case)
    reads = np.bincount(case)

    def case_means(values: Array) -> Array:
        return np.asarray(np.bincount(case, values) / reads)[case]

    curves = np.zeros((len(case), 0))
    if position is not None:
        curves = _orthonormal(np.column_stack([piece - case_means(piece) for piece in _pieces(position)]))

    def explained(values: Array) -> Array:
        return np.asarray(case_means(values) + curves @ (curves.T @ values))

    within = in_first - explained(in_first)
    if np.abs(within).max() < 1e-9:
        return Adjustment()
    # Each estimate is a weighted sum of the outcomes, and these are the weights.
    plain = np.where(in_first, weight / weight[in_first].sum(), -weight / weight[~in_first].sum())
    imbalance = explained(plain)
    if np.abs(imbalance).max() < 1e-12:
        return Adjustment()
    fitted = within / (within @ within)
    adjusted = plain - imbalance + (imbalance @ in_first) * fitted
    residuals = outcome - explained(outcome) - (fitted @ outcome) * within
    noise = residuals @ residuals / max(len(outcome) - len(reads) - curves.shape[1] - 1, 1)
    return Adjustment(float((plain - adjusted) @ outcome), float(noise * max(adjusted @ adjusted - plain @ plain, 0)))


def _pieces(position: Array) -> list[Array]:
    """The terms of a broken line, with equally many decisions in each piece. An unknown position is the middle one."""
    position = np.nan_to_num(position, nan=np.nanmedian(position))
    knots = np.quantile(position, np.arange(PIECES) / PIECES)
    return [np.maximum(position - knot, 0) / max(np.ptp(position), 1) for knot in knots]


def _orthonormal(terms: Array) -> Array:
    """Without the terms that add nothing, as all do where every reader has the same order."""
    basis, sizes, _ = np.linalg.svd(terms, full_matrices=False)
    return np.asarray(basis[:, sizes > 1e-8])
