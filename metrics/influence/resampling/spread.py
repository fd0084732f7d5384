"""The variance over readers and cases together, from the jackknives alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metrics.influence.resampling.rows import Array
from metrics.influence.resampling.sample import Leverage, Sample

NO_VARIANCE = 1e-20  # what rounding leaves of a zero


@dataclass(frozen=True, eq=False)
class Spread:
    """Each field has one entry for each figure."""

    variance: Array
    df: Array
    acceleration: Array
    readers: Array
    cases: Array
    cells: Array

    def df_among(self, figure: int, readers: int, cases: int) -> float:
        """The degrees of freedom of a figure on which only some readers and cases bear, as sensitivity."""
        parts = self.variance[figure], self.readers[figure], max(readers - 1, 1), self.cases[figure], max(cases - 1, 1)
        return float(_satterthwaite(*parts))


def spread(sample: Sample, minus: Sample | None = None) -> Spread:
    """Of a sample's figures, or of their differences from another's: paired as far as the two share units."""
    readers, reader_cubes, reader_df = _moments(sample.by_reader, minus.by_reader if minus else None)
    cases, case_cubes, case_df = _moments(sample.by_case, minus.by_case if minus else None)
    cells = sample.by_cell.variance
    if minus:
        shared = np.intersect1d(sample.by_cell.units, minus.by_cell.units, assume_unique=True)
        covariance = np.einsum("fu,fu->f", sample.by_cell.of(shared), minus.by_cell.of(shared))
        cells = cells + minus.by_cell.variance - 2 * covariance
    variance, df = combined(readers, reader_df, cases, case_df, cells)
    with np.errstate(all="ignore"):
        acceleration = (reader_cubes + case_cubes) / (6 * (readers + cases) ** 1.5)
    return Spread(variance, df, np.nan_to_num(acceleration), readers, cases, cells)


def combined(readers: Any, reader_df: Any, cases: Any, case_df: Any, cells: Any) -> tuple[Array, Array]:
    """One variance and its degrees of freedom from the three jackknives'.

    The reader and case jackknives each count the noise of single decisions, so it is taken off once.
    """
    variance = np.maximum(readers + cases - cells, np.maximum(readers, cases))
    return variance, _satterthwaite(variance, readers, reader_df, cases, case_df)


def _satterthwaite(variance: Any, readers: Any, reader_df: Any, cases: Any, case_df: Any) -> Any:
    least = np.minimum(np.where(readers > 0, reader_df, np.inf), np.where(cases > 0, case_df, np.inf))
    with np.errstate(all="ignore"):
        return np.fmax(variance**2 / (readers**2 / reader_df + cases**2 / case_df), least)


def _moments(one: Leverage, other: Leverage | None) -> tuple[Array, Array, Array]:
    """Sums of squares and of cubes, and the former's degrees of freedom."""
    units = one.units if other is None else np.union1d(one.units, other.units)
    moves = one.moves if other is None else one.of(units) - other.of(units)
    squares = (moves**2).sum(axis=1)
    df = np.full(len(squares), max(len(units) - 1, 1), dtype=float)
    if other is not None:
        # Welch's rule for the part of the variance in which the groups stand apart.
        apart = sum(part.variance**2 / max(len(part.units) - 1, 1) for part in (one, other))
        with np.errstate(all="ignore"):
            df = np.fmin(df, (one.variance + other.variance) ** 2 / apart)
    return squares, (moves**2 * moves).sum(axis=1), df
