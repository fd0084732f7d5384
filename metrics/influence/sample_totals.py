"""A sample's totals, with names for their columns."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metrics.statistics.resampling.sample import Sample


@dataclass(frozen=True, eq=False)
class SampleTotals:
    sample: Sample
    totals_type: Callable[..., Any]
    """A named tuple, such as `tallies.Totals`."""

    @cached_property
    def overall(self) -> Any:
        return self.totals_type(*self.sample.totals)

    @cached_property
    def by_reader(self) -> Any:
        """Each field is an array with an entry for each reader."""
        return self.totals_type(*self.sample.reader_totals.T)

    @cached_property
    def by_case(self) -> Any:
        """Each field is an array with an entry for each case."""
        return self.totals_type(*self.sample.case_totals.T)

    @property
    def reader_count(self) -> int:
        return len(self.sample.readers)

    def shares_readers_with(self, other: "SampleTotals") -> bool:
        return len(np.intersect1d(self.sample.readers, other.sample.readers)) > 0
