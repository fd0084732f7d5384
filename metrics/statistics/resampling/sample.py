"""One group's estimates and its three jackknives: by reader, by case, and by the cell where the two meet."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from metrics.caveats import THESE_CASES, THESE_READERS, TOO_NARROW
from metrics.sizes import FEW_READERS, FEWEST_CASES

from .ordering import hash_rows, renumber, scramble
from .rows import Array, Rows, Statistic

# What is taken as a random sample.
Scheme = Literal["both", "readers", "cases", "decisions"]
RESAMPLED = {"both": "readers and cases", "readers": "readers", "cases": "cases", "decisions": "decisions"}
SCHEME_CAVEATS = {"both": None, "readers": THESE_CASES, "cases": THESE_READERS, "decisions": TOO_NARROW}


@dataclass(frozen=True, eq=False)
class Jackknife:
    """How far leaving out each unit (a reader, a case or a cell) moves each figure.

    Units that are known to move the figures alike share a column.
    """

    units: Array  # ascending
    influence: Array  # figures × columns, scaled so that its squares add up to the variance
    column: Array  # of each unit
    sizes: Array  # laid out as `influence`, or with one row for all figures

    @cached_property
    def variance(self) -> Array:
        units_per_column = np.bincount(self.column, minlength=self.influence.shape[1])
        return np.asarray(self.influence**2 @ units_per_column)

    def influence_of(self, units: Array) -> Array:
        return self._look_up(self.influence, units)

    def sizes_of(self, units: Array) -> Array:
        return self._look_up(self.sizes, units)

    def _look_up(self, values: Array, units: Array) -> Array:
        """Each unit's column of `values`, or 0 for a unit that is not in this group."""
        index = np.searchsorted(self.units, units).clip(max=len(self.units) - 1)
        in_group = self.units[index] == units
        return np.where(in_group, values[:, self.column[index]], 0)


def sum_rows_by(owner: Array, values: Array) -> Array:
    """Add up the rows of `values` for each owner. Owners are numbered from 0 without gaps."""
    order = np.argsort(owner, kind="stable")
    starts = np.flatnonzero(np.diff(owner[order], prepend=-1))
    if len(starts) == len(owner):
        return values[order]
    return np.add.reduceat(values[order], starts, dtype=np.result_type(values, np.int32))


class Sample:
    """A group's decisions, gathered so that the jackknives and the bootstrap are quick.

    A *member* is what has reader terms: a reader, or one half of a cross-fitted reader.
    A *cell* is one reader's decisions on one case, or on one patient.
    Cells of one member that have equal sums are of one *kind*, and are computed once.
    """

    def __init__(self, rows: Rows, statistic: Statistic, wanted: Scheme = "both") -> None:
        self.statistic = statistic
        self.readers, reader = renumber(rows.reader)
        self.cases, case = renumber(rows.case)
        members, member = renumber(2 * reader + rows.half)
        self.member_reader = members // 2
        self.scheme = _possible_scheme(wanted, len(self.readers), len(self.cases))
        if self.scheme == "readers":
            # Cases are fixed, so all of a member's decisions are one cell.
            self.cases, case = renumber(members[member] % 2)

        cell_keys = reader * len(self.cases) + case
        _, first_row, cell = np.unique(cell_keys, return_index=True, return_inverse=True)
        self.cell_member = member[first_row]
        self.cell_case = case[first_row]
        cell_sums = sum_rows_by(cell, rows.values)

        kind_keys = hash_rows(cell_sums) + scramble(self.cell_member)
        _, first_cell, self.cell_kind, cells_per_kind = np.unique(
            kind_keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.kind_sums = cell_sums[first_cell].astype(float)
        self.kind_member = self.cell_member[first_cell]

        self.member_sums = sum_rows_by(self.kind_member, self.kind_sums * cells_per_kind[:, None])
        self.member_totals = self._with_reader_terms(self.member_sums)
        self.totals = self.member_totals.sum(axis=0)
        self.estimate = statistic(self.totals)

    @property
    def readers_are_random(self) -> bool:
        return self.scheme in ("both", "readers")

    @property
    def cases_are_random(self) -> bool:
        """Under the scheme "decisions", each decision stands as a case."""
        return self.scheme != "readers"

    @property
    def has_few_cases(self) -> bool:
        """Whether cases are resampled, and are too few for a bootstrap to show how far they vary."""
        return self.scheme in ("both", "cases") and len(self.cases) < FEWEST_CASES

    def _with_reader_terms(self, sums: Array) -> Array:
        terms = self.statistic.reader_terms(sums.T[: self.statistic.reader_columns])
        return np.column_stack([sums, *terms])

    @cached_property
    def kind_totals(self) -> Array:
        """What the totals lose with one cell of each kind."""
        without_cell = self._with_reader_terms(self.member_sums[self.kind_member] - self.kind_sums)
        return np.asarray(self.member_totals[self.kind_member] - without_cell)

    @cached_property
    def reader_totals(self) -> Array:
        """What the totals lose with each reader."""
        return sum_rows_by(self.member_reader, self.member_totals)

    @cached_property
    def case_totals(self) -> Array:
        """What the totals lose with each case."""
        from scipy.sparse import coo_array

        ones = np.ones(len(self.cell_case))
        kinds_in_case = coo_array((ones, (self.cell_case, self.cell_kind)))
        return np.asarray(kinds_in_case @ self.kind_totals)

    @cached_property
    def by_reader(self) -> Jackknife:
        column = np.arange(len(self.readers))
        return self._jackknife(self.readers, column, self.reader_totals, is_random=self.readers_are_random)

    @cached_property
    def by_case(self) -> Jackknife:
        column = np.arange(len(self.cases))
        return self._jackknife(self.cases, column, self.case_totals, is_random=self.cases_are_random)

    @cached_property
    def by_cell(self) -> Jackknife:
        reader = self.readers[self.member_reader[self.cell_member]]
        case = self.cases[self.cell_case]
        # A number for each cell that is the same in every group.
        cells = (reader << 32) | case
        return self._jackknife(cells, self.cell_kind, self.kind_totals, is_random=self.scheme == "both")

    def _jackknife(self, units: Array, column: Array, lost_totals: Array, *, is_random: bool) -> Jackknife:
        sizes = self.statistic.sizes(lost_totals.T)
        if not is_random:
            no_influence = np.zeros((len(self.estimate), len(lost_totals)))
            return Jackknife(units, no_influence, column, sizes)

        with np.errstate(invalid="ignore"):
            remaining_totals = np.ascontiguousarray((self.totals - lost_totals).T)
            influence = self.estimate[:, None] - self.statistic(remaining_totals)
        # A unit without which the figure is undefined tells nothing about its variance.
        influence[~np.isfinite(influence)] = 0
        summed = influence @ np.bincount(column)
        influence -= summed[:, None] / len(units)
        return Jackknife(units, influence * np.sqrt(1 - 1 / len(units)), column, sizes)


def _possible_scheme(wanted: Scheme, reader_count: int, case_count: int) -> Scheme:
    """The wanted scheme, unless there are too few readers or cases to take them as a sample."""
    if wanted == "decisions":
        return wanted
    if reader_count < FEW_READERS:
        return "cases"
    if case_count == 1:
        return "readers"
    return wanted
