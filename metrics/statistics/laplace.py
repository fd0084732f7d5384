"""The Laplace likelihood of the logistic model in `logistic`, and its first two derivatives.

With one random intercept the likelihood is a product over cases. Let η be the fixed part, τ the variance between
cases, and b a case's most likely effect, its mode. Each case adds to the loss, the negative log-likelihood,

    Σ [log(1 + exp(η + b)) − y (η + b)]  +  b² / 2τ  +  log(1 + τ Σ p(1 − p)) / 2.

Arrays over reads have two rows, the unaided read above the aided one, and a column for each reader and case.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from metrics.statistics import Codes, Floats, sum_by_group

MOST_SOLVED_DIRECTLY = 300  # readers
MOST_MODE_STEPS = 200
# 0 for the unaided read, and 1 for the aided one.
AIDED = np.array([[0.0], [1.0]])


class PairedOutcomes:
    """The outcomes `y` of the two reads. The columns are in the order of their cases."""

    def __init__(self, y: Floats, reader: Codes, case: Codes) -> None:
        self.y = y
        self.reader = reader
        self.case = case
        self.reader_count = int(reader.max()) + 1
        self.case_count = int(case[-1]) + 1
        self.few_readers = self.reader_count <= MOST_SOLVED_DIRECTLY
        self.case_starts = np.searchsorted(case, np.arange(self.case_count + 1))

    def sum_by_case(self, values: Floats) -> Floats:
        return np.add.reduceat(values[0] + values[1], self.case_starts[:-1])

    def sum_by_reader(self, values: Floats) -> Floats:
        return sum_by_group(self.reader, values[0] + values[1])

    def sum_by_cell(self, values: Floats) -> "Floats | sparse.csr_array[np.float64]":
        """A matrix of cases × readers. It is dense where that is small or well filled."""
        shape = (self.case_count, self.reader_count)
        matrix = sparse.csr_array((values[0] + values[1], self.reader, self.case_starts), shape=shape)
        cells = self.reader_count * self.case_count
        well_filled = cells <= 4 * len(self.case)
        small = self.few_readers and cells <= 1e6
        if well_filled or small:
            return matrix.toarray()
        return matrix


class Likelihood:
    """The loss at one set of parameters, with each case's effect at its mode."""

    p: Floats  # each read's probability
    w: Floats  # p(1 − p)
    surplus: Floats  # Σ (y − p) over each case
    weight: Floats  # Σ w over each case
    scale: Floats  # 1 + τ·weight

    def __init__(
        self, data: PairedOutcomes, reader_effects: Floats, effect: float, variance: float, starting_modes: Floats
    ) -> None:
        self.reader_effects = reader_effects
        self.effect = effect  # β
        self.variance = variance  # τ
        fixed_part = reader_effects[data.reader] + AIDED * effect
        self.modes = self._find_modes(data, fixed_part, starting_modes)

        log_odds = fixed_part + self.modes[data.case]
        outcome_loss = ((1 - data.y) * log_odds - np.log(self.p)).sum()
        case_loss = (self.modes @ self.surplus + np.log(self.scale).sum()) / 2
        self.loss = float(outcome_loss + case_loss)

    def _find_modes(self, data: PairedOutcomes, fixed_part: Floats, modes: Floats) -> Floats:
        """Solve b = τ Σ (y − p) for each case by Newton's method, and leave `p` and its sums at that solution."""
        odds_against = np.exp(-fixed_part)
        observed = data.sum_by_case(data.y)
        # Every p lies between 0 and 1, which brackets the solution.
        reads = 2 * np.diff(data.case_starts)
        low = self.variance * (observed - reads)
        high = self.variance * observed
        modes = np.clip(modes, low, high)

        for _ in range(MOST_MODE_STEPS):
            self.p = 1 / (1 + odds_against * np.exp(-modes)[data.case])
            self.w = self.p * (1 - self.p)
            self.surplus = observed - data.sum_by_case(self.p)
            self.weight = data.sum_by_case(self.w)
            self.scale = 1 + self.variance * self.weight

            step = (self.variance * self.surplus - modes) / self.scale
            moving = np.abs(step) > 1e-10
            if not moving.any():
                break
            low = np.where(step > 0, modes, low)
            high = np.where(step < 0, modes, high)
            # Where Newton's step would leave the bracket, go to the bracket's middle.
            stays_inside = np.abs(step) < (high - low) * 0.9
            step = np.where(stays_inside, step, (low + high) / 2 - modes)
            modes = modes + np.clip(step, -3, 3) * moving
        return modes


@dataclass(frozen=True)
class Derivatives:
    """The gradient and Hessian of the loss in β and τ, with the readers' effects eliminated."""

    gradient: Floats
    hessian: Floats
    solved_readers: Floats
    """The readers' block of the Hessian, solved for three columns: their gradient, and its derivatives in β and τ."""


def differentiate(data: PairedOutcomes, likelihood: Likelihood) -> Derivatives:
    """The derivatives in closed form, written in the letters of their algebra.

    w, v and q are the first three derivatives of p in η. W, V and Q are their sums over a case. S is the case's
    surplus, D its scale, and k the variance of its effect given its outcomes.
    """
    case = data.case
    p = likelihood.p
    w = likelihood.w
    v = w * (1 - 2 * p)
    q = w * (1 - 6 * w)
    W = likelihood.weight
    V = data.sum_by_case(v)
    Q = data.sum_by_case(q)
    S = likelihood.surplus
    D = likelihood.scale
    k = likelihood.variance / D

    # The first derivative in η.
    first_order = (k / 2)[case]
    second_order = (k**2 * V / 2)[case]
    slope = p - data.y + first_order * v - second_order * w

    # Within a case, the Hessian in η is diag(d) − m m' − w z' − z w'.
    d = w + first_order * q - second_order * v
    m = (k / np.sqrt(2))[case] * (v - (k * V)[case] * w)
    z_by_q = k**2 / 2
    z_by_v = k**3 * V / 2
    z_by_w = k / 2 - k**3 * Q / 4 + k**4 * V**2 / 4
    z = z_by_q[case] * q - z_by_v[case] * v + z_by_w[case] * w

    # The slope's derivative in β.
    m_aided = sum_by_group(case, m[1])[case]
    w_aided = sum_by_group(case, w[1])[case]
    z_aided = sum_by_group(case, z[1])[case]
    slope_by_effect = AIDED * d - m * m_aided - w * z_aided - z * w_aided

    # Derivatives in τ, which also moves the modes, by S / D.
    dk = 1 / D**2 - k**2 * V * S / D
    dD = W + k * V * S
    d_second_order = k * V * dk + k**2 * Q * S / (2 * D)
    slope_by_variance = (S / D)[case] * d + (dk / 2)[case] * v - d_second_order[case] * w
    through_modes = V + D * V * dk + k * Q * S - k * V * W
    curvature = W * S**2 / D + S * through_modes / (2 * D**2) - dD**2 / (2 * D**2)

    gradient = np.array([slope[1].sum(), (dD / D - S**2).sum() / 2])
    mixed = slope_by_variance[1].sum()
    hessian = np.array([[slope_by_effect[1].sum(), mixed], [mixed, curvature.sum()]])

    # Eliminate the readers' effects, by the Schur complement.
    by_reader = np.column_stack([data.sum_by_reader(each) for each in (slope, slope_by_effect, slope_by_variance)])
    solved = _solve_readers(data, d, m, w, z, by_reader)
    through_readers = by_reader[:, 1:].T @ solved
    return Derivatives(gradient - through_readers[:, 0], hessian - through_readers[:, 1:], solved)


def _solve_readers(data: PairedOutcomes, d: Floats, m: Floats, w: Floats, z: Floats, right_sides: Floats) -> Floats:
    """Solve the readers' block of the Hessian for each column of `right_sides`. See `differentiate` for the letters."""
    diagonal = data.sum_by_reader(d)
    M = data.sum_by_cell(m)
    W = data.sum_by_cell(w)
    Z = data.sum_by_cell(z)
    if data.few_readers and isinstance(M, np.ndarray):
        mixed = W.T @ Z
        hessian = np.diag(diagonal) - M.T @ M - mixed - mixed.T
        return np.asarray(np.linalg.solve(hessian, right_sides))

    # For thousands of readers the matrix is never formed: conjugate gradients need only its product with a vector.
    Mt, Wt, Zt = M.T, W.T, Z.T

    def hessian_times(x: Floats) -> Floats:
        return np.asarray(diagonal * x - Mt @ (M @ x) - Wt @ (Z @ x) - Zt @ (W @ x))

    shape = (data.reader_count, data.reader_count)
    operator = LinearOperator(shape, matvec=hessian_times, dtype=float)  # type: ignore[call-overload]  # not in stubs
    preconditioner = sparse.diags_array(1 / data.sum_by_reader(w))
    solutions = []
    for right_side in right_sides.T:
        solution, failed = cg(operator, right_side, rtol=1e-9, maxiter=1000, M=preconditioner)
        if failed:
            raise np.linalg.LinAlgError
        solutions.append(solution)
    return np.column_stack(solutions)
