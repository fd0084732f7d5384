"""From the decision table to arrays: who decided what, and which rows are recommendations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metrics.influence.tallies import Totals, tally_decisions
from metrics.statistics import codes
from metrics.statistics.resampling.rows import Array, Rows
from metrics.statistics.resampling.sample import Scheme
from metrics.table import DecisionTable
from metrics.table.decisions import DecisionPair
from metrics.table.roles import UNCERTAIN


@dataclass(frozen=True, eq=False)
class Units:
    """Each row's reader and case, as numbers."""

    reader: Array
    case: Array | None
    unit: Array  # what is resampled as a case: the patient where there is one, the row where there is no case
    scheme: Scheme

    def rows(self, values: Array) -> Rows:
        return Rows(values, self.reader, self.unit)

    def cases_differ(self, one: Array, other: Array) -> bool:
        """Whether two sets of rows are of different cases."""
        return self.case is not None and not np.array_equal(np.unique(self.case[one]), np.unique(self.case[other]))


def units_of(table: DecisionTable, wanted: Scheme) -> Units:
    case = codes(table.labels("case")) if table.has("case") else None
    if case is None and not table.has("patient") and wanted == "both":
        wanted = "readers"
    unit = np.arange(len(table)) if wanted == "decisions" else table.units()
    return Units(codes(table.labels("reader")), case, unit, wanted)


@dataclass(frozen=True, eq=False)
class Transition:
    """One step of one task. The arrays have an entry for every row of the task, and `used` says which count."""

    step: DecisionPair
    values: Array
    used: Array
    left_out: dict[str, int]
    confidence: Array  # before the step
    confidence_change: Array

    @property
    def counts(self) -> Totals:
        """The columns of `values` by name."""
        return Totals(*self.values.T)


def transition(table: DecisionTable, step: DecisionPair) -> Transition:
    before, after = step.before, step.after
    unusable = {
        "no advice was shown": ~table.given("advice") | (table.labels("support") == "none"),
        "the AI abstained": ~table.recommended(),
        "the case has no truth": ~table.given("truth"),
        "the truth is uncertain": ~table.known_truth(),
        f"there is no {before} answer": ~table.given(before),
        f"there is no {after} answer": ~table.given(after),
    }
    used, left_out = np.ones(len(table), dtype=bool), {}
    for reason, rows in unusable.items():
        if count := int((used & rows).sum()):
            left_out[reason] = count
        used &= ~rows
    confidence = table.numbers(f"{before}_confidence")
    change = table.numbers(f"{after}_confidence") - confidence
    columns = before, "advice", after
    values = tally_decisions(
        right=[table.right(column) for column in columns],
        agreed_before=table.same(before, "advice"),
        agreed=table.same(after, "advice"),
        changed=table.changed(before, after),
        confidence_change=change,
        **by_class(table, *columns),
    )
    return Transition(step, values, used, left_out, confidence, change)


def by_class(table: DecisionTable, *columns: str) -> dict[str, Any]:
    """Which cases are positive, and which answers in each column rule the positive class out."""
    if (positive := table.positive) is None:
        return {}
    answers = [table.classes(column) for column in columns]
    passed = [(answer != positive) & (answer != UNCERTAIN) for answer in answers]
    return {"positive": table.classes("truth") == positive, "passed": passed}
