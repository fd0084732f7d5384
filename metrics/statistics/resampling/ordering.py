"""Number readers and cases by their decisions alone, so that neither row order nor names move an interval.

A seed gives the same random weights to the first reader, the second and so on. Who is first is settled by colour
refinement, as in tests for graph isomorphism. A reader's colour is a hash of their decisions and of their cases'
colours, and the other way round. Hashes are 64-bit integers, and are combined by sums, in which order does not matter.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .rows import Array, Rows

# Readers who are alike but for symmetry are told apart one at a time. Past this many, the order among the rest
# follows their names, which moves an interval no more than another seed would.
TIE_BREAKS = 24


def scramble(numbers: Array) -> Array:
    """A hash of each integer: the SplitMix64 finaliser."""
    bits = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ (bits >> np.uint64(31)))


def hash_rows(values: Array) -> Array:
    """A hash of each row of a matrix."""
    if values.dtype.kind == "f":
        # Adding 0.0 turns −0.0 into 0.0, which has other bits.
        floats = (values + 0.0).astype(np.float64)
        values = scramble(floats.view(np.uint64))
    column_keys = scramble(np.arange(values.shape[1]))
    return scramble(np.einsum("rk,k->r", values, column_keys, dtype=np.uint64, casting="unsafe"))


def in_canonical_order(groups: Sequence[Rows]) -> list[Rows]:
    """The same groups, with their readers and cases renumbered."""
    hashes_by_group = [hash_rows(rows.values) + np.asarray(rows.half, dtype=np.uint64) for rows in groups]
    # A group too is known by its content, and not by its name.
    group_hashes = _make_distinct(np.array([hashes.sum() for hashes in hashes_by_group]))
    row_hashes = [scramble(hashes + own) for hashes, own in zip(hashes_by_group, group_hashes, strict=True)]
    reader, case = canonical_numbers(
        reader=np.concatenate([rows.reader for rows in groups]),
        case=np.concatenate([rows.case for rows in groups]),
        row_hashes=np.concatenate(row_hashes),
    )

    renumbered = []
    start = 0
    for rows in groups:
        stop = start + len(rows)
        renumbered.append(replace(rows, reader=reader[start:stop], case=case[start:stop]))
        start = stop
    return renumbered


def _make_distinct(hashes: Array) -> Array:
    """New hashes that all differ. A hash's index serves only to tell it from others that are equal to it."""
    order = np.argsort(hashes, kind="stable")
    ascending = hashes[order]
    earlier_equals = np.empty(len(hashes), dtype=int)
    earlier_equals[order] = np.arange(len(hashes)) - np.searchsorted(ascending, ascending)
    return np.asarray(scramble(hashes) + scramble(earlier_equals))


def hash_levels(level: Array, row_hashes: Array) -> Array:
    """For each level of an attribute, a hash of its own rows and of nothing else."""
    return _make_distinct(_combine_by(level, row_hashes))


def canonical_numbers(reader: Array, case: Array, row_hashes: Array) -> tuple[Array, Array]:
    """Each row's reader and case, numbered from 0 without gaps in an order that depends on `row_hashes` alone."""
    _, reader = renumber(reader)
    _, case = renumber(case)
    colours = _refine_colours(_combine_by(reader, row_hashes), reader, case, row_hashes)

    twin_hashes = _hash_twins(reader, case, row_hashes)
    for _ in range(TIE_BREAKS):
        tied = _first_tied_reader(colours, twin_hashes)
        if tied is None:
            break
        singled_out = (colours == colours[tied]) & (twin_hashes == twin_hashes[tied])
        colours = _refine_colours(colours + singled_out, reader, case, row_hashes)

    reader = _rank_of(colours)[reader]
    case_colours = _combine_by(case, row_hashes + scramble(reader))
    return reader, _rank_of(case_colours)[case]


def _refine_colours(colours: Array, reader: Array, case: Array, row_hashes: Array) -> Array:
    """Pass the readers' colours to their cases and back, until that tells no more readers apart."""
    while True:
        case_colours = _combine_by(case, row_hashes + colours[reader])
        from_cases = _combine_by(reader, row_hashes + scramble(case_colours)[case])
        finer = scramble(colours + from_cases)
        colour_count = len(np.unique(finer))
        if colour_count == len(finer) or colour_count == len(np.unique(colours)):
            return finer
        colours = finer


def _hash_twins(reader: Array, case: Array, row_hashes: Array) -> Array:
    """A hash that is equal for twins: readers with the same answers to the same shared cases.

    The order of twins cannot matter, so a tie between them need not be broken.
    """
    one_of_its_readers = np.zeros(case.max() + 1, dtype=int)
    one_of_its_readers[case] = reader
    is_shared = np.bincount(case, reader != one_of_its_readers[case]) > 0
    shared_case = np.where(is_shared[case], case + 1, 0)
    return _combine_by(reader, row_hashes + scramble(shared_case))


def _first_tied_reader(colours: Array, twin_hashes: Array) -> int | None:
    """The first reader, in the order of colours, who has the colour of the next and is not their twin."""
    order = np.argsort(colours, kind="stable")
    same_colour = colours[order[1:]] == colours[order[:-1]]
    twins = twin_hashes[order[1:]] == twin_hashes[order[:-1]]
    tied = same_colour & ~twins
    if not tied.any():
        return None
    return int(order[tied.argmax()])


def renumber(numbers: Array) -> tuple[Array, Array]:
    """The distinct numbers in order, and each row's index among them. It is `np.unique` without the cost of a sort."""
    present = np.bincount(numbers) > 0
    index_of_number = np.cumsum(present) - 1
    return np.flatnonzero(present), index_of_number[numbers]


def _combine_by(owner: Array, hashes: Array) -> Array:
    """One hash for each owner, from those of its rows."""
    sums = np.zeros(owner.max() + 1, dtype=np.uint64)
    np.add.at(sums, owner, scramble(hashes))
    return sums


def _rank_of(colours: Array) -> Array:
    return np.argsort(np.argsort(colours, kind="stable"))
