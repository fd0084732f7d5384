"""One group's estimates and its three jackknives: by reader, by case, and by the cell where the two meet."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from metrics.caveats import THESE_CASES, THESE_READERS, TOO_NARROW
from metrics.sizes import FEW_READERS

from .ordering import compact, digest, mix
from .rows import Array, Rows, Statistic

Scheme = Literal["both", "readers", "cases", "decisions"]
RESAMPLED = {"both": "readers and cases", "readers": "readers", "cases": "cases", "decisions": "decisions"}
SCHEME_CAVEATS = {"both": None, "readers": THESE_CASES, "cases": THESE_READERS, "decisions": TOO_NARROW}


@dataclass(frozen=True, eq=False)
class Leverage:
    """How far each unit moves each figure. The squares of one figure's row add up to its jackknife variance."""

    units: Array  # ascending
    moves: Array  # figures × kinds of unit
    kind: Array  # each unit's column in `moves`
    sizes: Array  # laid out as `moves`, or with one row for all figures

    @cached_property
    def variance(self) -> Array:
        return np.asarray(self.moves**2 @ np.bincount(self.kind, minlength=self.moves.shape[1]))

    def of(self, units: Array) -> Array:
        """The moves of these units: 0 for one that is not in the group."""
        return self._picked(self.moves, units)

    def sizes_of(self, units: Array) -> Array:
        return self._picked(self.sizes, units)

    def _picked(self, values: Array, units: Array) -> Array:
        place = np.searchsorted(self.units, units).clip(max=len(self.units) - 1)
        return np.where(self.units[place] == units, values[:, self.kind[place]], 0)


def sums_by(owner: Array, values: Array) -> Array:
    """Add up the rows of `values` for each owner. Owners run from 0 without gaps."""
    order = np.argsort(owner, kind="stable")
    starts = np.flatnonzero(np.diff(owner[order], prepend=-1))
    if len(starts) == len(owner):
        return values[order]
    return np.add.reduceat(values[order], starts, dtype=np.result_type(values, np.int32))


class Sample:
    """A group's decisions, gathered into cells. Cells of one reader with equal sums are one `kind`, computed once.

    A `member` is the unit of the traits: a reader, or half of a cross-fitted one.
    """

    def __init__(self, rows: Rows, statistic: Statistic, wanted: Scheme = "both") -> None:
        self.statistic = statistic
        self.readers, reader = compact(rows.reader)
        self.cases, case = compact(rows.case)
        members, member = compact(2 * reader + rows.half)
        self.member_reader = members // 2
        self.scheme = _scheme(wanted, len(self.readers), len(self.cases))
        if self.scheme == "readers":
            # Cases are fixed, so all of a member's decisions are one cell.
            self.cases, case = compact(members[member] % 2)

        _, first, cell = np.unique(reader * len(self.cases) + case, return_index=True, return_inverse=True)
        self.cell_member, self.cell_case = member[first], case[first]
        sums = sums_by(cell, rows.values)
        kinds = digest(sums) + mix(self.cell_member)
        _, first, self.cell_kind, counts = np.unique(kinds, return_index=True, return_inverse=True, return_counts=True)
        self.kind_sums, self.kind_member = sums[first].astype(float), self.cell_member[first]
        self.member_sums = sums_by(self.kind_member, self.kind_sums * counts[:, None])

        self.member_totals = self._with_traits(self.member_sums)
        self.totals = self.member_totals.sum(axis=0)
        self.estimate = statistic(self.totals)

    def _with_traits(self, sums: Array) -> Array:
        return np.column_stack([sums, *self.statistic.traits(sums.T[: self.statistic.own])])

    @cached_property
    def kind_totals(self) -> Array:
        """What the totals lose with one cell of each kind."""
        rest = self._with_traits(self.member_sums[self.kind_member] - self.kind_sums)
        return np.asarray(self.member_totals[self.kind_member] - rest)

    @cached_property
    def reader_totals(self) -> Array:
        return sums_by(self.member_reader, self.member_totals)

    @cached_property
    def case_totals(self) -> Array:
        from scipy.sparse import coo_array

        cells = coo_array((np.ones(len(self.cell_case)), (self.cell_case, self.cell_kind)))
        return np.asarray(cells @ self.kind_totals)

    @cached_property
    def by_reader(self) -> Leverage:
        return self._leverage(self.readers, self.reader_totals, self.scheme in ("both", "readers"))

    @cached_property
    def by_case(self) -> Leverage:
        return self._leverage(self.cases, self.case_totals, self.scheme != "readers")

    @cached_property
    def by_cell(self) -> Leverage:
        cells = self.readers[self.member_reader[self.cell_member]] << 32 | self.cases[self.cell_case]
        return self._leverage(cells, self.kind_totals, self.scheme == "both", self.cell_kind)

    def _leverage(self, units: Array, lost: Array, random: bool, kind: Array | None = None) -> Leverage:
        kind = np.arange(len(units)) if kind is None else kind
        sizes = self.statistic.sizes(lost.T)
        if not random:
            return Leverage(units, np.zeros((len(self.estimate), len(lost))), kind, sizes)
        with np.errstate(invalid="ignore"):
            moves = self.estimate[:, None] - self.statistic(np.ascontiguousarray((self.totals - lost).T))
        # A unit without which the figure is undefined tells nothing about its variance.
        moves[~np.isfinite(moves)] = 0
        moves -= (moves @ np.bincount(kind))[:, None] / len(units)
        return Leverage(units, moves * np.sqrt(1 - 1 / len(units)), kind, sizes)


def _scheme(wanted: Scheme, readers: int, cases: int) -> Scheme:
    if wanted == "decisions":
        return wanted
    if readers < FEW_READERS:
        return "cases"
    return "readers" if cases == 1 else wanted
