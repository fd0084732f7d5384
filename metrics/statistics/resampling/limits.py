"""Ways to turn an estimate and its spread into a 95% interval, and into the p-value that inverts it."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit

from .rows import Array

TAIL = 0.025
Z = float(ndtri(1 - TAIL))
TIE_DIGITS = 5  # resamples are summed in single precision


class Limits(NamedTuple):
    low: float
    high: float
    p_value: float = math.nan


def _quantile(df: float) -> float:
    return float(stdtrit(df, 1 - TAIL))


def _two_sided(t: float, df: float) -> float:
    return float(2 * stdtr(df, -abs(t)))


def student_limits(estimate: float, variance: float, df: float, null: float = 0) -> Limits:
    error = math.sqrt(variance)
    margin = _quantile(df) * error
    return Limits(estimate - margin, estimate + margin, _two_sided((estimate - null) / error, df))


def skew_corrected_limits(estimate: float, variance: float, df: float, skew: float, null: float = 0) -> Limits:
    """Student's interval, lengthened on the side of the longer tail. `skew` is the third cumulant over the variance.

    Where a few units pull the figure down, a sample that has too few of them is too high and too sure at once. So
    the variance is taken at the limit, as in a score interval, with Gart and Nam's correction for skewness.
    """
    t, down, up = _quantile(df), max(-skew, 0), max(skew, 0)
    low, high = estimate - distance_to_limit(variance, t, down), estimate + distance_to_limit(variance, t, up)
    # The normal quantile at which the score limit is the null value.
    distance, slope = abs(estimate - null), down if estimate > null else up
    roots = math.sqrt(variance + slope * distance) + math.sqrt(variance + slope * distance / 3 + slope**2 / 9)
    z = 2 * max(distance - slope / 6, 0) / roots
    p_value = max(float(2 * ndtr(-z)), student_limits(estimate, variance, df, null).p_value)
    return Limits(float(low), float(high), p_value)


def distance_to_limit(variance: Any, t: Any, slope: Any) -> Any:
    """The distance d to a limit towards which the variance grows by `slope` · d, and at least Student's t·√variance.

    It solves d = z·√(variance + slope·d) − slope·(z² − 1) / 6.
    """
    score_limit = slope * (2 * Z**2 + 1) / 6 + Z * np.sqrt(variance + slope**2 * (Z**2 + 2) / 12)
    return np.maximum(score_limit, t * np.sqrt(variance))


def score(share: float, variance: float, df: float, count: float) -> Limits:
    """Wilson's interval for as many independent decisions as would give this variance, and at most `count`."""
    size = min(share * (1 - share) / variance, count)
    pull = _quantile(df) ** 2 / size
    middle = (share + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Limits(middle - margin, middle + margin)


def wider_limits(one: Limits, other: Limits) -> Limits:
    return Limits(min(one.low, other.low), max(one.high, other.high), max(one.p_value, other.p_value))


def unseen_share(units: int) -> float:
    """The largest share of a population that `units` independent draws could all miss (Clopper and Pearson)."""
    return float(1 - TAIL ** (1 / max(units, 1)))


def bca(
    estimate: float, resampled: Array, acceleration: float, variance: float | None, df: float, null: float = 0
) -> Limits | None:
    """Efron's BCa interval, or None where the resamples do not vary. Ties count one half.

    Resampling readers and cases counts the noise of single decisions three times. Given the right `variance`,
    t(df)·√(variance / the resamples' variance) takes the place of the normal quantile.
    """
    values = np.sort(resampled[~np.isnan(resampled)]).astype(float).round(TIE_DIGITS)
    finite = values[np.isfinite(values)]
    if not len(finite) or finite[0] == finite[-1]:
        return None
    stretch, df = (1.0, math.inf) if variance is None else (math.sqrt(variance / finite.var()), df)
    edges = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1], [True]]))
    distinct, below = values[edges[:-1]].clip(-1e300, 1e300), (edges[:-1] + edges[1:]) / (2 * len(values))
    bias = ndtri(np.interp(round(estimate, TIE_DIGITS), distinct, below))

    shifted = bias + np.array([-1, 1]) * stretch * _quantile(df)
    ends = np.interp(ndtr(bias + shifted / np.maximum(1 - acceleration * shifted, 1e-9)), below, distinct)
    low, high = np.where(np.abs(ends) > np.abs(finite).max(), np.copysign(np.inf, ends), ends)

    away = ndtri(np.interp(null, distinct, below)) - bias
    t: float = abs(away / max(1 + acceleration * away, 1e-9) - bias) / stretch
    if not distinct[0] <= null <= distinct[-1]:
        # Beyond every resample the count says no more, so go on from the nearer limit as a t statistic would.
        limit = low if null < estimate else high
        t = max(t, _quantile(df) * abs(null - estimate) / max(abs(limit - estimate), 1e-9))
    return Limits(min(low, estimate), max(high, estimate), _two_sided(t, df))
