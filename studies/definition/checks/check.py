"""Checking a whole study, whether it lies in a folder or is a draft on the server."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from studies.definition.case_table.matching import Matching, rename_and_unround
from studies.definition.case_table.publishing import kept_column_faults
from studies.definition.case_table.reading import read_cases
from studies.definition.case_table.rounding import unrounded
from studies.definition.cases import Case, Grid
from studies.definition.column_names import case_table_columns, reserved_names
from studies.definition.faults import STUDY_FILE, Fault, FaultyStudy, Key
from studies.definition.study import Definition
from studies.definition.study_file import parsing, yaml_text

from . import rules
from .case_rules import MediumUse, TableCheck
from .feasibility import feasibility
from .ignored import ignored_keys
from .plan_rules import plan_faults

TABLE_FILES = ("cases.csv", "cases.xlsx", "cases.tsv")


@dataclass
class Checked:
    """A study as far as it could be read. It can run when it has no faults; notes are for information."""

    data: Any = None
    grid: Grid | None = None
    definition: Definition | None = None
    cases: list[Case] = field(default_factory=list)
    uses: list[MediumUse] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    notes: list[Fault] = field(default_factory=list)

    def excuse(self) -> None:
        """Where no launch is at stake, what only bars one is a note."""
        self.notes[:0] = [fault for fault in self.faults if fault.excusable]
        self.faults = [fault for fault in self.faults if not fault.excusable]


def check(
    data: Any,
    grid: Grid | None,
    files: Collection[str],
    lines: Mapping[Key, int] | None = None,
    unread: Fault | None = None,
) -> Checked:
    """Check a definition's data, its case table and the paths of its files against each other.

    `unread` says why there is no case table, where one was given.
    """
    definition, tasks, faults = parsing.parse_definition(data) if data is not None else (None, [], [])
    task_faults = list(rules.task_faults(tasks))
    faults += task_faults
    cases = read_cases(tasks, grid) if grid else []
    notes: list[Fault] = []
    if definition:
        faults += [*rules.study_faults(definition), *plan_faults(definition, grid)]
        faults += ignored_keys(definition, cases, faults)
        notes += rules.notes(definition)
        for finding in feasibility(definition, cases, datetime.now(UTC)):
            (faults if finding.excusable else notes).append(finding)
    faults = sorted((replace(fault, line=_line(fault.key, lines or {})) for fault in faults), key=lambda f: f.line or 0)
    if grid is None:
        missing = Fault(f"Give exactly one case table: {' or '.join(TABLE_FILES)}.", TABLE_FILES[0])
        return Checked(data, grid, definition, faults=[*faults, unread or missing])
    table = TableCheck(grid, files, gives_advice=definition is None or definition.gives_advice)
    table.table(cases)
    # A task whose answers are at fault would make every row look wrong.
    if tasks and cases and not any(fault.key[2:3] in (("answer",), ("advice",), ()) for fault in task_faults):
        table.tasks(tasks, cases)
    if definition:
        table.batches(definition, cases)
        table.names(definition, reserved_names(tasks) - case_table_columns())
        faults += kept_column_faults(definition, grid, cases, files)
    faults += sorted(dict.fromkeys(table.faults), key=lambda fault: fault.row or 0)
    return Checked(data, grid, definition, cases, table.uses, faults, [*notes, *table.notes])


def check_folder(folder: Path, as_shown: bool = True) -> Checked:
    """`as_shown` reads a workbook's numbers and dates in their display formats."""
    data, lines, grid, unparsed, unread = None, None, None, [], None
    files = files_in(folder)
    names = {name.lower(): name for name in files}
    if STUDY_FILE not in names:
        return Checked(faults=[Fault(f"There is no such file in {folder}. `firstread new DIR` writes a study folder.")])
    try:
        with (folder / names[STUDY_FILE]).open("rb") as file:
            data, lines = yaml_text.parse(file.read(yaml_text.MAX_BYTES + 1))
    except FaultyStudy as faulty:
        unparsed = faulty.faults
    tables = [names[name] for name in TABLE_FILES if name in names]
    try:
        grid = read_table(folder / tables[0], as_shown=as_shown) if len(tables) == 1 else None
    except FaultyStudy as faulty:
        (unread,) = faulty.faults
    if grid:
        grid = rename_and_unround(grid, Matching(), tasks=()) | {"file": grid["file"]}  # A folder has no thresholds.
    checked = check(data, grid, files, lines, unread)
    checked.faults[:0] = unparsed
    return checked


def read_table(path: Path, sheet: str | None = None, expect: Collection[str] = (), as_shown: bool = True) -> Grid:
    from metrics.table import TableError
    from metrics.table.files import is_workbook, read_grid

    try:
        frame = read_grid(path, sheet=sheet, expect=expect, as_shown=as_shown)
        stored = read_grid(path, sheet=sheet, expect=expect) if as_shown and is_workbook(path) else None
    except TableError as error:
        raise FaultyStudy([Fault(str(error), path.name)]) from error
    columns = [str(column) for column in frame.columns]
    grid = Grid(file=path.name, columns=columns, rows=frame.to_numpy().tolist(), numbers=frame.index.tolist())
    if stored is not None:
        stored = stored.reindex(index=frame.index, columns=frame.columns, fill_value="")
        for column in columns:
            exact = list(map(unrounded, frame[column], stored[column]))
            if exact != list(frame[column]):
                grid.setdefault("unrounded", {})[column] = exact
    return grid


def files_in(folder: Path) -> list[str]:
    """The paths of a folder's files. Hidden ones, and links that lead out of it, are not among them."""
    root = folder.resolve()
    found = (
        path.relative_to(root) for path in root.rglob("*") if path.is_file() and path.resolve().is_relative_to(root)
    )
    return sorted(path.as_posix() for path in found if not any(part.startswith(".") for part in path.parts))


def _line(key: Key, lines: Mapping[Key, int]) -> int | None:
    return next((lines[key[:depth]] for depth in range(len(key), 0, -1) if key[:depth] in lines), None)
