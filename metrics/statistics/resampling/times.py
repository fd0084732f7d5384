"""The difference in mean time between two groups of different readers.

Some readers are far slower than most, and a group without one looks both fast and steady. So readers' mean times are
taken to be log-normal, and each group's limits are Zou's for a log-normal mean: they allow for the doubt about
the spread, on which the mean depends. The two groups are joined by recovering their variances (MOVER).
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, ndtri, stdtrit

from .limits import TAIL, Limits
from .rows import Array

LEAST_TAIL = 1e-12
FEW_DF = 9  # fewer than ten readers tell too little of their own spread
FARTHEST = 50.0  # on the log scale


@dataclass(frozen=True)
class ReaderTimes:
    """One group's mean time, the variance of the logarithms of its readers' own, and its degrees of freedom."""

    mean: float
    log_variance: float
    df: float

    @classmethod
    def of(cls, mean: float, readers_means: Array, df: float) -> "ReaderTimes":
        logs = np.log(readers_means[readers_means > 0])
        return cls(mean, float(logs.var(ddof=1)) if len(logs) > 1 else 0.0, df)

    def beside(self, other: "ReaderTimes") -> "ReaderTimes":
        """A small group is taken to vary at least as much as both groups do together."""
        if self.df >= FEW_DF:
            return self
        pooled = (self.df * self.log_variance + other.df * other.log_variance) / (self.df + other.df)
        return replace(self, log_variance=max(self.log_variance, pooled))

    def distance(self, side: int, tail: float) -> float:
        """From the mean to its limit above (side 1) or below (side -1). The log of the mean is μ + σ² / 2."""
        of_centre = ndtri(tail) * math.sqrt(self.log_variance / (self.df + 1))
        chi_square = chdtri(self.df, 1 - tail if side > 0 else tail)
        of_spread = self.log_variance / 2 * (self.df / chi_square - 1)
        return abs(self.mean * math.expm1(side * min(math.hypot(of_centre, of_spread), FARTHEST)))


def time_limits(
    difference: float, one: ReaderTimes, other: ReaderTimes, case_variance: float, case_df: float
) -> Limits:
    """`case_variance` is what the choice of cases adds to the variance between readers."""
    one, other = one.beside(other), other.beside(one)

    def distance(side: int, tail: float) -> float:
        of_cases = stdtrit(case_df, tail) * math.sqrt(case_variance)
        return math.hypot(one.distance(side, tail), other.distance(-side, tail), of_cases)

    def excess(log_tail: float) -> float:
        return distance(-1 if difference > 0 else 1, math.exp(log_tail)) - abs(difference)

    least, most = math.log(LEAST_TAIL), math.log(0.5)
    if excess(most) >= 0:
        tail = 0.5
    elif excess(least) <= 0:
        tail = LEAST_TAIL
    else:
        tail = math.exp(brentq(excess, least, most))
    return Limits(difference - distance(-1, TAIL), difference + distance(1, TAIL), 2 * tail)
