"""What a pilot leaves open. Power is averaged over the gains that it makes plausible: the assurance."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from metrics.simulation import Population

# Before any pilot, a gain is taken to be normal about zero with this standard deviation. Without such doubt, the
# pilots that were lucky would be the ones to get a plan, and their studies would fall short of it.
PRIOR_SPREAD = 0.10
POPULATIONS = 50
MOST_TILT = 4.0


@dataclass(frozen=True)
class Estimated(Population):
    """A population whose gain is known only from a pilot."""

    gain_error: float = 0.0  # the standard error of `expected_gain`


def plausible_gain(population: Population) -> tuple[float, float]:
    """The mean and standard deviation of the true gain, given the prior and the pilot."""
    error = population.gain_error if isinstance(population, Estimated) else 0.0
    weight = PRIOR_SPREAD**2 / (PRIOR_SPREAD**2 + error**2)
    return weight * population.expected_gain, math.sqrt(weight) * error


def plausible_populations(population: Population) -> list[Population]:
    """Equally likely populations, one for each quantile of the gain."""
    mean, spread = plausible_gain(population)
    if not spread:
        return [population]
    quantiles = ndtri((np.arange(POPULATIONS) + 0.5) / POPULATIONS)
    return [with_gain(population, mean + spread * quantile) for quantile in quantiles]


def with_gain(population: Population, gain: float) -> Population:
    def excess(tilt: float) -> float:
        return tilted(population, tilt).expected_gain - gain

    if excess(-MOST_TILT) >= 0:
        return tilted(population, -MOST_TILT)
    if excess(MOST_TILT) <= 0:
        return tilted(population, MOST_TILT)
    return tilted(population, brentq(excess, -MOST_TILT, MOST_TILT, xtol=1e-3))


def tilted(population: Population, tilt: float) -> Population:
    """A pilot misjudges the gain by misjudging these four rates, so each moves by the same step on the probit scale."""

    def moved(rate: float, step: float) -> float:
        return float(ndtr(ndtri(np.clip(rate, 0.01, 0.99)) + step))

    return replace(
        population,
        accuracy=moved(population.accuracy, -tilt / 2),
        advice_accuracy=moved(population.advice_accuracy, tilt),
        follow_right=moved(population.follow_right, tilt),
        follow_wrong=moved(population.follow_wrong, -tilt),
    )
