"""Resample readers and cases as weights: one matrix product gives every reader's sums in many resamples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .ordering import digest
from .rows import Array
from .sample import Sample

# Resamples and readers are taken in blocks that fit the processor's cache, which also bounds the memory.
WEIGHTS_AT_ONCE = 2**17
MOST_WEIGHTS = 2**21
SUMS_AT_ONCE = 2**15
DENSE_SHARE = 0.15  # below this share of filled cells, a sparse product is faster


def bootstrap(samples: Sequence[Sample], resamples: int, seed: int) -> list[Array]:
    """Each sample's figures (rows) in each resample (columns), all under the same weights."""
    rng = np.random.default_rng(seed)
    readers = _strata([sample.readers for sample in samples if sample.scheme in ("both", "readers")])
    cases = _strata([sample.cases for sample in samples if sample.scheme != "readers"])
    units = sum(len(stratum) for stratum in (*readers, *cases))
    width = min(max(WEIGHTS_AT_ONCE // units, 256), max(MOST_WEIGHTS // units, 1), resamples)
    products = [Product(sample, width) for sample in samples]
    figures = [np.empty((len(sample.estimate), resamples), dtype=np.float32) for sample in samples]
    for start in range(0, resamples, width):
        count = min(width, resamples - start)
        weights = _weights(rng, readers, count), _weights(rng, cases, count)
        for product, found in zip(products, figures, strict=True):
            found[:, start : start + count] = product.sample.statistic(product.totals(*weights))
    return figures


def _strata(groups: Sequence[Array]) -> list[Array]:
    """Sets of units that no group spans. Each keeps its size, so that no resample loses a small group."""
    strata: list[Array] = []
    for units in groups:
        touches = [len(np.intersect1d(units, stratum, assume_unique=True)) > 0 for stratum in strata]
        joined = np.unique(np.concatenate([units, *(s for s, touch in zip(strata, touches, strict=True) if touch)]))
        strata = [joined, *(s for s, touch in zip(strata, touches, strict=True) if not touch)]
    return sorted(strata, key=lambda stratum: int(stratum[0]))


def _weights(rng: np.random.Generator, strata: Sequence[Array], count: int) -> Array:
    """How often each unit (row) is drawn in each resample (column)."""
    weights = np.empty((max((stratum[-1] + 1 for stratum in strata), default=0), count), dtype=np.float32)
    for stratum in strata:
        size = len(stratum)
        drawn = rng.integers(size, size=(count, size))
        drawn += size * np.arange(count)[:, None]
        weights[stratum] = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(count, size).T
    return weights


class Product:
    """A sample as matrices of (columns × members) by cases, one for each block of members."""

    def __init__(self, sample: Sample, width: int) -> None:
        self.sample = sample
        columns, self.recipe = _basis(sample.kind_sums, sample.statistic.own)
        # Single precision is twice as fast, and exact for counts of this size.
        counts = (sample.kind_sums % 1 == 0).all() and np.abs(sample.totals).max() < 2**22
        sums = sample.kind_sums[:, columns].astype(np.float32 if counts else np.float64)
        size = max(SUMS_AT_ONCE // width, 64)
        block = sample.cell_member // size
        self.blocks: list[tuple[Array, Any]] = []
        for number, cells in enumerate(np.split(np.argsort(block, kind="stable"), np.cumsum(np.bincount(block))[:-1])):
            readers = sample.readers[sample.member_reader[number * size : (number + 1) * size]]
            member, case = sample.cell_member[cells] % size, sample.cell_case[cells]
            values = sums[sample.cell_kind[cells]]
            matrix: Any
            if len(cells) >= DENSE_SHARE * len(readers) * len(sample.cases):
                matrix = np.zeros((len(columns), len(readers), len(sample.cases)), dtype=sums.dtype)
                matrix[:, member, case] = values.T
                matrix = matrix.reshape(-1, len(sample.cases))
            else:
                cell, column = np.nonzero(values)
                place = column * len(readers) + member[cell], case[cell]
                shape = len(columns) * len(readers), len(sample.cases)
                matrix = csr_array((values[cell, column], place), shape=shape)
            self.blocks.append((readers, matrix))

    def totals(self, reader_weights: Array, case_weights: Array) -> Array:
        """The sample's totals (rows) under each column of weights."""
        scheme, statistic, count = self.sample.scheme, self.sample.statistic, case_weights.shape[1]
        cases = np.ones((len(self.sample.cases), 1)) if scheme == "readers" else case_weights[self.sample.cases]
        added: Any = 0.0
        for readers, matrix in self.blocks:
            sums = (matrix @ cases).reshape(self.recipe.shape[1], len(readers), -1)
            traits = statistic.traits(sums[: statistic.own])
            if scheme in ("both", "readers"):
                weights = reader_weights[readers]
                # Traits are fractions. On some processors einsum fuses product and sum, which would move a limit.
                terms = [*np.einsum("krb,rb->kb", sums, weights), *((each * weights).sum(axis=0) for each in traits)]
            else:
                terms = [each.sum(axis=0) for each in (*sums, *traits)]
            added += np.array(terms, dtype=float)
        computed = self.recipe.shape[1]
        return np.concatenate([self.recipe @ added[:computed], added[computed:]]).reshape(-1, count)


def _basis(sums: Array, own: int) -> tuple[Array, Array]:
    """Which columns to resample, and the matrix that gives all columns from them.

    Decisions come in few kinds, so most columns are sums and differences of others. Row reduction finds them.
    """
    kinds = sums[np.unique(digest(sums), return_index=True)[1]]
    reduced, pivots = kinds.copy(), dict[int, int]()
    free = np.ones(len(kinds), dtype=bool)
    for column in range(kinds.shape[1]):
        sizes = np.abs(reduced[:, column]) * free
        if sizes[row := int(sizes.argmax())] > 1e-9:
            unit = reduced[row] / reduced[row, column]
            reduced -= np.outer(reduced[:, column], unit)
            reduced[row], free[row], pivots[column] = unit, False, row
    columns = np.array(sorted({0, *range(own), *pivots}))
    recipe = np.zeros((kinds.shape[1], len(columns)))
    recipe[:, np.searchsorted(columns, list(pivots))] = np.round(reduced[list(pivots.values())].T * 64) / 64
    if (kinds[:, columns] @ recipe.T == kinds).all():
        return columns, recipe
    return np.arange(kinds.shape[1]), np.eye(kinds.shape[1])
