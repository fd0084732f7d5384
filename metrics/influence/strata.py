"""Which rows form which group: by columns of the table, and by splitting readers at the median."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from metrics.influence.details import Attributes, Split
from metrics.influence.task import Task
from metrics.options import Options
from metrics.statistics import codes
from metrics.statistics.groups import attribute_labels, crossed_groups
from metrics.statistics.resampling.ordering import canonical_numbers, hash_levels, hash_rows, scramble
from metrics.statistics.resampling.rows import Array
from metrics.table import DecisionTable

MEDIAN_SPLITS = ("skill", "confidence_level")
UNKNOWN, LOW, HIGH = range(3)
LEVEL_NAMES = np.array(["", "low", "high"], dtype=object)


@dataclass(frozen=True, eq=False)
class Strata:
    by: Attributes
    groups: list[tuple[dict[str, str], Array]]  # each group's levels and its rows
    half: Array | int = 0  # each row's half, where a median split is cross-fitted
    split: Split = ""


def stratify(task: Task, by: Attributes, options: Options) -> Strata:
    table = task.table
    column_labels = {name: attribute_labels(table, name) for name in by if not is_median_split(table, name)}
    if len(column_labels) == len(by):
        return Strata(by, crossed_groups(column_labels, len(table)))

    half: Array | int = 0
    split: Split = "biased"
    if options.split == "cross-fitted":
        split = "cross-fitted"
        reader, case = _number_without_names(task, column_labels.values())
        half = split_into_halves(reader, case, table.right("initial"), table.right("final"))

    labels = {}
    for name in by:
        if name in column_labels:
            labels[name] = column_labels[name]
        else:
            levels = median_split(task.units.reader, _scores_to_split(table, name), half)
            labels[name] = LEVEL_NAMES[levels]
    return Strata(by, crossed_groups(labels, len(table)), half, split)


def is_median_split(table: DecisionTable, name: str) -> bool:
    """Whether the analysis derives this attribute. A column of the same name comes first."""
    return name in MEDIAN_SPLITS and name not in table.frame


def _scores_to_split(table: DecisionTable, name: str) -> Array:
    """Each row's part in its reader's score, or NaN."""
    if name == "confidence_level":
        return table.numbers("initial_confidence")
    scorable = table.given("initial") & table.known_truth()
    return np.where(scorable, table.right("initial"), np.nan)


def _number_without_names(task: Task, attributes: Iterable[Array]) -> tuple[Array, Array]:
    """Number readers and cases by all that is known of their rows.

    That order settles the ties between those who have the same right and wrong answers.
    """
    confidence = np.nan_to_num(task.table.numbers("initial_confidence"), nan=-1)
    parts = [hash_rows(transition.values) + transition.used for transition in task.transitions]
    parts.append(hash_rows(confidence[:, None]))
    decision_hashes = hash_rows(np.column_stack(parts))

    row_hashes = decision_hashes
    for labels in attributes:
        level = codes(labels)
        row_hashes = row_hashes + scramble(hash_levels(level, decision_hashes)[level])
    return canonical_numbers(task.units.reader, task.units.cluster, row_hashes)


def split_into_halves(reader: Array, case: Array, initial: Array, final: Array) -> Array:
    """0 or 1 for each row: half of each reader's cases, the same for readers who saw the same cases.

    `initial` and `final` say which answers were right. The cases are sorted by their gain and their difficulty, and
    dealt out in turn. So the halves are alike, and no seed, option or name can draw them anew.
    """
    row_hashes = hash_rows(np.column_stack([initial, final]).astype(int))
    reader, case = canonical_numbers(reader, case, row_hashes)

    reads = np.bincount(case)
    right_before = np.bincount(case, initial)
    right_after = np.bincount(case, final)
    accuracy = right_before / reads
    gain = (right_after - right_before) / reads
    case_rank = np.argsort(np.lexsort((accuracy, gain)))

    # A cell is one reader's rows on one case. Cells are sorted by reader, and then by the case's rank.
    case_count = len(case_rank)
    cells, cell_of_row = np.unique(reader * case_count + case_rank[case], return_inverse=True)
    cell_reader = cells // case_count
    index_within_reader = np.arange(len(cells)) - np.searchsorted(cell_reader, cell_reader)
    # 0, 1, 1, 0 and again, so that neither half always has the higher of a pair.
    cell_half = (index_within_reader + 1) // 2 % 2
    return np.asarray(cell_half[cell_of_row])


def median_split(reader: Array, scores: Array, half: Array | int) -> Array:
    """For each row, LOW if its reader scores at or below the median reader, HIGH if above, and UNKNOWN without a score.

    With halves, a row is classed by its reader's other half. A reader who was unlucky would otherwise be classed as
    weak and then be seen to gain, though no different from the rest.
    """
    has_score = ~np.isnan(scores)
    if isinstance(half, int):
        return _classify_readers(reader, scores, has_score)
    by_first_half = _classify_readers(reader, scores, has_score & (half == 0))
    by_second_half = _classify_readers(reader, scores, has_score & (half == 1))
    return np.where(half == 0, by_second_half, by_first_half)


def _classify_readers(reader: Array, scores: Array, counted: Array) -> Array:
    """The level of each row's reader, by their mean score in the counted rows."""
    if not counted.any():
        return np.full(len(reader), UNKNOWN)
    reader_count = reader.max() + 1
    counts = np.bincount(reader[counted], minlength=reader_count)
    sums = np.bincount(reader[counted], weights=scores[counted], minlength=reader_count)
    means = sums / np.maximum(counts, 1)
    median = np.median(means[counts > 0])
    levels = np.where(means <= median + 1e-12, LOW, HIGH)
    levels[counts == 0] = UNKNOWN
    return levels[reader]
