"""logit p = case (random) + reader (fixed) + β·aided, by the Laplace likelihood that lme4's `glmer` maximises.

With one random intercept the likelihood is a product over cases. With η the fixed part, τ the variance between cases
and b a case's most likely effect, each case adds to the negative log-likelihood

    Σ [log(1 + exp(η + b)) − y (η + b)]  +  b² / 2τ  +  log(1 + τ Σ p(1 − p)) / 2.

Its first and second derivatives have closed forms, so Newton's method needs about six passes over the data.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import logit

from metrics.statistics import Codes, Floats, Mask, NoEstimate, codes, sum_by_group

# Past this variance nearly every case is unanimous, and the approximation no longer resembles the likelihood.
LARGEST_VARIANCE = 100.0
MOST_STEPS = 60
MOST_SOLVED_DIRECTLY = 300  # readers
AIDED = np.array([[0.0], [1.0]])


@dataclass(frozen=True)
class LogisticFit:
    log_odds_ratio: float
    standard_error: float
    case_variance: float
    influence: Floats
    """For each row, how far it moves the estimate: dropping some rows changes it by about minus their sum."""
    share: Floats
    """For each row, its share of the information on the estimate."""


def fit_logistic(unaided: Mask, aided: Mask, reader: Codes, case: Codes) -> LogisticFit:
    """Fit paired outcomes, one row for each reader and case."""
    size = np.bincount(reader)
    before, after = sum_by_group(reader, unaided), sum_by_group(reader, aided)
    # A reader with one outcome throughout has an infinite effect, and then says nothing on the others.
    rows = np.flatnonzero(((before + after > 0) & (before + after < 2 * size))[reader])
    if not len(rows):
        raise NoEstimate("no reader's outcome varies")
    if not ((before > 0) & (after < size)).any() or not ((after > 0) & (before < size)).any():
        raise NoEstimate("the outcomes are separated")
    rows = rows[np.lexsort((reader[rows], case[rows]))]
    data = Pairs(np.array([unaided[rows], aided[rows]], dtype=float), codes(reader[rows]), codes(case[rows]))
    point, system = maximise(data)

    # The row of the inverse Hessian that belongs to β. On the boundary τ is no longer free.
    free = 2 if point.variance > 0 else 1
    if np.linalg.eigvalsh(system.hessian[:free, :free]).min() <= 0:
        raise NoEstimate("the model did not converge")
    row = np.zeros(2)
    row[:free] = np.linalg.inv(system.hessian[:free, :free])[0]
    moved = (-system.readers[:, 1:] @ row)[data.reader] + AIDED * row[0]
    moved += ((row[1] * point.surplus - point.variance * data.by_case(point.w * moved)) / point.scale)[data.case]
    influence, share = np.zeros((2, len(reader)))
    influence[rows], share[rows] = ((data.y - point.p) * moved).sum(axis=0), (point.w * moved**2).sum(axis=0)
    return LogisticFit(point.effect, float(np.sqrt(row[0])), float(point.variance), influence, share / share.sum())


class Pairs:
    """Outcomes as 2 × rows, unaided above aided, with the rows in the order of their cases."""

    def __init__(self, y: Floats, reader: Codes, case: Codes) -> None:
        self.y, self.reader, self.case = y, reader, case
        self.readers, self.cases = int(reader.max()) + 1, int(case[-1]) + 1
        self.few_readers = self.readers <= MOST_SOLVED_DIRECTLY
        self.starts = np.searchsorted(case, np.arange(self.cases + 1))

    def by_case(self, values: Floats) -> Floats:
        return np.add.reduceat(values[0] + values[1], self.starts[:-1])

    def by_reader(self, values: Floats) -> Floats:
        return sum_by_group(self.reader, values[0] + values[1])

    def crossed(self, values: Floats) -> "Floats | sparse.csr_array[np.float64]":
        """Sums as a matrix of cases × readers, dense where that is small or well filled."""
        matrix = sparse.csr_array((values[0] + values[1], self.reader, self.starts), shape=(self.cases, self.readers))
        cells = self.readers * self.cases
        return matrix.toarray() if cells <= 4 * len(self.case) or (self.few_readers and cells <= 1e6) else matrix


class Point:
    """The likelihood at one set of parameters, with each case's effect at its mode."""

    def __init__(self, data: Pairs, readers: Floats, effect: float, variance: float, modes: Floats) -> None:
        self.readers, self.effect, self.variance = readers, effect, variance
        fixed = readers[data.reader] + AIDED * effect
        odds_against, observed = np.exp(-fixed), data.by_case(data.y)
        # A mode solves b = τ Σ (y − p), which brackets it. Where Newton's step leaves the bracket, halve that.
        low, high = variance * (observed - 2 * np.diff(data.starts)), variance * observed
        modes = np.clip(modes, low, high)
        for _ in range(200):
            self.p = 1 / (1 + odds_against * np.exp(-modes)[data.case])
            self.w = self.p * (1 - self.p)
            self.surplus, self.weight = observed - data.by_case(self.p), data.by_case(self.w)
            self.scale = 1 + variance * self.weight
            step = (variance * self.surplus - modes) / self.scale
            moving = np.abs(step) > 1e-10
            if not moving.any():
                break
            low, high = np.where(step > 0, modes, low), np.where(step < 0, modes, high)
            step = np.where(np.abs(step) < (high - low) * 0.9, step, (low + high) / 2 - modes)
            modes = modes + np.clip(step, -3, 3) * moving
        self.modes = modes
        misfit = ((1 - data.y) * (fixed + modes[data.case]) - np.log(self.p)).sum()
        self.loss = float(misfit + (modes @ self.surplus + np.log(self.scale).sum()) / 2)


@dataclass(frozen=True)
class System:
    """Newton's equations for β and τ, with the readers' effects eliminated."""

    gradient: Floats
    hessian: Floats
    readers: Floats
    """The readers' block of the Hessian, solved for their gradient and for their derivatives with β and τ."""


def differentiate(data: Pairs, at: Point) -> System:
    """w, v and q are the first three derivatives of p; capitals are their sums over a case."""
    case, w, S, W, D = data.case, at.w, at.surplus, at.weight, at.scale
    v, q = w * (1 - 2 * at.p), w * (1 - 6 * w)
    V, Q = data.by_case(v), data.by_case(q)
    k = at.variance / D  # the variance of a case's effect, given its outcomes
    slope = at.p - data.y + (k / 2)[case] * v - (k**2 * V / 2)[case] * w

    # Within a case, the Hessian in η is diag(d) − m m' − w z' − z w'.
    d = w + (k / 2)[case] * q - (k**2 * V / 2)[case] * v
    m = (k / np.sqrt(2))[case] * (v - (k * V)[case] * w)
    z = (k**2 / 2)[case] * q - (k**3 * V / 2)[case] * v + (k / 2 - k**3 * Q / 4 + k**4 * V**2 / 4)[case] * w
    m_aided, w_aided, z_aided = (sum_by_group(case, factor[1])[case] for factor in (m, w, z))
    with_effect = AIDED * d - m * m_aided - w * z_aided - z * w_aided

    # Derivatives in τ, which also moves the modes, by S / D.
    dk, dD = 1 / D**2 - k**2 * V * S / D, W + k * V * S
    with_variance = (S / D)[case] * d + (dk / 2)[case] * v - (k * V * dk + k**2 * Q * S / (2 * D))[case] * w
    bend = W * S**2 / D + S * (V + D * V * dk + k * Q * S - k * V * W) / (2 * D**2) - dD**2 / (2 * D**2)

    border = np.column_stack([data.by_reader(column) for column in (slope, with_effect, with_variance)])
    solved = solve_readers(data, d, m, w, z, border)
    gradient = np.array([slope[1].sum(), (dD / D - S**2).sum() / 2])
    corner = np.array([[with_effect[1].sum(), with_variance[1].sum()], [with_variance[1].sum(), bend.sum()]])
    reduced = border[:, 1:].T @ solved
    return System(gradient - reduced[:, 0], corner - reduced[:, 1:], solved)


def solve_readers(data: Pairs, d: Floats, m: Floats, w: Floats, z: Floats, sides: Floats) -> Floats:
    """Thousands of readers never form their matrix: conjugate gradients need only its product with a vector."""
    diagonal, M, W, Z = data.by_reader(d), data.crossed(m), data.crossed(w), data.crossed(z)
    if data.few_readers and isinstance(M, np.ndarray):
        mixed = W.T @ Z
        return np.asarray(np.linalg.solve(np.diag(diagonal) - M.T @ M - mixed - mixed.T, sides))
    Mt, Wt, Zt = M.T, W.T, Z.T
    shape = (data.readers, data.readers)

    def times(x: Floats) -> Floats:
        return np.asarray(diagonal * x - Mt @ (M @ x) - Wt @ (Z @ x) - Zt @ (W @ x))

    block = LinearOperator(shape, matvec=times, dtype=float)  # type: ignore[call-overload]  # the stubs lack this form
    scaling = sparse.diags_array(1 / data.by_reader(w))
    solutions = [cg(block, side, rtol=1e-9, maxiter=1000, M=scaling) for side in sides.T]
    if any(failed for _, failed in solutions):
        raise np.linalg.LinAlgError
    return np.column_stack([solution for solution, _ in solutions])


def maximise(data: Pairs) -> tuple[Point, System]:
    rates = data.by_reader(data.y) / (2 * np.bincount(data.reader))
    with np.errstate(all="ignore"):  # a step that overflows has no finite loss, and is shortened
        point = Point(data, logit(rates), 0.0, 0.5, np.zeros(data.cases))
        for _ in range(MOST_STEPS):
            try:
                system = differentiate(data, point)
            except np.linalg.LinAlgError:
                break
            readers, effect, variance = newton_step(point, system)
            longest = max(np.abs(readers).max(), abs(effect), abs(variance) / (1 + point.variance))
            if longest < 1e-6:
                return point, system
            for length in min(1.0, 3 / longest) / 2.0 ** np.arange(12):
                moved = point.effect + length * effect, max(point.variance + length * variance, 0.0)
                trial = Point(data, point.readers + length * readers, *moved, point.modes)
                if trial.loss <= point.loss + 1e-9 * (1 + point.loss):
                    point = trial
                    break
            else:
                break
            if point.variance > LARGEST_VARIANCE:
                raise NoEstimate("nearly every case is unanimous")
    raise NoEstimate("the model did not converge")


def newton_step(point: Point, system: System) -> tuple[Floats, float, float]:
    """The step for the readers, β and τ. τ moves on the scale log(τ + sampling variance), where the loss is convex."""
    (g_effect, g_variance), ((h_effect, h_both), (_, h_variance)) = system.gradient, system.hessian
    total = point.variance + 1 / point.weight.mean()
    slope = (g_variance - h_both * g_effect / h_effect) * total
    curvature = (h_variance - h_both**2 / h_effect) * total**2 + slope
    stride = np.clip(-slope / curvature if curvature > 0 else -np.sign(slope), -1, 1)
    variance = max(total * np.expm1(stride), -point.variance)
    effect = -(g_effect + h_both * variance) / h_effect
    return -system.readers @ np.array([1, effect, variance]), float(effect), float(variance)
