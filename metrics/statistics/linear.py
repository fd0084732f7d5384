"""Linear models with one random intercept, as lme4's `lmer` and lmerTest fit them.

The residual variance is profiled out, which leaves a search over one number: the ratio of the two variances.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import fminbound

from metrics.statistics import Codes, Floats, NoEstimate, sum_by_group

SMALLEST_RATIO, LARGEST_RATIO = 1e-7, 1e7


def best_ratio(deviance: Callable[[float], float]) -> float:
    """The ratio of variances with the least deviance, which may be zero."""
    grid = np.linspace(np.log(SMALLEST_RATIO), np.log(LARGEST_RATIO), 15)
    # Unbalanced data can have two minima, so a coarse scan picks the valley.
    best = int(np.argmin([deviance(ratio) for ratio in np.exp(grid)]))
    if best == len(grid) - 1:
        raise NoEstimate("nothing varies beyond what the model explains")
    low, high = float(grid[max(best - 1, 0)]), float(grid[best + 1])
    ratio = float(np.exp(fminbound(lambda x: deviance(np.exp(x)), low, high, xtol=1e-7)))
    return 0.0 if deviance(0.0) <= deviance(ratio) + 1e-8 else ratio


class LinearModel:
    """y ~ X + (1 | group), by restricted or full maximum likelihood."""

    def __init__(self, y: Floats, X: Floats, group: Codes, *, restricted: bool = True) -> None:
        self.rows, self.terms, self.restricted = len(y), X.shape[1], restricted
        if self.rows <= self.terms:
            raise NoEstimate("too few decisions for the model")
        if np.linalg.matrix_rank(X.T @ X) < self.terms:
            raise NoEstimate("the model's terms cannot be told apart")
        if np.ptp(y - X @ np.linalg.lstsq(X, y)[0]) < 1e-9:
            raise NoEstimate("nothing varies beyond what the model explains")
        both = np.column_stack([X, y])
        self.sizes = np.bincount(group)
        self.means = np.column_stack([sum_by_group(group, column) for column in both.T]) / self.sizes[:, None]
        centred = both - self.means[group]
        self.within = centred.T @ centred
        if len(self.sizes) <= self.terms - np.linalg.matrix_rank(self.within[:-1, :-1], tol=1e-9):
            raise NoEstimate("too few readers to tell arms from readers")

        # With one row a group the two variances are one, and this is ordinary least squares.
        self.ratio = best_ratio(self.profiled) if self.rows > len(self.sizes) else 0.0
        self.coefficients, _, misfit, _ = self.solve(self.ratio)
        self.residual_variance = misfit / self.freedom
        self.group_variance = self.ratio * self.residual_variance
        self.deviance = self.profiled(self.ratio)
        shrinkage = self.ratio * self.sizes / (1 + self.ratio * self.sizes)
        effects = shrinkage * (self.means[:, -1] - self.means[:, :-1] @ self.coefficients)
        self.X, self.group, self.marginal_residuals = X, group, y - X @ self.coefficients
        self.residuals = self.marginal_residuals - effects[group]

    @property
    def freedom(self) -> int:
        return int(self.rows - self.terms * self.restricted)

    def solve(self, ratio: float) -> tuple[Floats, Floats, float, float]:
        """The coefficients, their information, the weighted sum of squares, and the log-determinants."""
        products = self.within + (self.means.T * (self.sizes / (1 + ratio * self.sizes))) @ self.means
        information = products[:-1, :-1]
        coefficients = np.asarray(np.linalg.solve(information, products[:-1, -1]), dtype=float)
        volume = np.log1p(ratio * self.sizes).sum() + self.restricted * np.linalg.slogdet(information)[1]
        return coefficients, information, float(products[-1, -1] - products[-1, :-1] @ coefficients), float(volume)

    def profiled(self, ratio: float) -> float:
        *_, misfit, volume = self.solve(ratio)
        return float(volume + self.freedom * (1 + np.log(2 * np.pi * misfit / self.freedom)))

    def contrast(self, weights: Floats) -> tuple[float, float, float]:
        """A sum of coefficients, its standard error, and Satterthwaite's degrees of freedom.

        Those are 2 / Var(log variance). The profile separates that into the part from the residual variance at a
        known ratio, 2 / freedom, and the part from the ratio, whose own variance is 2 / curvature.
        """

        def log_variance(ratio: float) -> float:
            _, information, misfit, _ = self.solve(ratio)
            return float(np.log(weights @ np.linalg.solve(information, weights) * misfit / self.freedom))

        df = float(self.freedom)
        if self.ratio > 0:
            step = 1e-3 * (self.ratio + 1 / self.sizes.max())
            below, above = self.ratio - step, self.ratio + step
            curvature = self.profiled(below) - 2 * self.deviance + self.profiled(above)
            if curvature <= 0:
                raise NoEstimate("the model did not converge")
            df = 1 / (1 / df + ((log_variance(above) - log_variance(below)) / 2) ** 2 / curvature)
        return float(weights @ self.coefficients), float(np.exp(log_variance(self.ratio) / 2)), df

    def influence(self, weights: Floats) -> tuple[Floats, Floats]:
        """Each row's weight in a sum of coefficients, and its influence: its part in that sum's error.

        As far as the sum compares rows of one group, the group's own level cancels, and is left out of the influence.
        """
        direction = np.linalg.solve(self.solve(self.ratio)[1], weights)
        group_means = self.means[self.group, :-1]
        within = (self.X - group_means) @ direction
        between = group_means @ direction / (1 + self.ratio * self.sizes[self.group])
        levels = (sum_by_group(self.group, self.marginal_residuals) / self.sizes)[self.group]
        return within + between, within * (self.marginal_residuals - levels) + between * self.marginal_residuals


def paired_shift(unaided: Floats, aided: Floats, reader: Codes, case: Codes) -> tuple[float, float]:
    """δ and its standard error in y = case (random) + reader (fixed) + δ·aided, by REML.

    Each row holds both reads, so δ is the mean change. The rows' means matter only to the residual variance.
    """
    change, level = aided - unaided, (aided + unaided) / np.sqrt(2)
    per_reader, per_case = np.bincount(reader), np.bincount(case)
    freedom = 2 * len(change) - len(per_reader) - 1
    if not np.ptp(change):
        raise NoEstimate("every score changed by the same amount")
    level = level - (sum_by_group(reader, level) / per_reader)[reader]
    squares = ((change - change.mean()) ** 2).sum() / 2 + level @ level
    case_sums = sum_by_group(case, level)
    counts = sparse.csr_array((np.ones(len(case)), (case, reader)))
    links = counts.toarray() if len(per_case) * len(per_reader) <= 20 * len(case) else counts
    few_readers = len(per_reader) <= len(per_case)
    shared = None if few_readers else np.diag(per_case) - links @ (links / per_reader).T

    def solve(ratio: float) -> tuple[float, float]:
        """The weighted sum of squares and the log-determinant, from the smaller of two equivalent systems."""
        if shared is None:
            shrink = ratio / (1 + ratio * per_case)
            factor = cho_factor(np.diag(per_reader) - (links.T * shrink) @ links)
            side = links.T @ (shrink * case_sums)
            explained = shrink @ case_sums**2 + side @ cho_solve(factor, side)
            volume = np.log1p(ratio * per_case).sum()
        else:
            factor = cho_factor(np.eye(len(per_case)) + ratio * shared)
            explained, volume = ratio * case_sums @ cho_solve(factor, case_sums), 0.0
        return float(squares - explained), float(volume + 2 * np.log(np.diag(factor[0])).sum())

    def deviance(ratio: float) -> float:
        misfit, volume = solve(ratio)
        return float(volume + freedom * np.log(misfit))

    misfit, _ = solve(best_ratio(deviance))
    return float(change.mean()), float(np.sqrt(2 * misfit / freedom / len(change)))
