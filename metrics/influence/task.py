"""One task of the table, with what every part of the analysis needs of it."""

from dataclasses import dataclass

import numpy as np

from metrics.influence.details import Group
from metrics.influence.estimates import Method
from metrics.influence.transitions import Transition
from metrics.statistics import codes
from metrics.statistics.resampling.rows import Array, Rows
from metrics.statistics.resampling.sample import Scheme
from metrics.table import DecisionTable


@dataclass(frozen=True, eq=False)
class Units:
    """Each row's reader and case, as numbers, and which of them are resampled."""

    reader: Array
    case: Array | None  # None without a case column
    cluster: Array  # what is resampled as a case: the patient where there is one, the row where there is no case
    scheme: Scheme

    def rows(self, values: Array, half: Array | int = 0) -> Rows:
        return Rows(values, self.reader, self.cluster, half)

    def cases_differ(self, one: Array, other: Array) -> bool:
        """Whether two sets of rows are known to be of different cases."""
        if self.case is None:
            return False
        return not np.array_equal(np.unique(self.case[one]), np.unique(self.case[other]))


def number_units(table: DecisionTable, scheme: Scheme) -> Units:
    case = None
    if table.has("case"):
        case = codes(table.labels("case"))
    elif scheme == "both" and not table.has("patient"):
        scheme = "readers"
    cluster = np.arange(len(table)) if scheme == "decisions" else table.units()
    return Units(codes(table.labels("reader")), case, cluster, scheme)


@dataclass(frozen=True, eq=False)
class Task:
    group: Group  # empty where the table has one task
    table: DecisionTable
    units: Units
    method: Method
    transitions: list[Transition]  # the last is from the initial answer to the final one

    def group_at(self, transition: Transition) -> Group:
        """The group of this transition's results. It names the transition only where there are several."""
        if len(self.transitions) == 1:
            return self.group
        return {**self.group, "step": transition.name}
