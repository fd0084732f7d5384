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

# For rows of three columns: the numerator, the denominator, and 1 to count the decisions.
RATIO_OF_SUMS = Statistic(lambda sums: sums[:1] / sums[1], sizes=lambda sums: sums[2:])


def t_result(
    metric: str, estimate: float, variance: float, df: float, n: int, method: str, bounds: Bounds = UNBOUNDED
) -> Result:
    """An estimate with its t interval, and a two-sided p-value against 0."""
    if not (variance > NO_VARIANCE and df > 0):
        return Result(metric, estimate, n=n, method=method, note="no interval: too little varies")
    low, high, p_value = student_limits(estimate, variance, df)
    return clip_interval(Result(metric, estimate, low, high, p_value, n, method), bounds)


def clip_interval(result: Result, bounds: Bounds) -> Result:
    """Keep an interval to the values that the quantity can take. One that holds them all is dropped."""
    if result.low is None or result.high is None:
        return result
    lowest, highest = bounds
    if result.low <= lowest and result.high >= highest:
        return replace(result, low=None, high=None, p_value=None, note=TOO_FEW)
    return replace(result, low=max(result.low, lowest), high=min(result.high, highest))


def ratio_of_sums(
    metric: str, numerators: Floats, denominators: Floats, reader: Codes, unit: Codes | None
) -> tuple[Result, Spread]:
    """Σ numerators / Σ denominators, with the jackknife variance over readers and cases, and that variance.

    `unit` is each row's case or patient. Without it, only readers are taken as a sample.
    """
    n = len(reader)
    values = np.column_stack([numerators, denominators, np.ones(n)])
    if unit is None:
        sample = Sample(Rows(values, reader, np.arange(n)), RATIO_OF_SUMS, "readers")
    else:
        sample = Sample(Rows(values, reader, unit), RATIO_OF_SUMS, "both")
    spread = jackknife_spread(sample)
    method = f"jackknife t over {RESAMPLED[sample.scheme]}"
    result = t_result(metric, sample.estimate[0], spread.variance[0], spread.df[0], n, method)
    return result.with_caveats(SCHEME_CAVEATS[sample.scheme]), spread


def clustered_mean(
    metric: str, values: Floats, reader: Codes, unit: Codes | None, bounds: Bounds = UNBOUNDED, *, test: bool = False
) -> Result:
    """The mean of one value for each decision, with an interval over readers and cases. `test` adds a p-value."""
    if len(values) == 0:
        return Result.undefined(metric, "no such decisions", n=0)
    result, _ = ratio_of_sums(metric, values, np.ones(len(values)), reader, unit)
    result = clip_interval(result, bounds)
    if test:
        return result
    return replace(result, p_value=None)


def independent_mean(metric: str, values: Floats, bounds: Bounds = UNBOUNDED, *, test: bool = False) -> Result:
    """The mean of one value for each reader, with an interval over readers. `test` adds a p-value."""
    n = len(values)
    if n == 0:
        return Result.undefined(metric, "no answers", n=0)
    if n < FEW_READERS:
        return Result(metric, values.mean(), n=n, note="no interval: fewer than five readers")
    variance = values.var(ddof=1) / n
    result = t_result(metric, values.mean(), variance, n - 1, n, "t over readers", bounds)
    if test:
        return result
    return replace(result, p_value=None)
