"""Finding the case table in an upload: among its files, and among a workbook's sheets."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from studies.definition.base import UNSTORABLE
from studies.definition.cases import Grid
from studies.definition.checks.check import TABLE_FILES, read_table
from studies.definition.checks.table_check import MAX_CASES
from studies.definition.faults import FaultyStudy
from studies.models import Study
from studies.versions.protocols import protocol_of

from .archives import SPREADSHEET_SUFFIXES, upload_error

MAX_TABLE_CHARACTERS = 50_000_000
MAX_SHEETS = 20
USUAL_COLUMNS = {"case", "image", "truth", "advice"}


def choose_table_file(paths: Collection[str], draft_has_table: bool) -> tuple[str, list[str]]:
    """Return the path of the case table and an empty list. If that is in doubt: no path, and the candidates.

    The candidates are the spreadsheets that lie in the fewest folders.
    """
    spreadsheets = [path for path in paths if path.lower().endswith(SPREADSHEET_SUFFIXES)]
    if not spreadsheets:
        return "", []
    depth = min(path.count("/") for path in spreadsheets)
    candidates = [path for path in spreadsheets if path.count("/") == depth]
    if draft_has_table and depth > 0:
        return "", candidates  # A spreadsheet among the media, such as a scanner's log, replaces no table.

    with_usual_name = [path for path in candidates if path.lower() in TABLE_FILES]
    likely = with_usual_name or candidates
    if len(likely) == 1:
        return likely[0], []
    return "", candidates


@dataclass
class UploadedTables:
    """What a spreadsheet holds."""

    grids: list[Grid] = field(default_factory=list)
    """The sheets that are tables, and not notes."""
    unread: list[str] = field(default_factory=list)
    """For each sheet that could not be read, a message that says why."""

    def find_case_table(self, current: Grid | None) -> Grid | None:
        """The sheet with the cases, or None if someone must choose it. `current` is the last uploaded table."""
        candidates = self._candidates(current)
        if len(candidates) == 1:
            return candidates[0]
        return None

    def _candidates(self, current: Grid | None) -> list[Grid]:
        if current:
            with_same_columns = [grid for grid in self.grids if grid["columns"] == current["columns"]]
            if with_same_columns:
                return with_same_columns
        with_usual_columns = [grid for grid in self.grids if _has_usual_columns(grid)]
        if with_usual_columns:
            return with_usual_columns
        if self.unread:
            return []  # A sheet that could not be read may be the one with the cases.
        return self.grids


def _has_usual_columns(grid: Grid) -> bool:
    columns = {name.lower() for name in grid["columns"]}
    return len(columns & USUAL_COLUMNS) > 1


def reads_cells_as_shown(study: Study) -> bool:
    """Whether a workbook is read in its display formats. A launched study keeps the way that its table was read."""
    if not study.version_id:
        return True
    return protocol_of(study).cells_as_shown


def read_uploaded_tables(study: Study, name: str, local_path: Path) -> UploadedTables:
    """Read the spreadsheet that was uploaded as `name`. Raises `FaultyStudy` if it cannot be taken."""
    with TemporaryDirectory() as folder:
        # Messages call the table by its file's name, so it is read from a copy that has the uploaded one.
        path = Path(folder, PurePosixPath(name).name)
        shutil.copy(local_path, path)
        sheets = _list_sheets(name, path)
        as_shown = reads_cells_as_shown(study)
        if len(sheets) > 1:
            tables = _read_sheets(path, sheets, as_shown)
        else:
            tables = UploadedTables([read_table(path, as_shown=as_shown)])

    if _count_characters(tables.grids) > MAX_TABLE_CHARACTERS:
        message = f"It has more than {MAX_TABLE_CHARACTERS:,} characters. Delete some columns."
        raise upload_error(message, name, code="table_too_large")
    for grid in tables.grids:
        _check_rows(grid)
    return tables


def _list_sheets(name: str, path: Path) -> Sequence[str]:
    # These bring pandas, which few web requests need.
    from metrics.table import TableError
    from metrics.table.files import sheet_names

    try:
        sheets = sheet_names(path)
    except TableError as error:
        raise upload_error(str(error), name, code="unreadable_table") from error
    if len(sheets) > MAX_SHEETS:
        message = f"It has more than {MAX_SHEETS} sheets. Save the cases' sheet by itself."
        raise upload_error(message, name, code="too_many_sheets")
    return sheets


def _read_sheets(path: Path, sheets: Sequence[str], as_shown: bool) -> UploadedTables:
    tables = UploadedTables()
    for sheet in sheets:
        label = UNSTORABLE.sub("", f"{path.name}, sheet “{sheet}”")
        try:
            grid = read_table(path, sheet, as_shown=as_shown)
        except FaultyStudy as faulty:
            message = f"{label} was left out. {faulty.faults[0].message}"
            tables.unread.append(UNSTORABLE.sub("", message))
            continue
        if grid["rows"] and len(grid["columns"]) > 1:
            grid["file"] = label
            tables.grids.append(grid)
    if not tables.grids:
        message = " ".join(["None of its sheets is a table of cases.", *tables.unread])
        raise upload_error(message, path.name, code="no_table_in_workbook")
    return tables


def _count_characters(grids: Sequence[Grid]) -> int:
    """With one separator for each cell."""
    characters = 0
    for grid in grids:
        for row in grid["rows"]:
            characters += sum(len(cell) + 1 for cell in row)
    return characters


def _check_rows(grid: Grid) -> None:
    row_count = len(grid["rows"])
    if row_count > MAX_CASES:
        message = f"It has {row_count:,} rows, and a study can have {MAX_CASES:,} cases."
        raise upload_error(message, grid["file"], code="too_many_cases")

    numbers = [1, *grid["numbers"]]
    rows = [grid["columns"], *grid["rows"]]
    for number, row in zip(numbers, rows, strict=True):
        invisible = UNSTORABLE.search("".join(row))
        if invisible:
            message = f"Row {number} holds the invisible character U+{ord(invisible[0]):04X}. Type its cells again."
            raise upload_error(message, grid["file"], code="invisible_character")
