"""Truth and excluded cases that arrive after the case table, from histology or a panel."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from studies.definition.base import UNCERTAIN, UNSTORABLE
from studies.definition.case_table.entries import ENTERED_COLUMNS, Entry, value_of
from studies.definition.case_table.matching import ROW_NUMBER, Matching, column_of
from studies.definition.case_table.reading import read_cases
from studies.definition.case_table.rounding import with_all_digits
from studies.definition.cases import Case, Grid
from studies.definition.checks.check import read_table
from studies.definition.faults import FaultyStudy
from studies.definition.study_file import parsing
from studies.definition.tasks import Task
from studies.drafts.contents import entries_of, sheet_of
from studies.drafts.sheets import store_entries
from studies.lifecycle.corrections import refuse_names
from studies.models import Draft, Sheet, Study
from studies.refusals import Refused

from .case_tables import cells_as_shown
from .changes import changing_draft

MAX_CELL = 2_000
MAX_TABLE_BYTES = 10_000_000


@dataclass(frozen=True)
class TruthUpdate:
    """What is now known of a case. None leaves a value as it is."""

    case: str
    task: str = ""
    truth: str | None = None
    excluded: str | None = None


def truth_column_names(draft: Draft, sheet: Sheet) -> dict[str, list[str]]:
    """What a table of later truth may call each of its columns: as the uploaded table does, or as the study does."""
    matched = sheet.matching.get("columns", {})
    own = {column: matched.get(column, "") for column in ("case", "task", *ENTERED_COLUMNS)}
    if own["case"] == ROW_NUMBER:
        # Such a table knows its cases by what they show.
        shown = [column for task in parsing.parse_definition(draft.data)[1] for column in task.shown_columns]
        own["case"] = matched.get(shown[0], shown[0]) if shown else ""
    return {column: [name, column] if name.lower() not in ("", column) else [column] for column, name in own.items()}


def read_truth_updates(study: Study, file: IO[bytes]) -> list[TruthUpdate]:
    """From a table of cases with their truth or exclusion. An empty cell leaves its case as it is."""
    draft = Draft.objects.defer("media").get(study=study)
    sheet = sheet_of(draft)
    names = truth_column_names(draft, sheet)
    grid = _read(study, file, [name for alternatives in names.values() for name in alternatives])
    present = {name.lower() for name in grid["columns"]}
    found = {column: next((name for name in names[column] if name.lower() in present), "") for column in names}
    if not found["case"] or not (found["truth"] or found["excluded"]):
        case, truth = " or ".join(names["case"]), " or ".join([*names["truth"], *names["excluded"]])
        raise Refused(f"The table needs a column called {case}, and one called {truth}.", "invalid")
    cells = {column: column_of(grid, name) for column, name in found.items()}
    cells["truth"] = column_of(with_all_digits(grid), found["truth"])
    if sheet.matching.get("columns", {}).get("case") == ROW_NUMBER and found["case"] != "case":
        cells["case"] = _row_numbers(cells["case"], column_of(sheet.grid, found["case"]))
    rows = zip(cells["case"], cells["task"], cells["truth"], cells["excluded"], strict=True)
    return [TruthUpdate(case, task, truth or None, excluded or None) for case, task, truth, excluded in rows]


def _read(study: Study, file: IO[bytes], expected: Sequence[str]) -> Grid:
    with TemporaryDirectory() as folder:
        path = Path(folder, "The table")
        with path.open("wb") as copy:
            shutil.copyfileobj(file, copy)
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise Refused(f"The table is larger than {MAX_TABLE_BYTES // 10**6} MB, which is the limit.", "invalid")
        try:
            return read_table(path, expect=expected, as_shown=cells_as_shown(study))
        except FaultyStudy as faulty:
            raise Refused(faulty.faults[0].message, "invalid") from faulty


def _row_numbers(cells: Sequence[str], column: Sequence[str]) -> list[str]:
    numbers = defaultdict(list)
    for number, cell in enumerate(column, 1):
        numbers[cell].append(str(number))
    for cell in cells:
        if len(numbers[cell]) != 1:
            raise Refused(f"'{cell}' is not in exactly one row of the case table. Name the cases in a column case.")
    return [numbers[cell][0] for cell in cells]


def set_truth(study: Study, verdicts: Sequence[TruthUpdate], revision: int | None = None) -> Draft:
    """Enter truth and exclusions in the draft. After launch, `editing.apply` then makes them count."""
    with changing_draft(study, revision) as (draft, sheet):
        tasks = parsing.parse_definition(draft.data)[1]
        if not draft.grid or not tasks:
            raise Refused("The study needs its case table and its question first.")
        cases = read_cases(tasks, draft.grid)
        values = _values(verdicts, tasks, cases, Matching.model_validate(sheet.matching))
        entries = entries_of(sheet)
        current = {(entry.index, entry.column): entry for entry in entries if entry.index is not None}
        reasons = set()
        for (index, column), value in values.items():
            case = cases[index]
            before = value_of(case, column)
            if earlier := current.get((index, column)):
                current[index, column] = replace(earlier, value=value, overrides=earlier.in_table)
            elif value != before:
                current[index, column] = Entry(column, value, case.task, case.id, index, overrides=before)
            if column == "excluded" and value not in ("", before):
                reasons.add(value)
        refuse_names(study, reasons)
        store_entries(sheet, [*current.values(), *(entry for entry in entries if entry.index is None)])
    return draft


def _values(
    verdicts: Sequence[TruthUpdate], tasks: Sequence[Task], cases: Sequence[Case], matching: Matching
) -> dict[tuple[int, str], str]:
    """By the case's place in the table and the column, in the study's spelling."""
    named = {task.name: task for task in tasks}
    places = {(case.task, case.id): index for index, case in enumerate(cases) if case.task in named}
    values: dict[tuple[int, str], str] = {}
    for verdict in verdicts:
        task = verdict.task.lower() or (tasks[0].name if len(tasks) == 1 else "")
        if (index := places.get((task, verdict.case))) is None:
            where = f" in the task '{task}'" if task else ". With several tasks, name each case's task"
            raise Refused(f"There is no case '{verdict.case}'{where}.")
        for column in ENTERED_COLUMNS:
            if (value := getattr(verdict, column)) is None:
                continue
            if len(value) > MAX_CELL or UNSTORABLE.search(value):
                raise Refused(f"Case '{verdict.case}': use {MAX_CELL:,} ordinary characters at most.", "invalid")
            if column == "truth":
                value = _truth(verdict.case, value.strip(), named[task], matching)
            else:
                value = replace(cases[index], cells={"excluded": value.strip()}).exclusion
            if values.setdefault((index, column), value) != value:
                raise Refused(f"The case '{verdict.case}' is given twice, with different values. Keep one.")
    return values


def _truth(case: str, cell: str, task: Task, matching: Matching) -> str:
    """The codes that were matched for the case table hold here too."""
    codes = matching.spellings.get(task.name, {}).get("truth", {})
    meant = cell if task.answer.understands_cell(cell) else codes.get(cell, cell)
    truth = task.answer.label_in_cell(meant)
    if task.answer.understands_cell(meant) and (truth != UNCERTAIN or truth in task.answer.classes):
        return truth
    if not task.answer.classes:
        raise Refused(f"Case '{case}': {task.answer.cell_problem(cell)}", "invalid")
    known = ", ".join([*task.answer.classes, *codes])
    raise Refused(f"Case '{case}': '{cell}' is not among the answers. Use one of: {known}.", "invalid")
