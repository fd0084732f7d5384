"""logit p = case (random) + reader (fixed) + β·aided, by the Laplace likelihood that lme4's `glmer` maximises.

τ is the variance between cases. The likelihood's derivatives have closed forms (see `laplace`), so Newton's method
needs about six passes over the data.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from metrics.statistics import Codes, Floats, Mask, NoEstimate, codes, sum_by_group
from metrics.statistics.laplace import AIDED, Derivatives, Likelihood, PairedOutcomes, differentiate

# Past this variance nearly every case is unanimous, and the approximation no longer resembles the likelihood.
LARGEST_VARIANCE = 100.0
MOST_STEPS = 60
MOST_HALVINGS = 12
NOT_CONVERGED = "the model did not converge"


@dataclass(frozen=True)
class LogisticFit:
    log_odds_ratio: float
    standard_error: float
    case_variance: float
    influence: Floats
    """Each row's influence function: dropping some rows changes the estimate by about minus their sum."""
    share: Floats
    """Each row's share of the information on the estimate."""


class NewtonStep(NamedTuple):
    """A change in each parameter."""

    reader_effects: Floats
    effect: float
    variance: float


def fit_logistic(unaided: Mask, aided: Mask, reader: Codes, case: Codes) -> LogisticFit:
    """Fit paired outcomes, with one row for each reader and case."""
    rows = _informative_rows(unaided, aided, reader)
    rows = rows[np.lexsort((reader[rows], case[rows]))]
    outcomes = np.array([unaided[rows], aided[rows]], dtype=float)
    data = PairedOutcomes(outcomes, codes(reader[rows]), codes(case[rows]))
    best, derivatives = _maximise(data)

    covariances = _covariances_with_effect(best, derivatives)
    sensitivity = _sensitivity_to_each_read(data, best, derivatives, covariances)
    row_influence = np.zeros(len(reader))
    row_influence[rows] = ((data.y - best.p) * sensitivity).sum(axis=0)
    information = np.zeros(len(reader))
    information[rows] = (best.w * sensitivity**2).sum(axis=0)
    return LogisticFit(
        log_odds_ratio=best.effect,
        standard_error=float(np.sqrt(covariances[0])),
        case_variance=float(best.variance),
        influence=row_influence,
        share=information / information.sum(),
    )


def _informative_rows(unaided: Mask, aided: Mask, reader: Codes) -> Codes:
    """The rows of readers whose outcome varies. Any other reader's effect is infinite, and says nothing about β."""
    cases = np.bincount(reader)
    before = sum_by_group(reader, unaided)
    after = sum_by_group(reader, aided)
    varies = (before + after > 0) & (before + after < 2 * cases)
    if not varies.any():
        raise NoEstimate("no reader's outcome varies")

    bounded_above = (before > 0) & (after < cases)
    bounded_below = (after > 0) & (before < cases)
    if not bounded_above.any() or not bounded_below.any():
        raise NoEstimate("the outcomes are separated")
    return np.flatnonzero(varies[reader])


def _covariances_with_effect(best: Likelihood, derivatives: Derivatives) -> Floats:
    """The variance of β and its covariance with τ: the first row of the inverse Hessian."""
    # At its boundary of 0, τ is no longer a free parameter.
    free = 2 if best.variance > 0 else 1
    hessian = derivatives.hessian[:free, :free]
    if np.linalg.eigvalsh(hessian).min() <= 0:
        raise NoEstimate(NOT_CONVERGED)
    covariances = np.zeros(2)
    covariances[:free] = np.linalg.inv(hessian)[0]
    return covariances


def _sensitivity_to_each_read(
    data: PairedOutcomes, best: Likelihood, derivatives: Derivatives, covariances: Floats
) -> Floats:
    """How far β moves with each read's residual: directly, through its reader's effect, and through its case's."""
    through_reader = -derivatives.solved_readers[:, 1:] @ covariances
    fixed_part = through_reader[data.reader] + AIDED * covariances[0]
    absorbed = best.variance * data.sum_by_case(best.w * fixed_part)
    through_case = (covariances[1] * best.surplus - absorbed) / best.scale
    return np.asarray(fixed_part + through_case[data.case])


def _maximise(data: PairedOutcomes) -> tuple[Likelihood, Derivatives]:
    reader_rates = data.sum_by_reader(data.y) / (2 * np.bincount(data.reader))
    with np.errstate(all="ignore"):  # A step that overflows has no finite loss, and is shortened.
        current = Likelihood(
            data, logit(reader_rates), effect=0.0, variance=0.5, starting_modes=np.zeros(data.case_count)
        )
        for _ in range(MOST_STEPS):
            try:
                derivatives = differentiate(data, current)
            except np.linalg.LinAlgError:
                break
            step = _newton_step(current, derivatives)
            largest_change = max(
                np.abs(step.reader_effects).max(),
                abs(step.effect),
                abs(step.variance) / (1 + current.variance),
            )
            if largest_change < 1e-6:
                return current, derivatives
            current = _search_along(data, current, step, longest=min(1.0, 3 / largest_change))
            if current.variance > LARGEST_VARIANCE:
                raise NoEstimate("nearly every case is unanimous")
    raise NoEstimate(NOT_CONVERGED)


def _search_along(data: PairedOutcomes, start: Likelihood, step: NewtonStep, longest: float) -> Likelihood:
    """Take the share `longest` of the step, halving it until the loss does not rise."""
    for length in longest / 2.0 ** np.arange(MOST_HALVINGS):
        trial = Likelihood(
            data,
            reader_effects=start.reader_effects + length * step.reader_effects,
            effect=start.effect + length * step.effect,
            variance=max(start.variance + length * step.variance, 0.0),
            starting_modes=start.modes,
        )
        if trial.loss <= start.loss + 1e-9 * (1 + start.loss):
            return trial
    raise NoEstimate(NOT_CONVERGED)


def _newton_step(current: Likelihood, derivatives: Derivatives) -> NewtonStep:
    """τ moves on the scale log(τ + sampling variance), where the loss is convex. The other parameters follow it."""
    effect_slope, variance_slope = derivatives.gradient
    effect_curvature, mixed = derivatives.hessian[0]
    variance_curvature = derivatives.hessian[1, 1]

    total_variance = current.variance + 1 / current.weight.mean()
    slope = (variance_slope - mixed * effect_slope / effect_curvature) * total_variance
    curvature = (variance_curvature - mixed**2 / effect_curvature) * total_variance**2 + slope
    # Without upward curvature Newton's method has no minimum to aim at, so take the longest step downhill.
    log_change = -np.sign(slope)
    if curvature > 0:
        log_change = np.clip(-slope / curvature, -1, 1)

    variance = max(total_variance * np.expm1(log_change), -current.variance)
    effect = -(effect_slope + mixed * variance) / effect_curvature
    reader_effects = -derivatives.solved_readers @ np.array([1, effect, variance])
    return NewtonStep(reader_effects, float(effect), float(variance))
