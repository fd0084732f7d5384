"""What a pilot leaves open. Power is averaged over the gains that it makes plausible: the assurance."""

import math
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from metrics.simulation import Population, simulate_grid
from metrics.simulation.model import DEFAULT

# Before any pilot, a gain is taken to be normal about zero with this standard deviation. Without such doubt, the
# pilots that were lucky would be the ones to get a plan, and their studies would fall short of it.
PRIOR_SPREAD = 0.08
# A small pilot that happens to hold few of the AI's errors shows too much gain and too little spread at once. So the
# default population weighs as much as this many of its patients.
WEIGHT_OF_DEFAULTS = 20
STEADIED = (
    "advice_accuracy",
    "follow_right",
    "follow_wrong",
    "skill_spread",
    "readiness_spread",
    "difficulty_spread",
    "persuasion_spread",
    "shared_difficulty",
)
POPULATIONS = 50
MOST_TILT = 4.0


@dataclass(frozen=True)
class Estimated(Population):
    """A population whose gain is known only from a pilot."""

    gain_error: float = 0.0  # the standard error of `expected_gain`


def steadied(fitted: Population, variance: float, readers: int, cases: int, patients: int) -> Estimated:
    """A pilot's population with its gain kept, and all else drawn towards the default as far as the pilot is small.

    `variance` is that of the pilot's gain, by its own data.
    """
    trust = patients / (patients + WEIGHT_OF_DEFAULTS)
    drawn = {name: trust * getattr(fitted, name) + (1 - trust) * getattr(DEFAULT, name) for name in STEADIED}
    usual = replace(fitted, **{name: getattr(DEFAULT, name) for name in STEADIED})
    error = math.sqrt(trust * variance + (1 - trust) * variance_of_gain(usual, readers, cases))
    return Estimated(**asdict(with_gain(replace(fitted, **drawn), fitted.expected_gain)), gain_error=error)


def variance_of_gain(population: Population, readers: int, cases: int) -> float:
    """In a study of this size, from the parts of the variance in one large simulated study."""
    grid = simulate_grid(100, 1000, replace(population, cases_per_patient=1), rng=np.random.default_rng(0))
    gains = np.subtract(grid["final"] == grid["truth"], grid["initial"] == grid["truth"], dtype=float)
    of_readers, of_cases = gains.mean(axis=1).var(), gains.mean(axis=0).var()
    of_decisions = gains.var() - of_readers - of_cases
    others = population.cases_per_patient - 1
    of_cases *= 1 + others * population.case_likeness
    of_decisions *= 1 + others * population.reading_likeness
    return float(of_readers / readers + of_cases / cases + of_decisions / (readers * cases))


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
    return tilted(population, brentq(excess, -MOST_TILT, MOST_TILT, xtol=1e-7))


def tilted(population: Population, tilt: float) -> Population:
    """A pilot misjudges the gain by misjudging these three rates, so each moves one step on the probit scale."""

    def moved(rate: float, step: float) -> float:
        return float(ndtr(ndtri(np.clip(rate, 0.01, 0.99)) + step))

    return replace(
        population,
        advice_accuracy=moved(population.advice_accuracy, tilt),
        follow_right=moved(population.follow_right, tilt),
        follow_wrong=moved(population.follow_wrong, -tilt),
    )
