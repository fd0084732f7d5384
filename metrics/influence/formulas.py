"""The metrics' longer formulas, on the totals of `tallies`. Each gives NaN where its figure is undefined."""

from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from metrics.influence.metric import Bounds
from metrics.influence.tallies import Totals

ZERO = 1e-12  # what rounding leaves of a zero


def odds(count: Any, n: Any) -> Any:
    """With one half added to each side, so that a count of 0 or `n` has finite odds."""
    return (count + 0.5) / (n - count + 0.5)


def initial_accuracy(totals: Totals) -> Any:
    """The mean of the readers' own accuracies."""
    return totals.accuracies / totals.readers


def accuracy_gain(totals: Totals) -> Any:
    """The mean of the readers' own gains. Gains that cancel give exactly 0."""
    mean = totals.gains / totals.readers
    return np.where(np.abs(mean) < ZERO, 0.0, mean)


def final_accuracy(totals: Totals) -> Any:
    return (initial_accuracy(totals) + accuracy_gain(totals)).clip(0, 1)


def decisions_per_error(totals: Totals, gain: Any) -> Any:
    return 1 / np.where(gain > 0, gain, np.nan)


def decision_impact(totals: Totals, gain: Any) -> Any:
    """The odds of an error before the advice over those after it, if accuracy rose by `gain`."""
    error_before = 1 - initial_accuracy(totals)
    error_after = np.clip(error_before - gain, 0, 1)
    return odds(totals.n * error_before, totals.n) / odds(totals.n * error_after, totals.n)


def accuracy_sd(totals: Totals) -> Any:
    """The standard deviation of the readers' initial accuracy."""
    squares = totals.squared_accuracies - totals.accuracies**2 / totals.readers
    variance = squares / (totals.readers - 1)
    defined = (totals.readers > 1) & (variance > ZERO)
    return np.sqrt(np.where(defined, variance, np.nan))


def team_effect(totals: Totals) -> Any:
    return accuracy_gain(totals) / accuracy_sd(totals)


def number_needed(totals: Totals, effect: Any) -> Any:
    """Furukawa and Leucht's number needed to treat, 1 / (Φ(effect + Φ⁻¹(accuracy)) − accuracy), rounded up."""
    accuracy = initial_accuracy(totals)
    benefit = ndtr(effect + ndtri(accuracy)) - accuracy
    benefit = np.where(effect > 0, benefit, np.nan)
    return np.ceil(decisions_per_error(totals, benefit) - 1e-9)


def appropriate_reliance(totals: Totals) -> Any:
    return totals.appropriate_halves / (2 * totals.n)


def appropriate_influence(totals: Totals, reliance: Any) -> Any:
    """How far an appropriate `reliance` is above chance, as a share of what was possible."""
    right = initial_accuracy(totals)
    wrong = 1 - right
    ai_right = totals.advice / totals.n
    ai_wrong = 1 - ai_right
    chance = (
        wrong * ai_right * right  # 011
        + right * ai_right * right / 2  # 111, with confidence up
        + wrong * ai_wrong * wrong / 2  # 000, with confidence down
        + right * ai_wrong * right  # 101
        + wrong * ai_wrong * right  # 001
    )
    possible = np.where(chance < 1 - ZERO, 1 - chance, np.nan)
    return 1 - (1 - reliance) / possible


def bias_ratio(biased: Any, unbiased: Any, n: Any) -> Any:
    """The odds of a decision that shows a bias over the odds of one that withstands it."""
    return np.where(biased + unbiased > 0, odds(biased, n) / odds(unbiased, n), np.nan)


def wrong_advice_rejected(totals: Totals) -> Any:
    accepted = totals.agreed - totals.agreed_with_right
    return 1 - accepted / (totals.n - totals.advice)


def right_advice_rejected(totals: Totals) -> Any:
    return 1 - totals.agreed_with_right / totals.advice


def failure_detection(totals: Totals) -> Any:
    return wrong_advice_rejected(totals) / right_advice_rejected(totals)


def perfect_reliance(totals: Totals) -> Any:
    """1 if right advice put every wrong answer right, and wrong advice cost no right answer. Otherwise 0."""
    could_gain = totals.p011 + totals.p010 > 0
    could_lose = totals.p101 + totals.p100 > 0
    perfect = (totals.p010 == 0) & (totals.p100 == 0)
    return np.where(could_gain & could_lose, perfect, np.nan)


# Where resamples cannot vary, an interval is "exact": its limits are what the figure would be if an unseen share of
# the population lay at one extreme or the other.


def exact_limits(value: float, unseen: float, lowest: float = 0, highest: float = 1) -> Bounds:
    low = value - unseen * (value - lowest)
    high = value + unseen * (highest - value)
    return low, high


def exact_impact_limits(totals: Totals, unseen: float) -> Bounds:
    low, high = exact_limits(accuracy_gain(totals), unseen, -1, 1)
    return decision_impact(totals, low), decision_impact(totals, high)


def exact_team_effect_limits(totals: Totals, unseen: float) -> Bounds:
    low, high = exact_limits(accuracy_gain(totals), unseen, -1, 1)
    return low / accuracy_sd(totals), high / accuracy_sd(totals)


def exact_influence_limits(totals: Totals, unseen: float) -> Bounds:
    low, high = exact_limits(appropriate_reliance(totals), unseen)
    return appropriate_influence(totals, low), appropriate_influence(totals, high)


def exact_bias_limits(biased: Any, unbiased: Any, unseen: float) -> Bounds:
    share = biased / (biased + unbiased)
    # As NumPy's floats, so that a share of 1 gives infinite odds and not an error.
    low, high = np.array(exact_limits(share, unseen))
    return low / (1 - low), high / (1 - high)


def exact_detection_limits(totals: Totals, unseen: float) -> Bounds:
    low, high = exact_limits(wrong_advice_rejected(totals), unseen)
    return low / right_advice_rejected(totals), high / right_advice_rejected(totals)
