"""Results with 95% intervals from Student's t."""

import math
from dataclasses import replace

import numpy as np

from metrics.results import Result
from metrics.sizes import FEW_READERS
from metrics.statistics import Codes, Floats

from .resampling.limits import student_limits
from .resampling.rows import Rows, Statistic
from .resampling.sample import RESAMPLED, SCHEME_CAVEATS, Sample
from .resampling.spread import NO_VARIANCE, Spread, jackknife_spread

TOO_FEW = "no interval: so few decisions rule out no value"
Bounds = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)


def t_result(
    metric: str, estimate: float, variance: float, df: float, n: int, method: str, bounds: Bounds = UNBOUNDED
) -> Result:
    """With a two-sided p-value against 0."""
    if not (variance > NO_VARIANCE and df > 0):
        return Result(metric, estimate, n=n, method=method, note="no interval: too little varies")
    return clip_interval(Result(metric, estimate, *student_limits(estimate, variance, df), n, method), bounds)


def clip_interval(result: Result, bounds: Bounds) -> Result:
    """Keep an interval to the values that the quantity can take. One that holds them all says nothing."""
    if result.low is None or result.high is None:
        return result
    if result.low <= bounds[0] and result.high >= bounds[1]:
        return replace(result, low=None, high=None, p_value=None, note=TOO_FEW)
    return replace(result, low=max(result.low, bounds[0]), high=min(result.high, bounds[1]))


def ratio_of_sums(
    metric: str, above: Floats, below: Floats, reader: Codes, unit: Codes | None
) -> tuple[Result, Spread]:
    """Σ above / Σ below with the influence analysis's variance over readers and cases, and that variance."""
    values = np.column_stack([above, below, np.ones(len(reader))])
    rows = Rows(values, reader, np.arange(len(reader)) if unit is None else unit)
    ratio = Statistic(lambda sums: sums[:1] / sums[1], sizes=lambda sums: sums[2:])
    sample = Sample(rows, ratio, "readers" if unit is None else "both")
    found, method = jackknife_spread(sample), f"jackknife t over {RESAMPLED[sample.scheme]}"
    result = t_result(metric, sample.estimate[0], found.variance[0], found.df[0], len(reader), method)
    return result.with_caveats(SCHEME_CAVEATS[sample.scheme]), found


def clustered_mean(
    metric: str, values: Floats, reader: Codes, unit: Codes | None, bounds: Bounds = UNBOUNDED, *, test: bool = False
) -> Result:
    if not len(values):
        return Result(metric, n=0, note="undefined: no such decisions")
    result = clip_interval(ratio_of_sums(metric, values, np.ones(len(values)), reader, unit)[0], bounds)
    return result if test else replace(result, p_value=None)


def independent_mean(metric: str, values: Floats, bounds: Bounds = UNBOUNDED, *, test: bool = False) -> Result:
    """For one value a reader."""
    n = len(values)
    if not n:
        return Result(metric, n=0, note="undefined: no answers")
    if n < FEW_READERS:
        return Result(metric, values.mean(), n=n, note="no interval: fewer than five readers")
    result = t_result(metric, values.mean(), values.var(ddof=1) / n, n - 1, n, "t over readers", bounds)
    return result if test else replace(result, p_value=None)
