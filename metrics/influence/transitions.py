"""From the decision table to the counts of one transition, and to the rows that count in it."""

from dataclasses import dataclass

import numpy as np

from metrics.influence.tallies import Totals, tally_decisions
from metrics.statistics.resampling.rows import Array
from metrics.table import DecisionTable
from metrics.table.decisions import DecisionPair
from metrics.table.roles import UNCERTAIN


@dataclass(frozen=True, eq=False)
class Transition:
    """The move from one answer to a later one, in one task. Each array has an entry for every row of the task."""

    step: DecisionPair
    values: Array  # from `tally_decisions`
    used: Array  # the rows that count: those with a recommendation, a truth and both answers
    left_out: dict[str, int]  # the other rows, by reason
    confidence_before: Array
    confidence_change: Array

    @property
    def name(self) -> str:
        return self.step.name

    @property
    def counts(self) -> Totals:
        """The columns of `values` by name."""
        return Totals(*self.values.T)


def tally_transition(table: DecisionTable, step: DecisionPair) -> Transition:
    used, left_out = _usable_rows(table, step)
    confidence_before = table.numbers(f"{step.before}_confidence")
    confidence_change = table.numbers(f"{step.after}_confidence") - confidence_before

    columns = (step.before, "advice", step.after)
    positive = None
    called_negative = []
    if table.positive is not None:
        positive = has_positive_truth(table)
        called_negative = [rules_out_positive(table, column) for column in columns]

    values = tally_decisions(
        right=[table.right(column) for column in columns],
        agreed_before=table.same(step.before, "advice"),
        agreed=table.same(step.after, "advice"),
        changed=table.changed(step.before, step.after),
        confidence_change=confidence_change,
        positive=positive,
        passed=called_negative,
    )
    return Transition(step, values, used, left_out, confidence_before, confidence_change)


def _usable_rows(table: DecisionTable, step: DecisionPair) -> tuple[Array, dict[str, int]]:
    """The rows that count, and how many are left out for each reason. A row counts under its first reason only."""
    unusable_by_reason = {
        "no advice was shown": ~table.given("advice") | (table.labels("support") == "none"),
        "the AI abstained": ~table.recommended(),
        "the case has no truth": ~table.given("truth"),
        "the truth is uncertain": ~table.known_truth(),
        f"there is no {step.before} answer": ~table.given(step.before),
        f"there is no {step.after} answer": ~table.given(step.after),
    }
    used = np.ones(len(table), dtype=bool)
    left_out = {}
    for reason, unusable in unusable_by_reason.items():
        count = int((used & unusable).sum())
        if count > 0:
            left_out[reason] = count
        used &= ~unusable
    return used, left_out


def has_positive_truth(table: DecisionTable) -> Array:
    return np.asarray(table.classes("truth") == table.positive)


def rules_out_positive(table: DecisionTable, column: str) -> Array:
    """Where the answer is neither the positive class nor "uncertain"."""
    answers = table.classes(column)
    return np.asarray((answers != table.positive) & (answers != UNCERTAIN))
