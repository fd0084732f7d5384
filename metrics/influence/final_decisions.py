"""What is counted of final decisions alone, which every way of reading has."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from metrics.influence.case_mix import Adjustment, case_mix_adjustment
from metrics.influence.catalogue import METRICS, SECONDS, TYPICAL_SECONDS
from metrics.influence.estimates import Method
from metrics.influence.task import Task
from metrics.influence.transitions import has_positive_truth, rules_out_positive
from metrics.statistics.resampling.rows import Array
from metrics.table import DecisionTable
from metrics.ways import whole_seconds


class FinalTotals(NamedTuple):
    """The part of `tallies.Totals` that final decisions have, and their times."""

    n: Any
    final: Any
    positives: Any
    negatives: Any
    final_true_positives: Any
    final_true_negatives: Any
    timed: Any
    seconds: Any
    logged: Any  # timed, and above 0
    log_seconds: Any

    # Sums over readers.
    readers: Any = 0
    accuracies: Any = 0
    gains: Any = 0  # always 0, so that the formula of final accuracy serves here too


def tally_final_decisions(table: DecisionTable) -> Array:
    """A row for each of the table's, with the columns of `FinalTotals`."""
    right = table.right("final")
    if table.positive is None:
        positive = called_negative = np.zeros(len(table), dtype=bool)
    else:
        positive = has_positive_truth(table)
        called_negative = rules_out_positive(table, "final")

    seconds = whole_seconds(table)
    counts = FinalTotals(
        n=np.ones(len(table), dtype=bool),
        final=right,
        positives=positive,
        negatives=~positive,
        final_true_positives=positive & right,
        final_true_negatives=~positive & called_negative,
        timed=~np.isnan(seconds),
        seconds=np.nan_to_num(seconds),
        logged=seconds > 0,
        log_seconds=np.log(seconds, out=np.zeros(len(table)), where=seconds > 0),
    )
    decision_columns = FinalTotals._fields.index("readers")
    return np.column_stack(counts[:decision_columns])


def method_for_final_decisions(task: Task) -> Method:
    metrics = [METRICS["accuracy_final"]]
    if task.table.positive is not None:
        metrics += [METRICS["sensitivity_final"], METRICS["specificity_final"]]
    if task.table.has("final_seconds"):
        metrics += [SECONDS, TYPICAL_SECONDS]
    return replace(task.method, metrics=metrics, totals_type=FinalTotals, reader_columns=2, reader_terms=_reader_terms)


def _reader_terms(sums: Array) -> list[Array]:
    n, right = sums
    has_decisions = np.minimum(n, 1)
    accuracy = right / np.maximum(n, 1)
    return [has_decisions, accuracy]


def adjustments_by_metric(
    task: Task, values: Array, first_rows: Array, second_rows: Array, *, for_cases: bool, for_positions: bool
) -> dict[str, Adjustment]:
    """The part of each difference between two groups that their mix of cases, or of positions, explains."""
    rows = np.concatenate([first_rows, second_rows])
    in_first = np.arange(len(rows)) < len(first_rows)
    position = task.table.numbers("position")[rows]
    case = np.zeros(len(rows), dtype=int)
    if for_cases and task.units.case is not None:
        case = task.units.case[rows]

    # Accuracy is the average reader's, so each reader weighs the same within a group. The others are over decisions.
    reader_in_group = 2 * task.units.reader[rows] + in_first
    equal_readers = 1 / np.bincount(reader_in_group)[reader_in_group]
    counts = FinalTotals(*values[rows].T)
    outcomes_and_weights = {
        "accuracy_final": (counts.final, equal_readers),
        "sensitivity_final": (counts.final_true_positives, counts.positives),
        "specificity_final": (counts.final_true_negatives, counts.negatives),
        SECONDS.id: (counts.seconds, counts.timed),
        TYPICAL_SECONDS.id: (counts.log_seconds, counts.logged),
    }

    adjustments = {}
    for metric_id, (outcome, weight) in outcomes_and_weights.items():
        counted = weight > 0
        if not counted.any():
            continue
        counted_positions = None
        if for_positions and np.isfinite(position[counted]).any():
            counted_positions = position[counted]
        adjustments[metric_id] = case_mix_adjustment(
            outcome[counted], case[counted], in_first[counted], weight[counted], counted_positions
        )
    return adjustments
