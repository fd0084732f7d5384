"""Reliability and factor analysis of a matrix of readers × items, as R's psych package computes them."""

import numpy as np
from scipy import stats
from scipy.optimize import minimize

from metrics.statistics import Floats, NoEstimate

LEAST_UNIQUENESS = 0.005
RANDOM_SAMPLES = 500
RANDOM_STARTS = 4


def item_correlations(answers: Floats) -> Floats:
    if len(answers) <= answers.shape[1]:
        raise NoEstimate("fewer complete questionnaires than it takes: more readers than items")
    if not np.ptp(answers, axis=0).all():
        raise NoEstimate("every reader gave the same answer to an item")
    return np.asarray(np.corrcoef(answers, rowvar=False))


def cronbach_alpha(answers: Floats) -> tuple[float, float, float]:
    """α = k / (k − 1) × (1 − the sum of the k items' variances / the variance of their sum), with Feldt's limits."""
    readers, items = answers.shape
    if items < 2 or readers < 3:
        raise NoEstimate("needs two items and three complete questionnaires")
    sums = answers.sum(axis=1)
    if not np.ptp(sums):
        raise NoEstimate("every reader has the same score")
    alpha = items / (items - 1) * (1 - answers.var(axis=0).sum() / sums.var())
    quantiles = stats.f.ppf([0.975, 0.025], readers - 1, (readers - 1) * (items - 1))
    low, high = 1 - (1 - alpha) * quantiles
    return float(alpha), float(low), float(high)


def minres_loadings(correlation: Floats, factors: int) -> Floats:
    """The loadings, as items × factors, that leave the least squared residual correlations."""
    items = len(correlation)
    # The model would have more parameters than there are correlations.
    if (items - factors) ** 2 < items + factors:
        noun = "factors" if factors > 1 else "factor"
        raise NoEstimate(f"too few items for {factors} {noun}")

    def loadings_for(uniqueness: Floats) -> Floats:
        values, vectors = np.linalg.eigh(correlation - np.diag(uniqueness))
        largest = np.maximum(values[-factors:], 0)
        return np.asarray(vectors[:, -factors:] * np.sqrt(largest))

    def misfit_and_gradient(uniqueness: Floats) -> tuple[float, Floats]:
        loadings = loadings_for(uniqueness)
        residual = correlation - np.diag(uniqueness) - loadings @ loadings.T
        return float((residual**2).sum()), -2 * np.diag(residual)

    # Each item starts with the variance that the other items do not explain.
    unexplained = 1 / np.diag(np.linalg.pinv(correlation))
    start = np.clip(unexplained, LEAST_UNIQUENESS, 1)
    bounds = [(LEAST_UNIQUENESS, 1.0)] * items
    best = minimize(misfit_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-13)
    if (best.x <= LEAST_UNIQUENESS).any():
        raise NoEstimate("the fit leaves an item no variance of its own (a Heywood case)")
    gradient_inside_bounds = best.jac[best.x < 1]
    if np.abs(gradient_inside_bounds).max(initial=0) > 1e-4:
        raise NoEstimate("the factor analysis did not converge")
    return loadings_for(best.x)


def mcdonald_omega(answers: Floats) -> tuple[float, float, float]:
    """ω = (Σλ)² / ((Σλ)² + Σ(1 − λ²)) from one factor, with 95% limits by the delta method on log(1 − ω)."""
    correlation = item_correlations(answers)
    loading = minres_loadings(correlation, 1)[:, 0]
    common = loading.sum() ** 2
    unique = (1 - loading**2).sum()
    omega = common / (common + unique)

    gradient_in_loadings = 2 * (loading.sum() * unique + common * loading) / (common + unique) ** 2
    gradient = _gradient_in_correlations(gradient_in_loadings, loading, correlation)
    influence = _influence_through_correlations(gradient, answers, correlation)
    half_width = stats.t.ppf(0.975, len(answers) - 1) * stats.sem(influence) / (1 - omega)
    # The cap only keeps `exp` from overflowing: the limit is 0 long before.
    low = max(0, 1 - (1 - omega) * np.exp(min(half_width, 50)))
    high = 1 - (1 - omega) * np.exp(-half_width)
    return float(omega), float(low), float(high)


def _gradient_in_correlations(gradient_in_loadings: Floats, loading: Floats, correlation: Floats) -> Floats:
    """The loadings solve (R − λλ')λ = 0 off the diagonal, which tells how they move with each correlation."""
    off_diagonal = 1 - np.eye(len(loading))
    jacobian = (correlation - 2 * np.outer(loading, loading)) * off_diagonal
    jacobian = jacobian - np.diag(loading @ loading - loading**2)
    return np.asarray(-np.outer(np.linalg.pinv(jacobian) @ gradient_in_loadings, loading) * off_diagonal)


def _influence_through_correlations(gradient: Floats, answers: Floats, correlation: Floats) -> Floats:
    """Each reader's influence on a function of the correlations. That on r is z₁z₂ − r(z₁² + z₂²) / 2."""
    z = (answers - answers.mean(axis=0)) / answers.std(axis=0)
    through_products = ((z @ gradient) * z).sum(axis=1)
    weighted = gradient * correlation
    through_squares = z**2 @ (weighted.sum(axis=0) + weighted.sum(axis=1)) / 2
    return np.asarray(through_products - through_squares)


def parallel_analysis(answers: Floats, seed: int) -> tuple[int, Floats, Floats]:
    """Horn's count of factors, the eigenvalues, and the 95th centiles of those of unrelated normal items."""
    readers, items = answers.shape
    observed = np.linalg.eigvalsh(item_correlations(answers))[::-1]

    rng = np.random.default_rng(seed)
    wishart = stats.wishart(readers - 1, np.eye(items))
    by_chance = []
    for _ in range(RANDOM_SAMPLES):
        covariance = wishart.rvs(random_state=rng)
        variances = np.diag(covariance)
        correlation = covariance / np.sqrt(np.outer(variances, variances))
        by_chance.append(np.linalg.eigvalsh(correlation)[::-1])
    centiles = np.quantile(by_chance, 0.95, axis=0)

    count = 0
    while count < items and observed[count] > centiles[count]:
        count += 1
    return count, observed.astype(float), centiles.astype(float)


def rotate_oblimin(loadings: Floats) -> tuple[Floats, Floats]:
    """The direct oblimin pattern and the factors' correlations: largest factor first, each with a positive sum."""
    factors = loadings.shape[1]
    # The criterion has local minima, so the unrotated axes are one start among several.
    rng = np.random.default_rng(0)
    starts: list[Floats] = [np.eye(factors)]
    for _ in range(RANDOM_STARTS):
        random_axes, _triangle = np.linalg.qr(rng.standard_normal((factors, factors)))
        starts.append(random_axes)
    fits = [minimize(_oblimin_criterion, start.ravel(), args=(loadings,), jac=True, tol=1e-8) for start in starts]
    best = min(fits, key=lambda fit: fit.fun)

    pattern, axes, _ = _rotate(best.x, loadings)
    order = np.argsort(-(pattern**2).sum(axis=0))
    signs = np.where(pattern.sum(axis=0) < 0, -1, 1)
    pattern = (pattern * signs)[:, order]
    axes = (axes * signs)[:, order]
    # With a copy, NumPy multiplies as it does any two matrices. Its shortcut for AᵀA may round differently.
    return pattern, axes.T @ axes.copy(order="K")


def _rotate(flat_axes: Floats, loadings: Floats) -> tuple[Floats, Floats, Floats]:
    """The pattern on these axes, the axes scaled to length 1, and their lengths before that."""
    factors = loadings.shape[1]
    axes = flat_axes.reshape(factors, factors)
    lengths = np.linalg.norm(axes, axis=0)
    axes = axes / lengths
    return np.linalg.solve(axes, loadings.T).T, axes, lengths


def _oblimin_criterion(flat_axes: Floats, loadings: Floats) -> tuple[float, Floats]:
    """How far items load on several factors at once, and its gradient in the axes."""
    pattern, axes, lengths = _rotate(flat_axes, loadings)
    squares = pattern**2
    on_other_factors = squares.sum(axis=1, keepdims=True) - squares
    criterion = float((squares * on_other_factors).sum() / 4)

    gradient = -np.linalg.solve(axes.T, (pattern * on_other_factors).T @ pattern)
    # An axis keeps its length, so only the part of the gradient that turns it counts.
    turning = gradient - axes * (axes * gradient).sum(axis=0)
    return criterion, (turning / lengths).ravel()
