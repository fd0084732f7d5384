"""The intervals that a figure can be given, each with the name of its method. Groups and differences share them."""

from typing import NamedTuple

from metrics.influence.metric import IntervalKind
from metrics.statistics.resampling.limits import (
    Limits,
    bca_limits,
    skew_corrected_limits,
    student_limits,
    wider_limits,
)
from metrics.statistics.resampling.rows import Array
from metrics.statistics.resampling.sample import RESAMPLED, Scheme


class Interval(NamedTuple):
    limits: Limits
    method: str

    def over(self, scheme: Scheme) -> "Interval":
        """With a method that also says what was resampled, as in "jackknife t over readers"."""
        return Interval(self.limits, f"{self.method} over {RESAMPLED[scheme]}")


class Figure(NamedTuple):
    """An estimate on its metric's working scale, with its entries of a `Spread`."""

    estimate: float
    variance: float
    df: float
    skew: float
    acceleration: float
    null: float = 0
    """What the p-value tests against."""


def student_interval(figure: Figure) -> Interval:
    limits = student_limits(figure.estimate, figure.variance, figure.df, figure.null)
    return Interval(limits, "jackknife t")


def skew_corrected_interval(figure: Figure, at_least: Limits | None = None) -> Interval:
    limits = skew_corrected_limits(figure.estimate, figure.variance, figure.df, figure.skew, figure.null)
    if at_least is not None:
        limits = wider_limits(limits, at_least)
    return Interval(limits, "skew-corrected jackknife t")


def choose_interval(
    wanted: IntervalKind, scheme: Scheme, figure: Figure, jackknife: Interval, resampled: Array | None
) -> Interval:
    """The interval that is wanted. The `jackknife` interval stands in where there are no resamples that vary."""
    if resampled is None:
        return jackknife

    if scheme == "decisions":
        plain = bca_limits(figure.estimate, resampled, figure.acceleration, None, figure.df, figure.null)
        if plain is None:
            return jackknife
        return Interval(plain, "BCa")

    if wanted == "jackknife":
        return jackknife
    calibrated = bca_limits(figure.estimate, resampled, figure.acceleration, figure.variance, figure.df, figure.null)
    if calibrated is None:
        return jackknife
    if wanted == "bca":
        return Interval(calibrated, "calibrated BCa")
    return Interval(wider_limits(calibrated, jackknife.limits), f"calibrated BCa and {jackknife.method}")
