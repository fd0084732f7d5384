"""What is resampled, and what is computed from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Rows:
    """One group's decisions. Groups that are resampled together number their readers and cases alike, from 0."""

    values: Array  # decisions × columns
    reader: Array
    case: Array
    half: Array | int = 0
    """0 or 1. In a mean over readers, each half of a cross-fitted reader stands as one reader."""

    def __len__(self) -> int:
        return len(self.reader)

    def take(self, rows: Array) -> "Rows":
        half = self.half
        if not isinstance(half, int):
            half = half[rows]
        return Rows(self.values[rows], self.reader[rows], self.case[rows], half)


def no_reader_terms(sums: Array) -> Sequence[Array]:
    return ()


def equal_sizes(totals: Array) -> Array:
    return np.ones_like(totals[:1])


@dataclass(frozen=True, eq=False)
class Statistic:
    """Several figures that are computed from the same totals.

    The totals are the sums of the columns, followed by the sums over readers of each reader term. A reader term is a
    function of one reader's own sums, such as that reader's accuracy. It must be 0 for a reader without decisions.

    Each function takes its sums along the first axis, and broadcasts over the others.
    """

    evaluate: Callable[[Array], Array]
    """From the totals to the figures."""
    reader_columns: int = 0
    """How many of the leading columns `reader_terms` is given."""
    reader_terms: Callable[[Array], Sequence[Array]] = no_reader_terms
    sizes: Callable[[Array], Array] = equal_sizes
    """From a reader's or case's totals to its weight in each figure. One row stands for all figures alike."""

    def __call__(self, totals: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self.evaluate(totals), dtype=float)
