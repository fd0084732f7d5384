"""Resample readers and cases as weights, so that one matrix product gives every reader's sums in many resamples."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .ordering import hash_rows
from .rows import Array
from .sample import Sample

# Resamples and readers are taken in batches that fit the processor's cache, which also bounds the memory.
WEIGHTS_AT_ONCE = 2**17
MOST_WEIGHTS = 2**21
SMALLEST_BATCH = 256  # resamples
SUMS_AT_ONCE = 2**15
SMALLEST_BLOCK = 64  # readers
DENSE_SHARE = 0.15  # Below this share of filled cells, a sparse product is faster.


def bootstrap(samples: Sequence[Sample], resamples: int, seed: int) -> list[Array]:
    """For each sample, its figures (rows) in each resample (columns). All samples get the same weights."""
    rng = np.random.default_rng(seed)
    reader_strata = _merge_overlapping([sample.readers for sample in samples if sample.readers_are_random])
    case_strata = _merge_overlapping([sample.cases for sample in samples if sample.cases_are_random])
    unit_count = sum(len(stratum) for stratum in reader_strata + case_strata)
    batch_size = min(_resamples_at_once(unit_count), resamples)

    all_matrices = [SampleMatrices(sample, batch_size) for sample in samples]
    all_figures = [np.empty((len(sample.estimate), resamples), dtype=np.float32) for sample in samples]
    for start in range(0, resamples, batch_size):
        count = min(batch_size, resamples - start)
        reader_weights = draw_weights(rng, reader_strata, count)
        case_weights = draw_weights(rng, case_strata, count)
        for matrices, figures in zip(all_matrices, all_figures, strict=True):
            totals = matrices.weighted_totals(reader_weights, case_weights)
            figures[:, start : start + count] = matrices.sample.statistic(totals)
    return all_figures


def _resamples_at_once(unit_count: int) -> int:
    fits_cache = max(WEIGHTS_AT_ONCE // unit_count, SMALLEST_BATCH)
    fits_memory = max(MOST_WEIGHTS // unit_count, 1)
    return min(fits_cache, fits_memory)


def _merge_overlapping(groups: Sequence[Array]) -> list[Array]:
    """The strata to resample: the groups' readers or cases, merged where groups share any.

    Each stratum keeps its size in a resample, so that no resample loses a small group.
    """
    strata: list[Array] = []
    for units in groups:
        overlapping = [units]
        separate = []
        for stratum in strata:
            if len(np.intersect1d(units, stratum, assume_unique=True)) > 0:
                overlapping.append(stratum)
            else:
                separate.append(stratum)
        merged = np.unique(np.concatenate(overlapping))
        strata = [merged, *separate]
    return sorted(strata, key=lambda stratum: int(stratum[0]))


def draw_weights(rng: np.random.Generator, strata: Sequence[Array], count: int) -> Array:
    """How often each reader or case (row) is drawn in each of `count` resamples (columns)."""
    unit_count = max((stratum[-1] + 1 for stratum in strata), default=0)
    weights = np.empty((unit_count, count), dtype=np.float32)
    for stratum in strata:
        size = len(stratum)
        drawn = rng.integers(size, size=(count, size))
        # Each resample gets a range of numbers to itself, so that one call counts them all.
        drawn += size * np.arange(count)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size)
        weights[stratum] = times_drawn.reshape(count, size).T
    return weights


class Block(NamedTuple):
    """Some of a sample's members, whose sums come from one product."""

    readers: Array  # of each member
    matrix: Any  # dense or sparse, with a row for each column and member, and a column for each case


class SampleMatrices:
    """A sample laid out as matrices, ready to be multiplied by the weights of its cases."""

    def __init__(self, sample: Sample, batch_size: int) -> None:
        self.sample = sample
        columns, self.to_all_columns = _independent_columns(sample.kind_sums, sample.statistic.reader_columns)
        kind_sums = sample.kind_sums[:, columns].astype(_precision_for(sample))

        block_size = max(SUMS_AT_ONCE // batch_size, SMALLEST_BLOCK)
        block_of_cell = sample.cell_member // block_size
        block_ends = np.cumsum(np.bincount(block_of_cell))
        cells_by_block = np.split(np.argsort(block_of_cell, kind="stable"), block_ends[:-1])

        self.blocks: list[Block] = []
        for number, cells in enumerate(cells_by_block):
            first_member = number * block_size
            readers = sample.readers[sample.member_reader[first_member : first_member + block_size]]
            matrix = _cell_matrix(
                values=kind_sums[sample.cell_kind[cells]],
                member=sample.cell_member[cells] - first_member,
                case=sample.cell_case[cells],
                member_count=len(readers),
                case_count=len(sample.cases),
            )
            self.blocks.append(Block(readers, matrix))

    def weighted_totals(self, reader_weights: Array, case_weights: Array) -> Array:
        """The sample's totals (rows) under each column of weights."""
        sample = self.sample
        resample_count = case_weights.shape[1]
        column_count = self.to_all_columns.shape[1]
        own_case_weights = self._own_case_weights(case_weights)

        totals: Any = 0.0
        for readers, matrix in self.blocks:
            # The axes are columns, members and resamples.
            sums = (matrix @ own_case_weights).reshape(column_count, len(readers), -1)
            terms = sample.statistic.reader_terms(sums[: sample.statistic.reader_columns])
            if sample.readers_are_random:
                block_totals = _weighted_sums(sums, terms, reader_weights[readers])
            else:
                block_totals = [values.sum(axis=0) for values in (*sums, *terms)]
            totals += np.array(block_totals, dtype=float)

        column_totals = self.to_all_columns @ totals[:column_count]
        term_totals = totals[column_count:]
        return np.concatenate([column_totals, term_totals]).reshape(-1, resample_count)

    def _own_case_weights(self, case_weights: Array) -> Array:
        if self.sample.cases_are_random:
            return np.asarray(case_weights[self.sample.cases])
        return np.ones((len(self.sample.cases), 1))


def _weighted_sums(sums: Array, reader_terms: Sequence[Array], weights: Array) -> list[Array]:
    """Each column and each reader term, summed over the members with these weights."""
    of_columns = np.einsum("krb,rb->kb", sums, weights)
    # Reader terms are fractions. On some processors einsum fuses product and sum, which would move a limit.
    of_terms = [(term * weights).sum(axis=0) for term in reader_terms]
    return [*of_columns, *of_terms]


def _precision_for(sample: Sample) -> type[np.floating[Any]]:
    """Single precision is twice as fast, and exact for counts that are small enough."""
    are_counts = (sample.kind_sums % 1 == 0).all()
    if are_counts and np.abs(sample.totals).max() < 2**22:
        return np.float32
    return np.float64


def _cell_matrix(values: Array, member: Array, case: Array, member_count: int, case_count: int) -> Any:
    """The matrix of a `Block`, from each cell's values, member and case."""
    cell_count, column_count = values.shape
    if cell_count >= DENSE_SHARE * member_count * case_count:
        dense = np.zeros((column_count, member_count, case_count), dtype=values.dtype)
        dense[:, member, case] = values.T
        return dense.reshape(-1, case_count)
    cell, column = np.nonzero(values)
    row = column * member_count + member[cell]
    return csr_array((values[cell, column], (row, case[cell])), shape=(column_count * member_count, case_count))


def _independent_columns(sums: Array, reader_columns: int) -> tuple[Array, Array]:
    """Which columns to resample, and the matrix that gives all columns from them.

    Decisions come in few kinds, so most columns are sums and differences of others. Where that does not hold exactly,
    every column is resampled.
    """
    _, first_rows = np.unique(hash_rows(sums), return_index=True)
    distinct = sums[first_rows]
    column_count = distinct.shape[1]
    pivot_columns, pivot_rows = _row_reduce(distinct)

    columns = np.array(sorted({0, *range(reader_columns), *pivot_columns}))
    to_all_columns = np.zeros((column_count, len(columns)))
    # Rounding to 64ths, which floats hold exactly, removes the rounding errors of the reduction.
    to_all_columns[:, np.searchsorted(columns, pivot_columns)] = np.round(pivot_rows.T * 64) / 64
    if (distinct[:, columns] @ to_all_columns.T == distinct).all():
        return columns, to_all_columns
    return np.arange(column_count), np.eye(column_count)


def _row_reduce(matrix: Array) -> tuple[list[int], Array]:
    """The pivot columns, and the row of the reduced echelon form for each."""
    reduced = matrix.copy()
    unused = np.ones(len(matrix), dtype=bool)
    pivot_columns = []
    pivot_rows = []
    for column in range(matrix.shape[1]):
        candidates = np.abs(reduced[:, column]) * unused
        row = int(candidates.argmax())
        if candidates[row] > 1e-9:
            scaled_row = reduced[row] / reduced[row, column]
            reduced -= np.outer(reduced[:, column], scaled_row)
            reduced[row] = scaled_row
            unused[row] = False
            pivot_columns.append(column)
            pivot_rows.append(row)
    return pivot_columns, reduced[pivot_rows]
