"""The difference in mean time between two groups of different readers.

Some readers are far slower than most, and a group without one looks both fast and steady. So readers' mean times are
taken to be log-normal. Each group gets Zou's limits for a log-normal mean, which allow for the doubt about the spread
on which that mean depends. The two groups are joined by the method of variance estimates recovery (MOVER).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, ndtri, stdtrit

from .limits import TAIL, Limits
from .rows import Array

LEAST_TAIL = 1e-12
FEW_DF = 9  # Fewer than ten readers tell too little of their own spread.
FARTHEST = 50.0  # on the log scale
BELOW = -1
ABOVE = 1


@dataclass(frozen=True)
class ReaderTimes:
    """One group's mean time, and how much its readers differ."""

    mean: float
    log_variance: float
    """The variance of the logarithms of the readers' own mean times."""
    df: float

    @classmethod
    def from_reader_means(cls, mean: float, reader_means: Array, df: float) -> Self:
        logs = np.log(reader_means[reader_means > 0])
        if len(logs) < 2:
            return cls(mean, 0.0, df)
        return cls(mean, float(logs.var(ddof=1)), df)

    def pooled_if_few(self, other: "ReaderTimes") -> Self:
        """A small group is taken to vary at least as much as both groups do together."""
        if self.df >= FEW_DF:
            return self
        squares = self.df * self.log_variance + other.df * other.log_variance
        pooled = squares / (self.df + other.df)
        return replace(self, log_variance=max(self.log_variance, pooled))

    def margin(self, side: int, tail: float) -> float:
        """The distance from the mean to its limit `ABOVE` or `BELOW`. The log of the mean is μ + σ² / 2."""
        mu_margin = ndtri(tail) * math.sqrt(self.log_variance / (self.df + 1))
        chi_square = chdtri(self.df, 1 - tail if side == ABOVE else tail)
        sigma_margin = self.log_variance / 2 * (self.df / chi_square - 1)
        log_margin = min(math.hypot(mu_margin, sigma_margin), FARTHEST)
        return abs(self.mean * math.expm1(side * log_margin))


def time_limits(
    difference: float, one: ReaderTimes, other: ReaderTimes, case_variance: float, case_df: float
) -> Limits:
    """The limits of `one` minus `other`. `case_variance` is what the choice of cases adds to the variance."""
    first = one.pooled_if_few(other)
    second = other.pooled_if_few(one)

    def margin(side: int, tail: float) -> float:
        case_margin = stdtrit(case_df, tail) * math.sqrt(case_variance)
        return math.hypot(first.margin(side, tail), second.margin(-side, tail), case_margin)

    towards_zero = BELOW if difference > 0 else ABOVE

    def overshoot(log_tail: float) -> float:
        return margin(towards_zero, math.exp(log_tail)) - abs(difference)

    p_value = 2 * _tail_that_reaches_zero(overshoot)
    return Limits(difference - margin(BELOW, TAIL), difference + margin(ABOVE, TAIL), p_value)


def _tail_that_reaches_zero(overshoot: Callable[[float], float]) -> float:
    """`overshoot` says how far past 0 the limit lies, given the log of the tail."""
    least = math.log(LEAST_TAIL)
    most = math.log(0.5)
    if overshoot(most) >= 0:
        return 0.5
    if overshoot(least) <= 0:
        return LEAST_TAIL
    return math.exp(brentq(overshoot, least, most))
