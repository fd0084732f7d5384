"""The rows of the Columns page: each thing that the design reads, with the column and the files that it gets."""

from collections.abc import Collection
from dataclasses import dataclass, field

from studies.definition import cells
from studies.definition.case_table.finder import FileFinder, folder_of
from studies.definition.case_table.matching import (
    ADVICE_SENTENCE,
    Matching,
    Role,
    column_of,
    column_roles,
    find_files,
    rename_columns,
)
from studies.definition.cases import Grid
from studies.drafts.review import Review
from studies.media.study import OVERLAYS
from studies.models import Study

from .guesses import guess_columns, guess_folder, holds_sentences

MOST_FOLDERS = 50


@dataclass
class Row:
    """`found` of its `total` names lead to a file. `folders` are those to choose from."""

    role: Role
    source: str
    guessed: bool
    prominent: bool
    samples: list[str]
    found: int = 0
    total: int = 0
    folder: str = ""
    guessed_folder: bool = False
    folders: list[str] = field(default_factory=list)


def rows_for(found: Review, sheet: Grid, matching: Matching, guessing: bool) -> list[Row]:
    wanted, finder = _wanted(found), FileFinder(found.paths)
    given = _given_sources(sheet, wanted, matching)
    shows_sentence = any(task.advice.text == ADVICE_SENTENCE.column for task in found.tasks)
    if guessing and ADVICE_SENTENCE in wanted and not shows_sentence:
        given[ADVICE_SENTENCE.column] = ""  # Whatever the sheet has under that name, readers do not see it.
    guessed = guess_columns(sheet, wanted, given, finder) if guessing else {}
    sources = given | guessed
    grid = rename_columns(sheet, matching.model_copy(update={"columns": sources}))
    prominent = {"truth"}
    if holds_sentences(column_of(grid, "advice")):
        prominent.add(ADVICE_SENTENCE.column)
    rows = []
    for role in wanted:
        source = sources.get(role.column, "")
        is_prominent = role.needed or bool(source) or role.column in prominent
        rows.append(Row(role, source, role.column in guessed, is_prominent, samples(column_of(grid, role.column))))
    _add_files([row for row in rows if row.role.names_files], grid, matching, finder, guessing)
    return rows


def samples(column: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, column)))[:3]


def _wanted(found: Review) -> list[Role]:
    """Until launch, advice from the table can be given a sentence here, or lose it."""
    gives_advice = not found.checked.definition or found.checked.definition.gives_advice
    wanted = column_roles(found.tasks, gives_advice)
    texts = {task.advice.text for task in found.tasks if task.advice.in_case_table}
    if gives_advice and found.study.state == Study.State.DRAFT and texts & {None, ADVICE_SENTENCE.column}:
        wanted = [role for role in wanted if role.column != ADVICE_SENTENCE.column]
        wanted.insert([role.column for role in wanted].index("advice") + 1, ADVICE_SENTENCE)
    return wanted


def _given_sources(sheet: Grid, wanted: list[Role], matching: Matching) -> dict[str, str]:
    """The columns that were chosen, and those that have a role's own name."""
    own = {name.lower(): name for name in sheet["columns"] if name not in matching.left_out}
    given = {}
    for column in (role.column for role in wanted):
        if column in matching.columns:
            if matching.columns[column] or column in own or column == "truth":
                given[column] = matching.columns[column]
        elif column in own and own[column] not in matching.columns.values():
            given[column] = own[column]
    return given


def _add_files(rows: list[Row], grid: Grid, matching: Matching, finder: FileFinder, guessing: bool) -> None:
    if guessing:
        matching = _with_guessed_folders(rows, grid, matching, finder)
    paths = find_files(grid, [row.role for row in rows], matching, finder)
    viewed = {path for row in rows if row.role.kind == "view" for path in paths[row.role.column]} & finder.paths
    for row in rows:
        if row.role.kind == "similar":
            continue
        names = column_of(grid, row.role.column)
        taken = viewed if row.role.kind in OVERLAYS else set()
        row.folder = matching.folders.get(row.role.column, "")
        _count_files(row, paths[row.role.column], finder, taken)
        if row.folder or row.found < row.total:
            row.folders = _folders_with(names, finder, row.folder)
        others = set(row.folders) - {folder_of(path) for path in viewed}
        if guessing and viewed and row.role.kind != "view" and not row.folder and len(others) == 1:
            row.folder, row.guessed_folder = others.pop(), True
            _count_files(row, finder.in_column(names, row.folder), finder, taken)


def _with_guessed_folders(rows: list[Row], grid: Grid, matching: Matching, finder: FileFinder) -> Matching:
    """For the columns in which no file is found as it is."""
    folders = dict(matching.folders)
    for row in rows:
        names = column_of(grid, row.role.column)
        if row.role.column in folders or finder.paths.intersection(finder.in_column(names)):
            continue
        if folder := guess_folder(names, finder):
            folders[row.role.column], row.guessed_folder = folder, True
    return matching.model_copy(update={"folders": folders})


def _count_files(row: Row, column: list[str], finder: FileFinder, taken: Collection[str]) -> None:
    paths = [cell for cell in column if cell.lower() not in ("", cells.NOTHING)]
    row.found, row.total = sum(path in finder.paths and path not in taken for path in paths), len(paths)
    row.samples = samples(paths)


def _folders_with(names: list[str], finder: FileFinder, chosen: str) -> list[str]:
    bare = [name.replace("\\", "/").rpartition("/")[2] for name in names if name][:MOST_FOLDERS]
    folders = {folder_of(path) for name in bare for path in finder.namesakes(name)}
    return sorted({*sorted(folders)[:MOST_FOLDERS], chosen} - {""})
