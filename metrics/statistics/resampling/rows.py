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
        half = self.half if isinstance(self.half, int) else self.half[rows]
        return Rows(self.values[rows], self.reader[rows], self.case[rows], half)


@dataclass(frozen=True, eq=False)
class Statistic:
    """Several figures, all functions of totals: the columns' sums, followed by the sums of the readers' traits.

    A trait is a function of one reader's sums of the first `own` columns, such as that reader's accuracy. It must be
    0 for a reader without decisions. Both functions broadcast over the axes after the first.
    """

    evaluate: Callable[[Array], Array]
    own: int = 0
    traits: Callable[[Array], Sequence[Array]] = lambda sums: ()
    sizes: Callable[[Array], Array] = lambda totals: np.ones_like(totals[:1])
    """From each unit's totals to its weight in each figure, or in all alike."""

    def __call__(self, totals: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(self.evaluate(totals), dtype=float)
