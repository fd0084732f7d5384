"""A population's rates and spreads from a pilot's decisions, by the method of moments."""

import math
from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from metrics.planning.assumptions import aided_accuracy_at, assume
from metrics.simulation import Population
from metrics.statistics import Codes, Mask, sum_by_group

# Gauss–Hermite quadrature, for means over a standard normal.
NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(64)
# Readers and cases together explain at most this share of a probit's variance.
MOST_EXPLAINED = 0.95
MOST_SECOND_THOUGHTS = 0.5


def fit_population(initial: Mask, advice: Mask, final: Mask, reader: Codes, case: Codes) -> Population:
    """Each mask tells which rows were right."""
    changed = initial != final
    disagreed = initial != advice
    skill, difficulty = _probit_spreads(initial, np.ones_like(initial), reader, case)
    readiness, persuasion = _probit_spreads(changed[disagreed], advice[disagreed], reader[disagreed], case[disagreed])

    # A change against advice that agreed is a second thought.
    second_thoughts = 0.0
    if not disagreed.all():
        second_thoughts = min(float(changed[~disagreed].mean()), MOST_SECOND_THOUGHTS)

    population = Population(
        accuracy=float(initial.mean()),
        advice_accuracy=float(advice.mean()),
        follow_right=_share_following(changed[disagreed & advice], second_thoughts),
        follow_wrong=_share_following(changed[disagreed & ~advice], second_thoughts),
        skill_spread=skill,
        readiness_spread=readiness,
        difficulty_spread=difficulty,
        persuasion_spread=persuasion,
        shared_difficulty=_shared_difficulty(initial, advice, skill, difficulty),
        second_thoughts=second_thoughts,
    )
    # The model is simpler than any pilot. The gain matters most to power, so it is matched exactly.
    lowest = aided_accuracy_at(population, follow_right=0)
    highest = aided_accuracy_at(population, follow_right=1)
    return assume(population, aided_accuracy=float(np.clip(final.mean(), lowest, highest)))


def _share_following(changed: Mask, second_thoughts: float) -> float:
    """Of these disagreements, the share that the advice changed. Second thoughts would have changed some anyway."""
    return float(max(changed.mean() - second_thoughts, 0) / (1 - second_thoughts))


def _shared_difficulty(initial: Mask, advice: Mask, skill_spread: float, difficulty_spread: float) -> float:
    """The correlation under which reader and AI would both be right as often as they were."""
    loading_on_case = difficulty_spread / math.hypot(1, skill_spread, difficulty_spread)
    accuracy = initial.mean()
    advice_accuracy = advice.mean()

    def both_right(shared: float) -> float:
        return _chance_of_both(accuracy, advice_accuracy, shared * loading_on_case)

    return _solve_for_correlation(both_right, (initial & advice).mean())


def _probit_spreads(outcome: Mask, kind: Mask, reader: Codes, case: Codes) -> tuple[float, float]:
    """The standard deviations of readers and of cases. Rows where `kind` holds have one rate, and the rest another."""
    by_readers = _latent_correlation(outcome, kind, reader)
    by_cases = _latent_correlation(outcome, kind, case)
    explained = by_readers + by_cases
    scale = 1.0
    if explained > MOST_EXPLAINED:
        scale = MOST_EXPLAINED / explained
    unexplained = 1 - scale * explained
    return math.sqrt(scale * by_readers / unexplained), math.sqrt(scale * by_cases / unexplained)


def _latent_correlation(outcome: Mask, kind: Mask, group: Codes) -> float:
    """The correlation of probits under which two rows of one group would be as alike as they are."""
    rates = []
    group_sizes = []
    residuals = np.zeros(len(outcome))
    for rows in (kind, ~kind):
        # Rows whose outcome never varies say nothing about likeness.
        if rows.any() and 0 < outcome[rows].mean() < 1:
            rate = outcome[rows].mean()
            rates.append(rate)
            group_sizes.append(sum_by_group(group, rows))
            residuals += (outcome - rate) * rows
    observed_products = (sum_by_group(group, residuals) ** 2).sum() - residuals @ residuals

    def expected_products(correlation: float) -> float:
        """The sum of the residuals' products, over all pairs of rows within a group."""
        total = 0.0
        for first, first_rate in enumerate(rates):
            for second, second_rate in enumerate(rates):
                pairs = group_sizes[first] @ group_sizes[second]
                if first == second:
                    # No row is paired with itself.
                    pairs -= group_sizes[first].sum()
                covariance = _chance_of_both(first_rate, second_rate, correlation) - first_rate * second_rate
                total += pairs * covariance
        return total

    return _solve_for_correlation(expected_products, observed_products)


def _chance_of_both(one_rate: float, other_rate: float, correlation: float) -> float:
    """The chance of two events whose probits have this correlation. Given what they share, they are independent."""
    probits = ndtri([[one_rate], [other_rate]])
    given_shared_part = ndtr((probits + math.sqrt(correlation) * NODES) / math.sqrt(1 - correlation))
    return float(given_shared_part.prod(axis=0) @ WEIGHTS / WEIGHTS.sum())


def _solve_for_correlation(rising: Callable[[float], float], target: float) -> float:
    """The correlation at which a rising function meets its target, or the nearer end of the range."""
    if target <= rising(0) + 1e-12:
        return 0.0
    if target >= rising(MOST_EXPLAINED):
        return MOST_EXPLAINED
    return float(brentq(lambda correlation: rising(correlation) - target, 0, MOST_EXPLAINED))
