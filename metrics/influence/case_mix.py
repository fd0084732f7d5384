"""Comparing like with like: cases differ in difficulty more than ways of reading do, and readers learn and tire."""

from typing import NamedTuple

import numpy as np

from metrics.statistics import codes
from metrics.statistics.resampling.rows import Array

# Groups that share less were given cases of their own, as in a design with cases nested in arms.
LEAST_SHARED = 0.5
# Learning and fatigue are modelled as a line through the order of reading, in this many straight pieces.
PIECES = 6


class Adjustment(NamedTuple):
    """What is taken off the difference between two groups' means."""

    offset: float = 0.0
    """How much of the difference comes of their reading other cases, or at other positions."""
    variance: float = 0.0
    """What taking that off adds to the difference's variance, since it is itself estimated."""


def rows_on_shared_cases(case: Array, one: Array, other: Array) -> tuple[Array, Array] | None:
    """Each group's rows on the cases that both read. None where that is under half of the rows of each."""
    one_kept = one[np.isin(case[one], case[other])]
    other_kept = other[np.isin(case[other], case[one])]
    share_kept = max(len(one_kept) / len(one), len(other_kept) / len(other))
    if share_kept < LEAST_SHARED:
        return None
    return one_kept, other_kept


def positions_differ(one: Array, other: Array) -> bool:
    """Whether two groups' decisions came at different positions in the order of reading, as far as that is known."""
    one = one[~np.isnan(one)]
    other = other[~np.isnan(other)]
    if len(one) == 0 or len(other) == 0:
        return False
    position = codes(np.concatenate([one, other]))
    one_shares = np.full(len(one), 1 / len(one))
    other_shares = np.full(len(other), 1 / len(other))
    excess_at_position = np.bincount(position, np.concatenate([one_shares, -other_shares]))
    return bool(np.abs(excess_at_position).max() > 1e-12)


def case_mix_adjustment(
    outcome: Array, case: Array, in_first: Array, weight: Array, position: Array | None = None
) -> Adjustment:
    """Fit outcome = group + case by least squares, whose group effect is Mantel and Haenszel's difference.

    `in_first` marks the first group's rows, and `weight` is each row's weight in its own group's mean. With `position`,
    the model also has a curve over the order of reading. Where both groups have the same mix, nothing is adjusted.
    """
    covariates = _Covariates(codes(case), position)
    group_residual = in_first - covariates.fit(in_first)
    if np.abs(group_residual).max() < 1e-9:
        return Adjustment()

    # Each estimate of the difference is a weighted sum of the outcomes, so the work is done on the weights.
    first_weights = weight / weight[in_first].sum()
    second_weights = weight / weight[~in_first].sum()
    plain_weights = np.where(in_first, first_weights, -second_weights)
    imbalance = covariates.fit(plain_weights)
    if np.abs(imbalance).max() < 1e-12:
        return Adjustment()
    model_weights = group_residual / (group_residual @ group_residual)
    adjusted_weights = plain_weights - imbalance + (imbalance @ in_first) * model_weights
    offset = (plain_weights - adjusted_weights) @ outcome

    group_effect = model_weights @ outcome
    residuals = outcome - covariates.fit(outcome) - group_effect * group_residual
    residual_df = max(len(outcome) - covariates.term_count - 1, 1)
    residual_variance = residuals @ residuals / residual_df
    added_squares = max(adjusted_weights @ adjusted_weights - plain_weights @ plain_weights, 0)
    return Adjustment(float(offset), float(residual_variance * added_squares))


class _Covariates:
    """The model without the group: an effect for each case, and a curve over the positions if they are given."""

    def __init__(self, case: Array, position: Array | None) -> None:
        self.case = case
        self.reads_per_case = np.bincount(case)
        self.curves = np.zeros((len(case), 0))
        if position is not None:
            within_cases = [term - self._case_means(term) for term in _broken_line_terms(position)]
            self.curves = _orthonormal_basis(np.column_stack(within_cases))
        self.term_count = len(self.reads_per_case) + self.curves.shape[1]

    def fit(self, values: Array) -> Array:
        """The fitted values, by least squares."""
        return np.asarray(self._case_means(values) + self.curves @ (self.curves.T @ values))

    def _case_means(self, values: Array) -> Array:
        means = np.bincount(self.case, values) / self.reads_per_case
        return np.asarray(means[self.case])


def _broken_line_terms(position: Array) -> list[Array]:
    """Each piece of the line has equally many decisions. An unknown position is taken to be the middle one."""
    position = np.nan_to_num(position, nan=np.nanmedian(position))
    knots = np.quantile(position, np.arange(PIECES) / PIECES)
    length = max(np.ptp(position), 1)
    return [np.maximum(position - knot, 0) / length for knot in knots]


def _orthonormal_basis(terms: Array) -> Array:
    """Terms that add nothing are dropped. Where every reader has the same order, that is all of them."""
    basis, singular_values, _ = np.linalg.svd(terms, full_matrices=False)
    return np.asarray(basis[:, singular_values > 1e-8])
