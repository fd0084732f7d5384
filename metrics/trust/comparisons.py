"""Tests on one value a reader: normality, differences between arms, change, and correlation."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from metrics.results import Result
from metrics.statistics import Floats, arms
from metrics.statistics.intervals import Bounds, independent_mean
from metrics.statistics.resampling.limits import Z

# Royston's p-value holds up to this many values.
MOST_FOR_SHAPIRO = 5000


def summary(name: str, values: Floats, bounds: Bounds, *, test: bool = False) -> Iterator[Result]:
    values = values[~np.isnan(values)]
    yield independent_mean(f"{name}_mean", values, bounds, test=test)
    if len(values) > 1:
        yield Result(f"{name}_sd", values.std(ddof=1), n=len(values), method="over readers")
        yield Result(f"{name}_median", np.median(values), n=len(values), method="over readers")


def normality(name: str, values: Floats) -> Result:
    metric, values = f"{name}_shapiro_w", values[~np.isnan(values)]
    if len(values) < 3 or np.ptp(values) < 1e-9:
        return Result(metric, n=len(values), note="undefined: needs three scores that are not all the same")
    with warnings.catch_warnings(action="ignore"):
        w, p_value = stats.shapiro(values)
    if len(values) > MOST_FOR_SHAPIRO:
        return Result(metric, w, n=len(values), method="Shapiro–Wilk", note="no p-value above 5,000 readers")
    return Result(metric, w, p_value=p_value, n=len(values), method="Shapiro–Wilk")


def across_arms(name: str, values: Floats, arm: NDArray[Any]) -> Iterator[Result]:
    known = ~np.isnan(values) & (arm != "")
    # Means of whole numbers that are equal on paper must tie in the ranks.
    values, arm, n = values[known].round(10), arm[known], int(known.sum())
    levels, kruskal, anova = arms.ordered(arm), f"{name}_kruskal_h", f"{name}_anova_f"
    reason = "there is one arm" if len(levels) < 2 else "every score is the same" if not np.ptp(values) else ""
    reason = reason or f"more than {arms.MOST_ARMS} arms" * (len(levels) > arms.MOST_ARMS)
    if reason:
        yield from (Result(metric, n=n, note=f"undefined: {reason}") for metric in (kruskal, anova))
        return
    groups, df = [values[arm == level] for level in levels], len(levels) - 1
    h, p_value = map(float, stats.kruskal(*groups))
    note = "an arm has under five readers, so the p-value is rough" * (min(map(len, groups)) < 5)
    yield Result(kruskal, h, p_value=p_value, n=n, method=f"Kruskal–Wallis across arms, {df} df", note=note)
    if any(np.ptp(group) for group in groups):
        f, p_value = map(float, stats.f_oneway(*groups))
        yield Result(anova, f, p_value=p_value, n=n, method=f"one-way ANOVA across arms, {df} and {n - df - 1} df")
    else:
        yield Result(anova, n=n, note="undefined: no score varies within an arm")


def correlation(metric: str, first: Floats, second: Floats) -> Result:
    """Spearman's ρ, with Bonett and Wright's interval on Fisher's scale and the p-value that inverts it."""
    both = ~np.isnan(first + second)
    first, second, n = first[both].round(10), second[both].round(10), int(both.sum())
    if n < 5 or not np.ptp(first) or not np.ptp(second):
        return Result(metric, n=n, note="undefined: needs five readers who differ in both")
    rho, method = float(stats.spearmanr(first, second).statistic), "Spearman, over readers"
    if abs(rho) > 1 - 1e-12:
        return Result(metric, round(rho), n=n, method=method, note="no interval: the ranks agree exactly")
    z, error = np.arctanh(rho), np.sqrt((1 + rho**2 / 2) / (n - 3))
    return Result(
        metric, rho, np.tanh(z - Z * error), np.tanh(z + Z * error), 2 * stats.norm.sf(abs(z) / error), n, method
    )
