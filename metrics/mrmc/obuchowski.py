"""Obuchowski and Rockette's analysis, with jackknife covariances and Hillis's degrees of freedom.

For one figure a reader (a condition's own, or the difference of two), the variance of the mean over R readers is

    S² / R + max(mean covariance between two readers' figures, 0),

S² being the variance between the readers' figures. In a full design that is the usual MS(T×R) and Cov₂ − Cov₃.
It stays unbiased in any other, since readers who share no case simply have no covariance.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from metrics.statistics import Codes, Floats, Mask, roc, sum_by_group


class Design:
    """Who read what. A unit is a case, or a patient with all of their cases; a cell is a reader's rows of one unit."""

    def __init__(self, reader: Codes, unit: Codes) -> None:
        self.reader, self.readers, self.units = reader, int(reader.max()) + 1, int(unit.max()) + 1
        cells, self.cell = np.unique(reader * self.units + unit, return_inverse=True)
        self.cell_reader, self.cell_unit = np.divmod(cells, self.units)

    def without_each_cell(self, values: Floats | Mask) -> Floats:
        """For each cell, the sum over the reader's other rows."""
        return sum_by_group(self.reader, values)[self.cell_reader] - sum_by_group(self.cell, values)


@dataclass(frozen=True)
class Figures:
    """Each reader's figure, and for each cell how much it changes when that unit is left out."""

    values: Floats
    changes: Floats
    scores: Floats
    """Each row's own part, from 0 to 1: whether it is right, or the share of its pairs that are rightly ranked."""

    def __sub__(self, other: Self) -> "Figures":
        return Figures(self.values - other.values, self.changes - other.changes, self.scores - other.scores)


def proportions(design: Design, right: Mask, counted: Mask) -> Figures:
    values = sum_by_group(design.reader, right & counted) / sum_by_group(design.reader, counted)
    left = design.without_each_cell(right & counted) / design.without_each_cell(counted)
    return Figures(values, left - values[design.cell_reader], (right & counted).astype(float))


def areas(design: Design, score: Floats, positive: Mask) -> Figures:
    """Leaving a unit out takes away its rows' pairs, so no curve is computed twice."""
    pairs = roc.concordant_pairs(score, positive, design.reader)
    wins = sum_by_group(design.reader, pairs * positive)
    positives, negatives = sum_by_group(design.reader, positive), sum_by_group(design.reader, ~positive)
    values = wins / (positives * negatives)
    # A pair within the unit belongs to two of its rows, but goes only once.
    lost = sum_by_group(design.cell, pairs - roc.concordant_pairs(score, positive, design.cell) * positive)
    left = (wins[design.cell_reader] - lost) / (
        design.without_each_cell(positive) * design.without_each_cell(~positive)
    )
    placements = pairs / np.where(positive, negatives[design.reader], positives[design.reader])
    return Figures(values, left - values[design.cell_reader], placements)


@dataclass(frozen=True)
class Components:
    estimate: float
    reader_variance: float
    """Between the readers' figures: S²."""
    error_variance: float
    """Of one reader's figure over samples of cases, on average."""
    covariance: float
    """Between two readers' figures over samples of cases, on average."""
    variance: float
    df: float


def components(design: Design, figures: Figures) -> Components:
    readers, units = design.readers, design.units
    own_sums, unit_sums = (
        sum_by_group(design.cell_reader, figures.changes),
        sum_by_group(design.cell_unit, figures.changes),
    )
    own = (figures.changes @ figures.changes - own_sums @ own_sums / units) * (units - 1) / units
    estimate = float(figures.values.mean())
    if readers == 1:
        return Components(estimate, np.nan, float(own), np.nan, float(own), units - 1)
    covariance = float((unit_sums.var() * (units - 1) - own) / (readers * (readers - 1)))
    covariance = covariance if abs(covariance) > 1e-12 * own else 0.0  # what is left of a zero by rounding
    between = float(figures.values.var(ddof=1))
    variance = between / readers + max(covariance, 0)
    df = hillis(between / readers, readers - 1, max(covariance, 0), units - 1)
    return Components(estimate, between, float(own / readers), covariance, variance, df)


def hillis(readers: float, reader_df: float, cases: float, case_df: float) -> float:
    """The degrees of freedom of the sum of the readers' and the cases' parts of a variance.

    Hillis treats the cases' part as known. With few cases it is the less certain one, and sets the limit.
    """
    doubt = max(readers**2 / reader_df, cases**2 / case_df)
    return (readers + cases) ** 2 / doubt if doubt else 0
