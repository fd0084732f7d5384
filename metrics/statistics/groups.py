"""Splitting a decision table into groups by the values of its columns."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.statistics import Codes
from metrics.table import DecisionTable, TableError
from metrics.table.cells import natural_sort_key

EMPTY = "(empty)"


def attribute_labels(table: DecisionTable, column: str) -> NDArray[Any]:
    """Each row's level of a column. Empty cells form a level of their own."""
    if column not in table.frame:
        raise TableError(f"There is no column {column!r} to group by.")
    return np.where(table.given(column), table.labels(column), EMPTY)


def crossed_groups(labels: dict[str, NDArray[Any]], row_count: int) -> list[tuple[dict[str, str], Codes]]:
    """Each combination of levels that occurs, with its rows, in natural order.

    `labels` gives each row's level for each attribute. A row with the label "" is in no group.
    Without attributes, all rows are one group.
    """
    if not labels:
        return [({}, np.arange(row_count))]

    frame = pd.DataFrame(dict(enumerate(labels.values())))
    rows_by_key = frame.groupby(list(range(len(labels))), sort=False).indices
    groups = []
    for key, rows in rows_by_key.items():
        # With one attribute, pandas gives the level itself as the key.
        levels = key if isinstance(key, tuple) else (key,)
        if all(levels):
            groups.append((dict(zip(labels, levels, strict=True)), np.asarray(rows)))
    return sorted(groups, key=lambda group: _sort_key(group[0]))


def _sort_key(levels: dict[str, str]) -> list[Any]:
    return [natural_sort_key(level) for level in levels.values()]
