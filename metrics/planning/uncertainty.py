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
SHRUNK_FIELDS = (
    "advice_accuracy",
    "follow_right",
    "follow_wrong",
    "skill_spread",
    "readiness_spread",
    "difficulty_spread",
    "persuasion_spread",
    "shared_difficulty",
)
# How many plausible gains the power is averaged over.
POPULATIONS = 50
# In probits.
MOST_TILT = 4.0


@dataclass(frozen=True)
class PilotPopulation(Population):
    """A population whose gain is known only from a pilot."""

    gain_error: float = 0.0  # the standard error of `expected_gain`


def shrink_to_default(fitted: Population, variance: float, readers: int, cases: int, patients: int) -> PilotPopulation:
    """A pilot's population with its gain kept, and all else drawn towards the default as far as the pilot is small.

    `variance` is that of the pilot's gain, by its own data.
    """
    weight = patients / (patients + WEIGHT_OF_DEFAULTS)
    defaults = {name: getattr(DEFAULT, name) for name in SHRUNK_FIELDS}
    shrunk = {name: weight * getattr(fitted, name) + (1 - weight) * default for name, default in defaults.items()}
    population = _with_gain(replace(fitted, **shrunk), fitted.expected_gain)

    default_variance = _variance_of_gain(replace(fitted, **defaults), readers, cases)
    gain_error = math.sqrt(weight * variance + (1 - weight) * default_variance)
    return PilotPopulation(**asdict(population), gain_error=gain_error)


def _variance_of_gain(population: Population, readers: int, cases: int) -> float:
    """In a study of this size, from the parts of the variance in one large simulated study."""
    independent_cases = replace(population, cases_per_patient=1)
    grid = simulate_grid(100, 1000, independent_cases, rng=np.random.default_rng(0))
    gains = np.subtract(grid["final"] == grid["truth"], grid["initial"] == grid["truth"], dtype=float)
    of_readers = gains.mean(axis=1).var()
    of_cases = gains.mean(axis=0).var()
    of_decisions = gains.var() - of_readers - of_cases

    # The design effect of clusters of m with the correlation r is 1 + (m − 1) r.
    other_cases = population.cases_per_patient - 1
    of_cases *= 1 + other_cases * population.case_likeness
    of_decisions *= 1 + other_cases * population.reading_likeness
    return float(of_readers / readers + of_cases / cases + of_decisions / (readers * cases))


def plausible_gain(population: Population) -> tuple[float, float]:
    """The posterior mean and standard deviation of the true gain. One that was stated has no deviation."""
    error = population.gain_error if isinstance(population, PilotPopulation) else 0.0
    weight = PRIOR_SPREAD**2 / (PRIOR_SPREAD**2 + error**2)
    return weight * population.expected_gain, math.sqrt(weight) * error


def plausible_populations(population: Population) -> list[Population]:
    """Equally likely populations, one for each quantile of the gain."""
    gain, deviation = plausible_gain(population)
    if not deviation:
        return [population]
    quantiles = ndtri((np.arange(POPULATIONS) + 0.5) / POPULATIONS)
    return [_with_gain(population, gain + deviation * quantile) for quantile in quantiles]


def _with_gain(population: Population, gain: float) -> Population:
    """The population tilted until it has this gain, or as far as it can be."""

    def excess_gain(tilt: float) -> float:
        return _tilt_population(population, tilt).expected_gain - gain

    if excess_gain(-MOST_TILT) >= 0:
        tilt = -MOST_TILT
    elif excess_gain(MOST_TILT) <= 0:
        tilt = MOST_TILT
    else:
        tilt = brentq(excess_gain, -MOST_TILT, MOST_TILT, xtol=1e-7)
    return _tilt_population(population, tilt)


def _tilt_population(population: Population, tilt: float) -> Population:
    """A pilot misjudges the gain by misjudging these three rates, so each moves by `tilt` on the probit scale."""
    return replace(
        population,
        advice_accuracy=_shift_probit(population.advice_accuracy, tilt),
        follow_right=_shift_probit(population.follow_right, tilt),
        follow_wrong=_shift_probit(population.follow_wrong, -tilt),
    )


def _shift_probit(rate: float, shift: float) -> float:
    # A rate of 0 or 1 has an infinite probit, which no shift would move.
    probit = ndtri(np.clip(rate, 0.01, 0.99))
    return float(ndtr(probit + shift))
