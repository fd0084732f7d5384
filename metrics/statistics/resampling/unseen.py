"""What a sample may have missed. No variance that is computed from the sample can tell that.

An AI that is wrong in one case of twenty shows no error in an eighth of all samples of forty. Such a sample varies
little, and its interval is narrow and too high. So an interval also reaches as far as the figure would move if a
share of the population, too small to have been noticed, were unlike the sample.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtri

from .limits import TAIL, Limits
from .rows import Array

# The weight of the worst case beside those that were seen: half an observation, as in Jeffreys's prior.
PRIOR_CASES = 0.5
LEAST_LOG_LEVEL = -700  # near the smallest number that a float holds


@dataclass(frozen=True)
class Unseen:
    """A kind of unit of which a sample of `units` had none, and how far `below` or `above` the estimate it may lie."""

    units: int
    below: float
    above: float


def missed_share(units: Any, level: float = 2 * TAIL) -> Any:
    """The share that so many draws could all miss: the mid-p limit for a count of 0, about 3 / units."""
    return 1 - level ** (1 / units)


def likely_loss(losses: Any, squared_losses: Any, most: Any) -> Any:
    """What a case loses if it loses anything, from sums over the cases: their mean loss, weighted by its size.

    Half a case that loses the `most` counts as well, and is all that there is to go by where no case lost anything.
    """
    return (squared_losses + PRIOR_CASES * most**2) / np.maximum(losses + PRIOR_CASES * most, 1e-12)


def unseen_cases(units: int, difference: float, changes: Array, rates: tuple[float, float]) -> Unseen:
    """For a `difference` in a share of right answers, given its value in each case and the two shares themselves.

    At worst, a case takes away every right answer of the one side.
    """
    first, second = rates
    losses, gains = np.maximum(-changes, 0), np.maximum(changes, 0)
    loss = likely_loss(losses.sum(), losses @ losses, second)
    gain = likely_loss(gains.sum(), gains @ gains, first)
    return Unseen(units, float(loss + difference), float(gain - difference))


def unseen_readers(readers: int, decisions: float, advice: float, final: float, both: float) -> Unseen:
    """Readers who are like the others but take all wrong advice, or all right advice.

    The counts are of the `decisions` in which the `advice` was right, the `final` answer was, and `both` were.
    """
    return Unseen(readers, below=(final - both) / decisions, above=(advice - both) / decisions)


def unseen_limits(estimate: float, kinds: Iterable[Unseen], null: float = 0, noise: float = 0) -> Limits:
    """The farthest that any kind moves the estimate, and the p-value that inverts those limits.

    `noise` is a variance that no choice of cases would change. It adds to each distance as one variance to another.
    """
    low, high, p_value = estimate, estimate, 0.0
    for kind in kinds:
        low = min(low, estimate - _moved(kind.units, kind.below, noise, 2 * TAIL))
        high = max(high, estimate + _moved(kind.units, kind.above, noise, 2 * TAIL))
        towards_null = kind.below if estimate > null else kind.above
        p_value = max(p_value, _level(kind.units, towards_null, noise, abs(estimate - null)))
    return Limits(low, high, p_value)


def _moved(units: int, distance: float, noise: float, level: float) -> float:
    return math.hypot(missed_share(units, level) * max(distance, 0), ndtri(level / 2) * math.sqrt(noise))


def _level(units: int, distance: float, noise: float, moved: float) -> float:
    """The inverse of `_moved`."""
    if not noise:
        return (1 - moved / distance) ** units if distance > moved else 0.0
    from scipy.optimize import brentq

    def excess(log_level: float) -> float:
        return _moved(units, distance, noise, math.exp(log_level)) - moved

    return math.exp(brentq(excess, LEAST_LOG_LEVEL, 0)) if excess(LEAST_LOG_LEVEL) > 0 else 0.0
