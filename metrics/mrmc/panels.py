"""Obuchowski and Rockette's variance for a sum over panels: sets of readers, no two of which share a reader.

Where the same readers read in two conditions, they are one panel, and each one's figure is a difference. Where other
readers read in each, there are two panels, and the figures of the second are negated. The variance of the sum is

    Σ S² / R + max(Σ covariance within a panel + 2 · covariance between the panels, 0).

With one panel, that is the formula in `obuchowski`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from metrics.mrmc.obuchowski import Components, Design, Figures, hillis_df, variance_components
from metrics.statistics import Floats, sum_by_group


@dataclass(frozen=True)
class Panel:
    """The panels of one sum number their units alike."""

    design: Design
    figures: Figures
    components: Components

    @classmethod
    def of(cls, design: Design, figures: Figures) -> Self:
        return cls(design, figures, variance_components(design, figures))

    @property
    def reader_influence(self) -> Floats:
        """How far each reader moves the mean figure."""
        values = self.figures.values
        return np.asarray((values - values.mean()) / self.design.readers)

    @property
    def unit_influence(self) -> Floats:
        """How far each unit moves it."""
        by_unit = -sum_by_group(self.design.cell_unit, self.figures.changes, self.design.units)
        return np.asarray((by_unit - by_unit.mean()) / self.design.readers)


@dataclass(frozen=True)
class Total:
    estimate: float
    from_readers: float
    reader_df: float
    covariance: float
    """What the choice of cases adds to the variance. Its estimate can be negative."""
    case_df: float

    @property
    def from_cases(self) -> float:
        return max(self.covariance, 0)

    @property
    def variance(self) -> float:
        return self.from_readers + self.from_cases

    @property
    def df(self) -> float:
        return hillis_df(self.from_readers, self.reader_df, self.from_cases, self.case_df)


def sum_of_panels(panels: Sequence[Panel]) -> Total:
    units = panels[0].design.units
    covariance = 0.0
    reader_parts = []
    for panel in panels:
        readers = panel.design.readers
        if readers == 1:
            # A single reader is taken as fixed, so all of their variance comes from the cases.
            covariance += panel.components.variance
        else:
            covariance += panel.components.covariance
            reader_parts.append((panel.components.reader_variance / readers, readers - 1))
    for one, other in combinations(panels, 2):
        covariance += 2 * float(one.unit_influence @ other.unit_influence) * (1 - 1 / units)

    return Total(
        estimate=sum(panel.components.estimate for panel in panels),
        from_readers=sum(variance for variance, _ in reader_parts),
        reader_df=_welch_df(reader_parts),
        covariance=covariance,
        case_df=units - 1,
    )


def _welch_df(parts: Sequence[tuple[float, int]]) -> float:
    """The degrees of freedom of a sum of variances, each given with its own: (Σ v)² / Σ (v² / df)."""
    denominator = sum(variance**2 / df for variance, df in parts)
    if len(parts) < 2 or not denominator:
        return min((df for _, df in parts), default=1)
    return sum(variance for variance, _ in parts) ** 2 / denominator
