"""From groups of decisions to each metric's estimate and interval."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from metrics.caveats import NO_UPPER_LIMIT
from metrics.influence import rightness, tallies
from metrics.influence.formulas import stretched
from metrics.influence.metric import Metric
from metrics.results import Result
from metrics.statistics.resampling import limits
from metrics.statistics.resampling.bootstrap import bootstrap
from metrics.statistics.resampling.limits import Limits
from metrics.statistics.resampling.ordering import in_order
from metrics.statistics.resampling.rows import Array, Rows, Statistic
from metrics.statistics.resampling.sample import RESAMPLED, SCHEME_CAVEATS, Sample, Scheme
from metrics.statistics.resampling.spread import NO_VARIANCE, Spread, effective_df, jackknife_spread

EXACT = "exact"
SKEWED = "skew-corrected jackknife t"


@dataclass(frozen=True)
class Method:
    """Which metrics to estimate, and how. Without resamples, the intervals come from the jackknives alone."""

    metrics: Sequence[Metric]
    scheme: Scheme = "both"
    resamples: int = 0
    seed: int = 0
    totals: Callable[..., Any] = tallies.Totals
    own: int = tallies.READER_COLUMNS
    traits: Callable[[Array], Sequence[Array]] = tallies.reader_terms

    @cached_property
    def direct(self) -> list[Metric]:
        """The metrics that have an interval of their own, and can be compared."""
        return [metric for metric in self.metrics if metric.interval != "none" and not metric.follows]

    def evaluate(self, sums: Array) -> Array:
        totals = self.totals(*sums)
        return np.array([metric.working(metric.value(totals)) for metric in self.direct])

    def sizes(self, sums: Array) -> Array:
        """Each unit's decisions. Of those on other cases, a reader's sensitivity or specificity learns nothing."""
        totals = self.totals(*sums)
        return np.array([metric.base(totals) if metric.interval == "wider" else totals.n for metric in self.direct])


def estimate_groups(groups: Sequence[Rows], method: Method) -> list["Estimates"]:
    """Estimate each group under the same resamples, so that any two can be compared. No group may be empty."""
    statistic = Statistic(method.evaluate, method.own, method.traits, method.sizes)
    if not method.resamples:
        return [Estimates(Sample(rows, statistic, method.scheme), method, None) for rows in groups]
    samples = [Sample(rows, statistic, method.scheme) for rows in in_order(groups)]
    resampled = bootstrap(samples, method.resamples, method.seed)
    return [Estimates(sample, method, values) for sample, values in zip(samples, resampled, strict=True)]


@dataclass(frozen=True, eq=False)
class Estimates:
    """One group's results, and what a comparison needs of it."""

    sample: Sample
    method: Method
    resampled: Array | None

    @property
    def readers(self) -> int:
        return len(self.sample.readers)

    def shares_readers_with(self, other: "Estimates") -> bool:
        return len(np.intersect1d(self.sample.readers, other.sample.readers)) > 0

    def df_of_readers(self, row: int) -> float:
        return float(effective_df(self.sample.by_reader.sizes[row]))

    @cached_property
    def totals(self) -> Any:
        return self.method.totals(*self.sample.totals)

    @cached_property
    def reader_totals(self) -> Any:
        return self.method.totals(*self.sample.reader_totals.T)

    @cached_property
    def case_totals(self) -> Any:
        return self.method.totals(*self.sample.case_totals.T)

    @cached_property
    def spread(self) -> Spread:
        return jackknife_spread(self.sample)

    @cached_property
    def results(self) -> dict[str, Result]:
        place = {metric.id: row for row, metric in enumerate(self.method.direct)}
        found: dict[str, Result] = {}
        with np.errstate(all="ignore"):
            for metric in self.method.metrics:
                value, n = float(metric.value(self.totals)), round(metric.base(self.totals))
                if not math.isfinite(value):
                    found[metric.id] = Result(metric.id, n=n, note=f"undefined: {metric.undefined}")
                elif metric.follows:
                    found[metric.id] = self._following(metric, value, found[metric.follows[0]])
                elif metric.interval == "none":
                    found[metric.id] = Result(metric.id, value, n=n)
                else:
                    ends, how = self._limits(metric, place[metric.id], value)
                    found[metric.id] = self._result(metric, value, n, ends, how)
        return found

    def _result(self, metric: Metric, value: float, n: int, ends: Limits, how: str) -> Result:
        low, high = max(min(ends.low, value), metric.bounds[0]), min(max(ends.high, value), metric.bounds[1])
        p_value = None if metric.neutral is None else ends.p_value
        result = Result(metric.id, value, finite(low), finite(high), p_value, n, how)
        return result.with_caveats(SCHEME_CAVEATS[self.sample.scheme], None if math.isfinite(high) else NO_UPPER_LIMIT)

    def _following(self, metric: Metric, value: float, source: Result) -> Result:
        assert metric.follows
        low, high = (
            math.nan if end is None else float(metric.follows[1](self.totals, end)) for end in (source.high, source.low)
        )
        ends = Limits(low if math.isfinite(low) else 1, high if math.isfinite(high) else math.inf)
        return self._result(metric, value, source.n or 0, ends, f"from {source.metric}: {source.method}")

    def _limits(self, metric: Metric, row: int, value: float) -> tuple[Limits, str]:
        """The interval on the metric's own scale, and the name of its method."""
        scheme, found = self.sample.scheme, self.spread
        readers, cases = (np.count_nonzero(metric.base(totals)) for totals in (self.reader_totals, self.case_totals))
        # How many independent looks the metric has had.
        looks = {"readers": readers, "both": cases if metric.of_cases else min(readers, cases)}.get(scheme, cases)
        if found.variance[row] < NO_VARIANCE or looks == 1 or metric.one_sided(self.totals):
            unseen = limits.unseen_share(int(looks))
            ends = metric.unseen(self.totals, unseen) if metric.unseen else stretched(value, unseen, *metric.bounds)
            return Limits(*map(float, ends)), EXACT

        estimate, variance, df = self.sample.estimate[row], found.variance[row], found.df[row]
        if metric.id in rightness.GAINS and scheme != "decisions":
            seen = limits.skew_corrected_limits(estimate, variance, df, found.skew[row])
            low, high, p_value = limits.wider_limits(seen, rightness.unseen_in_gain(metric, self))
            return Limits(metric.plain(low), metric.plain(high), p_value), f"{SKEWED} over {RESAMPLED[scheme]}"

        null = 0.0 if metric.neutral is None else metric.working(metric.neutral)
        if metric.kind == "proportion":
            jackknife = limits.score(value, variance, df, metric.base(self.totals)), "jackknife score"
        else:
            jackknife = limits.student_limits(estimate, variance, df, null), "jackknife t"
        resampled = None if self.resampled is None else self.resampled[row]
        bca = partial(limits.bca, estimate, acceleration=found.acceleration[row], df=df, null=null)
        (low, high, p_value), how = chosen(metric.interval, scheme, jackknife, bca, resampled, variance)
        return Limits(metric.plain(low), metric.plain(high), p_value), how


def chosen(
    wanted: str,
    scheme: Scheme,
    jackknife: tuple[Limits, str],
    bca: Callable[..., Limits | None],
    resampled: Array | None,
    variance: float,
) -> tuple[Limits, str]:
    """The interval that is wanted, and its name. The jackknife's stands in where there are no varying resamples."""
    ends, how = jackknife
    if resampled is None:
        pass
    elif scheme == "decisions":
        if found := bca(resampled, variance=None):
            ends, how = found, "BCa"
    elif wanted != "jackknife" and (found := bca(resampled, variance=variance)):
        ends, how = (
            (found, "calibrated BCa")
            if wanted == "bca"
            else (limits.wider_limits(found, ends), f"calibrated BCa and {how}")
        )
    return ends, f"{how} over {RESAMPLED[scheme]}"


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def joined(*notes: str) -> str:
    return "; ".join(filter(None, notes))
