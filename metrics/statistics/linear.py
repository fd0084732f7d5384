"""Linear models with one random intercept, as lme4's `lmer` and lmerTest fit them.

The residual variance is profiled out. That leaves a search over one number, called `ratio` here: the variance between
groups over the residual variance.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import fminbound

from metrics.statistics import Codes, Floats, NoEstimate, sum_by_group

SMALLEST_RATIO = 1e-7
LARGEST_RATIO = 1e7
NOTHING_VARIES = "nothing varies beyond what the model explains"


def best_ratio(deviance: Callable[[float], float]) -> float:
    """The ratio of variances with the least deviance. It may be zero."""
    # Unbalanced data can have two minima, so a coarse scan picks the valley to search.
    log_ratios = np.linspace(np.log(SMALLEST_RATIO), np.log(LARGEST_RATIO), 15)
    best = int(np.argmin([deviance(ratio) for ratio in np.exp(log_ratios)]))
    if best == len(log_ratios) - 1:
        raise NoEstimate(NOTHING_VARIES)

    low = float(log_ratios[max(best - 1, 0)])
    high = float(log_ratios[best + 1])
    best_log_ratio = fminbound(lambda log_ratio: deviance(np.exp(log_ratio)), low, high, xtol=1e-7)
    ratio = float(np.exp(best_log_ratio))
    if deviance(0.0) <= deviance(ratio) + 1e-8:
        return 0.0
    return ratio


class Solution(NamedTuple):
    """The generalised least-squares fit at one ratio of variances."""

    coefficients: Floats
    information: Floats
    residual_squares: float
    log_determinant: float


class LinearModel:
    """y ~ X + (1 | group), by restricted (REML) or full maximum likelihood."""

    def __init__(self, y: Floats, X: Floats, group: Codes, *, restricted: bool = True) -> None:
        _refuse_degenerate(y, X)
        row_count = len(y)
        term_count = X.shape[1]
        self.X = X
        self.group = group
        self.restricted = restricted
        self.residual_df = row_count - term_count if restricted else row_count

        # The fit needs only each group's means and the cross-products within groups. y is the last column of both.
        columns = np.column_stack([X, y])
        self.sizes = np.bincount(group)
        group_sums = np.column_stack([sum_by_group(group, column) for column in columns.T])
        self.means = group_sums / self.sizes[:, None]
        centred = columns - self.means[group]
        self.within_products = centred.T @ centred

        group_count = len(self.sizes)
        terms_within_groups = np.linalg.matrix_rank(self.within_products[:-1, :-1], tol=1e-9)
        if group_count <= term_count - terms_within_groups:
            raise NoEstimate("too few readers to tell arms from readers")

        # With one row in each group the two variances cannot be told apart, and this is ordinary least squares.
        self.ratio = 0.0
        if row_count > group_count:
            self.ratio = best_ratio(self.deviance_at)

        solution = self.solve_at(self.ratio)
        self.coefficients = solution.coefficients
        self.residual_variance = solution.residual_squares / self.residual_df
        self.group_variance = self.ratio * self.residual_variance
        self.deviance = self.deviance_at(self.ratio)
        self.marginal_residuals = y - X @ self.coefficients
        self.residuals = self.marginal_residuals - self._group_effects()[group]

    def _group_effects(self) -> Floats:
        """Each group's predicted intercept: its mean residual, shrunk towards 0."""
        shrinkage = self.ratio * self.sizes / (1 + self.ratio * self.sizes)
        mean_residuals = self.means[:, -1] - self.means[:, :-1] @ self.coefficients
        return np.asarray(shrinkage * mean_residuals)

    def solve_at(self, ratio: float) -> Solution:
        group_weights = self.sizes / (1 + ratio * self.sizes)
        products = self.within_products + (self.means.T * group_weights) @ self.means
        information = products[:-1, :-1]
        coefficients = np.asarray(np.linalg.solve(information, products[:-1, -1]), dtype=float)
        residual_squares = products[-1, -1] - products[-1, :-1] @ coefficients

        log_determinant = np.log1p(ratio * self.sizes).sum()
        if self.restricted:
            log_determinant += np.linalg.slogdet(information).logabsdet
        return Solution(coefficients, information, float(residual_squares), float(log_determinant))

    def deviance_at(self, ratio: float) -> float:
        """−2 log-likelihood, at the best coefficients and residual variance for this ratio."""
        solution = self.solve_at(ratio)
        log_variance = np.log(2 * np.pi * solution.residual_squares / self.residual_df)
        return float(solution.log_determinant + self.residual_df * (1 + log_variance))

    def contrast(self, weights: Floats) -> tuple[float, float, float]:
        """A weighted sum of coefficients, its standard error, and its degrees of freedom."""
        df = self._satterthwaite_df(weights)
        standard_error = np.exp(self._log_variance_at(self.ratio, weights) / 2)
        return float(weights @ self.coefficients), float(standard_error), df

    def _log_variance_at(self, ratio: float, weights: Floats) -> float:
        solution = self.solve_at(ratio)
        unscaled = weights @ np.linalg.solve(solution.information, weights)
        return float(np.log(unscaled * solution.residual_squares / self.residual_df))

    def _satterthwaite_df(self, weights: Floats) -> float:
        """2 / Var(log variance of the contrast).

        That variance has two parts. The residual variance at a known ratio gives 2 / `residual_df`. The rest comes
        from the ratio, whose own variance is 2 / the curvature of the deviance.
        """
        if self.ratio == 0:
            return float(self.residual_df)
        step = 1e-3 * (self.ratio + 1 / self.sizes.max())
        below = self.ratio - step
        above = self.ratio + step
        curvature = self.deviance_at(below) - 2 * self.deviance + self.deviance_at(above)
        if curvature <= 0:
            raise NoEstimate("the model did not converge")
        slope = (self._log_variance_at(above, weights) - self._log_variance_at(below, weights)) / 2
        return 1 / (1 / self.residual_df + slope**2 / curvature)

    def influence(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each row's weight in a contrast, and its influence function: its part in the contrast's error.

        As far as the contrast compares rows of one group, the group's own level cancels, and is left out of the
        influence.
        """
        direction = np.linalg.solve(self.solve_at(self.ratio).information, weights)
        group_means = self.means[self.group, :-1]
        within_weight = (self.X - group_means) @ direction
        between_weight = group_means @ direction / (1 + self.ratio * self.sizes[self.group])

        residuals = self.marginal_residuals
        group_levels = sum_by_group(self.group, residuals) / self.sizes
        influence = within_weight * (residuals - group_levels[self.group]) + between_weight * residuals
        return within_weight + between_weight, influence


def _refuse_degenerate(y: Floats, X: Floats) -> None:
    term_count = X.shape[1]
    if len(y) <= term_count:
        raise NoEstimate("too few decisions for the model")
    if np.linalg.matrix_rank(X.T @ X) < term_count:
        raise NoEstimate("the model's terms cannot be told apart")
    least_squares = np.linalg.lstsq(X, y)[0]
    if np.ptp(y - X @ least_squares) < 1e-9:
        raise NoEstimate(NOTHING_VARIES)


def paired_shift(unaided: Floats, aided: Floats, reader: Codes, case: Codes) -> tuple[float, float]:
    """δ and its standard error in y = case (random) + reader (fixed) + δ·aided, by REML.

    Each row holds both reads, so δ is the mean change. The rows' levels matter only to the residual variance.
    """
    change = aided - unaided
    if np.ptp(change) == 0:
        raise NoEstimate("every score changed by the same amount")

    reads_per_reader = np.bincount(reader)
    level = (aided + unaided) / np.sqrt(2)
    reader_levels = sum_by_group(reader, level) / reads_per_reader
    level = level - reader_levels[reader]
    change_squares = ((change - change.mean()) ** 2).sum() / 2
    total_squares = change_squares + level @ level
    residual_df = 2 * len(change) - len(reads_per_reader) - 1
    case_effects = _CaseEffects(level, reader, case)

    def deviance_at(ratio: float) -> float:
        explained, log_determinant = case_effects.solve_at(ratio)
        return float(log_determinant + residual_df * np.log(total_squares - explained))

    explained, _ = case_effects.solve_at(best_ratio(deviance_at))
    residual_squares = total_squares - explained
    standard_error = np.sqrt(2 * residual_squares / residual_df / len(change))
    return float(change.mean()), float(standard_error)


class _CaseEffects:
    """The random effects of cases on levels from which each reader's mean has been taken off.

    There are two equivalent systems of equations, one as large as the readers and one as large as the cases.
    The smaller is solved.
    """

    def __init__(self, level: Floats, reader: Codes, case: Codes) -> None:
        self.per_reader = np.bincount(reader)
        self.per_case = np.bincount(case)
        self.case_sums = sum_by_group(case, level)

        counts = sparse.csr_array((np.ones(len(case)), (case, reader)))
        well_filled = len(self.per_case) * len(self.per_reader) <= 20 * len(case)
        self.reads = counts.toarray() if well_filled else counts  # cases × readers

        self.case_information: Floats | None = None
        if len(self.per_reader) > len(self.per_case):
            self.case_information = np.diag(self.per_case) - self.reads @ (self.reads / self.per_reader).T

    def solve_at(self, ratio: float) -> tuple[float, float]:
        """The sum of squares that the cases explain, and the log-determinant."""
        if self.case_information is None:
            return self._solve_over_readers(ratio)
        factor = cho_factor(np.eye(len(self.per_case)) + ratio * self.case_information)
        explained = ratio * self.case_sums @ cho_solve(factor, self.case_sums)
        return float(explained), _log_determinant(factor[0])

    def _solve_over_readers(self, ratio: float) -> tuple[float, float]:
        shrinkage = ratio / (1 + ratio * self.per_case)
        factor = cho_factor(np.diag(self.per_reader) - (self.reads.T * shrinkage) @ self.reads)
        right_side = self.reads.T @ (shrinkage * self.case_sums)
        explained = shrinkage @ self.case_sums**2 + right_side @ cho_solve(factor, right_side)
        log_determinant = np.log1p(ratio * self.per_case).sum() + _log_determinant(factor[0])
        return float(explained), float(log_determinant)


def _log_determinant(cholesky: ArrayLike) -> float:
    return float(2 * np.log(np.diagonal(cholesky)).sum())
