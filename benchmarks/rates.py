"""A rate that was found by simulation, beside the band that it must lie in."""

from dataclasses import dataclass

from scipy.stats import binomtest

from benchmarks.targets import Figure


@dataclass(frozen=True)
class Rate(Figure):
    """To allow for chance, it misses only when its 99.9% binomial interval lies wholly outside the band."""

    count: int = 0
    total: int = 0

    @property
    def missed(self) -> bool:
        if not self.total:
            return True
        interval = binomtest(self.count, self.total).proportion_ci(0.999)
        too_low = 100 * interval.high < (self.at_least or 0)
        too_high = 100 * interval.low > (self.at_most or 100)
        return bool(too_low or too_high)


def rate_figure(name: str, count: int, total: int, low: float | None = None, high: float | None = None) -> Figure:
    """`count` out of `total`, in percent. `low` and `high` are proportions, such as 0.92 and 0.98."""
    percent = 100 * count / max(total, 1)
    return Rate(name, percent, "%", _as_percent(low), _as_percent(high), count, total)


def _as_percent(proportion: float | None) -> float | None:
    if proportion is None:
        return None
    return 100 * proportion
