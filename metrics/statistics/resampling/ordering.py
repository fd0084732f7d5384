"""Number readers and cases by their decisions alone, so that neither row order nor names move an interval.

A seed gives the same random weights to the first reader, the second and so on. Who is first is settled by colour
refinement: a reader's colour is a hash of their decisions and of their cases' colours, and the other way round.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .rows import Array, Rows

# Readers who are alike but for symmetry are told apart one at a time. Past this many, the order among the rest
# follows their names, which moves an interval no more than another seed would.
TIE_BREAKS = 24


def mix(bits: Array) -> Array:
    """The SplitMix64 finaliser."""
    bits = bits.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray(bits ^ bits >> np.uint64(31))


def digest(values: Array) -> Array:
    """A hash of each row."""
    bits = mix((values + 0.0).astype(np.float64).view(np.uint64)) if values.dtype.kind == "f" else values
    return mix(np.einsum("rk,k->r", bits, mix(np.arange(values.shape[1])), dtype=np.uint64, casting="unsafe"))


def in_order(groups: Sequence[Rows]) -> list[Rows]:
    """The same groups, with readers and cases renumbered."""
    contents = [digest(rows.values) + np.asarray(rows.half, dtype=np.uint64) for rows in groups]
    # A group too is known by its content.
    tags = told_apart(np.array([hashes.sum() for hashes in contents]))
    content = np.concatenate([mix(hashes + tag) for hashes, tag in zip(contents, tags, strict=True)])
    reader, case = ranks(np.concatenate([g.reader for g in groups]), np.concatenate([g.case for g in groups]), content)
    ends = np.cumsum([len(rows) for rows in groups])[:-1]
    parts = zip(groups, np.split(reader, ends), np.split(case, ends), strict=True)
    return [replace(rows, reader=readers, case=cases) for rows, readers, cases in parts]


def told_apart(hashes: Array) -> Array:
    """New hashes that all differ. A hash's place only tells it from others that are equal to it."""
    order = np.argsort(hashes, kind="stable")
    earlier_equals = np.empty(len(hashes), dtype=int)
    earlier_equals[order] = np.arange(len(hashes)) - np.searchsorted(hashes[order], hashes[order])
    return np.asarray(mix(hashes) + mix(earlier_equals))


def owners_hashes(owner: Array, content: Array) -> Array:
    """For each owner, such as a level of an attribute, a hash of its own rows and of nothing else."""
    return told_apart(_gather(owner, content))


def ranks(reader: Array, case: Array, content: Array) -> tuple[Array, Array]:
    """Each row's reader and case, numbered from 0 without gaps."""
    reader, case = compact(reader)[1], compact(case)[1]

    def refined(colours: Array) -> Array:
        while True:
            cases = _gather(case, content + colours[reader])
            finer = mix(colours + _gather(reader, content + mix(cases)[case]))
            if len(np.unique(finer)) in (len(finer), len(np.unique(colours))):
                return finer
            colours = finer

    colours = refined(_gather(reader, content))
    # Twins gave the same answers to the same shared cases, so their order cannot matter.
    someone = np.zeros(case.max() + 1, dtype=int)
    someone[case] = reader
    shared = np.bincount(case, reader != someone[case]) > 0
    twins = _gather(reader, content + mix(np.where(shared[case], case + 1, 0)))
    for _ in range(TIE_BREAKS):
        order = np.argsort(colours, kind="stable")
        tied = (colours[order][1:] == colours[order][:-1]) & (twins[order][1:] != twins[order][:-1])
        if not tied.any():
            break
        chosen = order[tied.argmax()]
        colours = refined(colours + ((colours == colours[chosen]) & (twins == twins[chosen])))
    reader = _rank(colours)[reader]
    return reader, _rank(_gather(case, content + mix(reader)))[case]


def compact(numbers: Array) -> tuple[Array, Array]:
    """The distinct numbers in order, and each row's place among them: `np.unique` without the sort."""
    present = np.bincount(numbers) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[numbers]


def _gather(owner: Array, hashes: Array) -> Array:
    sums = np.zeros(owner.max() + 1, dtype=np.uint64)
    np.add.at(sums, owner, mix(hashes))
    return sums


def _rank(colours: Array) -> Array:
    return np.argsort(np.argsort(colours, kind="stable"))
