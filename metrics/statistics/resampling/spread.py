"""The variance over readers and cases together, from the jackknives alone."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .rows import Array
from .sample import Leverage, Sample

NO_VARIANCE = 1e-20  # what rounding leaves of a zero


@dataclass(frozen=True, eq=False)
class Spread:
    """Each field has one entry for each figure."""

    variance: Array
    df: Array
    acceleration: Array
    skew: Array
    """The third cumulant over the variance."""
    readers: Array
    cases: Array
    cells: Array


def jackknife_spread(sample: Sample, minus: Sample | None = None) -> Spread:
    """Of a sample's figures, or of their differences from another's: paired as far as the two share units."""
    readers, reader_cubes, reader_df = _moments(sample.by_reader, minus.by_reader if minus else None)
    cases, case_cubes, case_df = _moments(sample.by_case, minus.by_case if minus else None)
    cells = sample.by_cell.variance
    if minus:
        shared = np.intersect1d(sample.by_cell.units, minus.by_cell.units, assume_unique=True)
        covariance = np.einsum("fu,fu->f", sample.by_cell.of(shared), minus.by_cell.of(shared))
        cells = cells + minus.by_cell.variance - 2 * covariance
    variance, df = combine_variances(readers, reader_df, cases, case_df, cells)
    with np.errstate(all="ignore"):
        skew = (reader_cubes + case_cubes) / (readers + cases)
        acceleration = skew / (6 * np.sqrt(readers + cases))
    return Spread(variance, df, np.nan_to_num(acceleration), np.nan_to_num(skew), readers, cases, cells)


def combine_variances(readers: Any, reader_df: Any, cases: Any, case_df: Any, cells: Any) -> tuple[Array, Array]:
    """One variance and its degrees of freedom from the three jackknives'.

    The reader and case jackknives each count the noise of single decisions, so it is taken off once.
    """
    variance = np.maximum(readers + cases - cells, np.maximum(readers, cases))
    return variance, _satterthwaite(variance, readers, reader_df, cases, case_df)


def _satterthwaite(variance: Any, readers: Any, reader_df: Any, cases: Any, case_df: Any) -> Any:
    least = np.minimum(np.where(readers > 0, reader_df, np.inf), np.where(cases > 0, case_df, np.inf))
    with np.errstate(all="ignore"):
        return np.fmax(variance**2 / (readers**2 / reader_df + cases**2 / case_df), least)


def effective_df(sizes: Array) -> Array:
    """The degrees of freedom of a variance over units of these sizes, along the last axis.

    Units of one size give their number less 1. A patient with a quarter of the cases leaves far fewer: Carter,
    Schnepel and Steigerwald's effective number of clusters, (Σ size²)² / Σ size⁴.
    """
    squares = np.square(sizes, dtype=float)
    with np.errstate(invalid="ignore"):
        effective = squares.sum(axis=-1) ** 2 / np.square(squares).sum(axis=-1)
    return np.asarray(np.maximum(np.fmin(effective, np.count_nonzero(sizes, axis=-1) - 1), 1))


def _moments(one: Leverage, other: Leverage | None) -> tuple[Array, Array, Array]:
    """Sums of squares and of cubes, and the former's degrees of freedom."""
    if other is None:
        moves, df = one.moves, effective_df(one.sizes)
    else:
        units = np.union1d(one.units, other.units)
        moves, df = one.of(units) - other.of(units), effective_df(one.sizes_of(units) + other.sizes_of(units))
        # Welch's rule for the part of the variance in which the groups stand apart.
        apart = sum(part.variance**2 / effective_df(part.sizes) for part in (one, other))
        with np.errstate(all="ignore"):
            df = np.fmin(df, (one.variance + other.variance) ** 2 / apart)
    return (moves**2).sum(axis=1), (moves**2 * moves).sum(axis=1), df
