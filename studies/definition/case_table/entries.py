"""Truth and exclusions that were entered case by case. They lie over the uploaded table, and so outlast it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from studies.definition.cases import Case, Grid
from studies.definition.tasks import Task

ENTERED_COLUMNS = ("truth", "excluded")


@dataclass(frozen=True)
class Entry:
    """One cell. `index` is its case's place in the table, or None while a new table has no such case.

    `in_table` is what the table itself says there now, and `overrides` what it said when this was entered.
    `content` is a hash of what the case shows. With `by_content` the id is not to be trusted, as a row number is not.
    """

    column: str
    value: str
    task: str
    case: str
    index: int | None = None
    overrides: str = ""
    in_table: str = ""
    content: str = ""
    by_content: bool = False

    @property
    def differs(self) -> bool:
        return self.value != self.in_table

    @property
    def disputed(self) -> bool:
        """Whether a later table says something new about this cell, or has lost its case. Someone must then choose."""
        if self.index is None:
            return bool(self.value)
        return self.in_table not in ("", self.value, self.overrides)


def value_of(case: Case, column: str) -> str:
    return case.truth if column == "truth" else case.exclusion


def detach_entries(entries: Iterable[Entry]) -> list[Entry]:
    """For another table, in which their cases must be found again."""
    return [replace(entry, index=None, in_table="") for entry in entries]


def attach_entries(
    entries: Sequence[Entry], tasks: Sequence[Task], cases: Sequence[Case], numbered: bool
) -> list[Entry]:
    """Each entry with its case among those of the bare table. `numbered` says that their ids are row numbers."""
    shown = {task.name: [view.column for view in task.views] or task.shown_columns for task in tasks}
    contents = [_hash(case[column] for column in shown.get(case.task, ())) for case in cases]
    by_id: dict[tuple[str, str], list[int]] = defaultdict(list)
    by_content: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, case in enumerate(cases):
        by_id[case.task, case.id].append(index)
        by_content[case.task, contents[index]].append(index)

    def find(entry: Entry) -> int | None:
        fitting = by_id[entry.task, entry.case]
        if entry.by_content:
            alike = by_content[entry.task, entry.content]
            fitting = [index for index in fitting if contents[index] == entry.content] or alike
        return fitting[0] if len(fitting) == 1 else None

    taken = {(entry.index, entry.column) for entry in entries if entry.index is not None}
    found = []
    for entry in entries:
        if entry.index is None:
            place = find(entry)
            if place is None or (place, entry.column) in taken:
                found.append(entry)
                continue
            taken.add((place, entry.column))
        else:
            place = entry.index
        case = cases[place]
        entry = replace(entry, index=place, in_table=value_of(case, entry.column))
        # While the columns or the task are being edited, the case may have no name. It then keeps its last one.
        if case.id and case.task in shown:
            entry = replace(entry, task=case.task, case=case.id, content=contents[place], by_content=numbered)
        found.append(entry)
    return found


def with_entries(grid: Grid, entries: Iterable[Entry]) -> Grid:
    columns, rows = list(grid["columns"]), [list(row) for row in grid["rows"]]
    for entry in entries:
        if entry.index is None or not entry.differs:
            continue
        names = [name.lower() for name in columns]
        if entry.column not in names:
            names.append(entry.column)
            columns.append(entry.column)
            rows = [[*row, ""] for row in rows]
        rows[entry.index][names.index(entry.column)] = entry.value
    return Grid(file=grid["file"], columns=columns, rows=rows, numbers=grid["numbers"])


def _hash(cells: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(cells).encode()).hexdigest()[:16]
