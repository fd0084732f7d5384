"""What it takes to define a metric."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

Kind = Literal["proportion", "difference", "score", "ratio", "count", "seconds"]
IntervalKind = Literal["bca", "jackknife", "wider", "none"]
Bounds = tuple[float, float]
# A function of a group's totals, such as `tallies.Totals`.
Formula = Callable[[Any], Any]

POSITIVE_NUMBERS = (0, math.inf)
LARGEST_LOG = 700  # near the largest whose exponential a float holds


class Derivation(NamedTuple):
    """A metric that falls as another rises takes its limits from that one's."""

    source: str
    convert: Callable[[Any, float], float]
    """From the totals and a value of the source to a value of the derived metric."""


def all_decisions(totals: Any) -> Any:
    return totals.n


@dataclass(frozen=True, kw_only=True)
class Metric:
    """One definition serves the estimate, its resamples, the report's wording and the reference page."""

    id: str
    name: str
    kind: Kind
    """A `difference` is one of two proportions, shown in points. A `ratio` is resampled on the log scale."""
    formula: str
    reading: str
    """How to read the figure."""
    value: Formula
    """The figure, or NaN where it is undefined."""
    decisions: Formula = all_decisions
    """How many decisions the figure rests on."""
    undefined: str = ""
    """Why the figure would be undefined."""
    bounds: Bounds = (-math.inf, math.inf)
    neutral: float | None = None
    """The value that means no effect, against which it gets a p-value."""
    interval: IntervalKind = "bca"
    """Calibrated BCa; a score or t interval on the jackknife variance; or the wider of the two at each end.

    Each metric has the one that came nearest to 95% in `./run bench coverage`.
    """
    derived: Derivation | None = None
    exact_limits: Callable[[Any, float], Bounds] | None = None
    """The limits if a given share of the population were unlike anything seen. By default they follow `bounds`."""
    has_zero_count: Formula = lambda totals: False
    """Whether a count that the figure needs is 0. The resamples then vary, but understate its spread."""
    describes_ai: bool = False
    """Only more cases tell more about the AI, not more readers."""
    needs_positive: bool = False

    def to_working_scale(self, value: Any) -> Any:
        """A value on the scale on which it is resampled and compared."""
        if self.kind != "ratio":
            return value
        with np.errstate(divide="ignore"):
            return np.log(value)

    def from_working_scale(self, value: float) -> float:
        if self.kind != "ratio":
            return float(value)
        if value > LARGEST_LOG:
            return math.inf
        return math.exp(value)


def proportion(*, count: Formula, out_of: Formula = all_decisions, **fields: Any) -> Metric:
    """A metric that is one count over another. `fields` are those of `Metric`."""

    def value(totals: Any) -> Any:
        return count(totals) / out_of(totals)

    return Metric(kind="proportion", value=value, decisions=out_of, bounds=(0, 1), **fields)
