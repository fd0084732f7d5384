"""Finding the case table in an upload: among its files, and among a workbook's sheets."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from studies.definition.base import UNSTORABLE
from studies.definition.cases import Grid
from studies.definition.checks.case_rules import MAX_CASES
from studies.definition.checks.check import TABLE_FILES, read_table
from studies.definition.faults import FaultyStudy
from studies.models import Study
from studies.versions.protocols import protocol_of

from . import archives

MAX_TABLE_CHARACTERS = 50_000_000
MAX_SHEETS = 20
USUAL_COLUMNS = {"case", "image", "truth", "advice"}


def choose_file(files: Collection[str], has_one: bool) -> tuple[str, list[str]]:
    """The case table, and the spreadsheets that were not taken for it. One among the media replaces no table."""
    found = [name for name in files if name.lower().endswith(archives.SPREADSHEETS)]
    top = min((name.count("/") for name in found), default=0)
    found = [name for name in found if name.count("/") == top]
    likely = [name for name in found if name.lower() in TABLE_FILES] or found
    return (likely[0], []) if len(likely) == 1 and not (has_one and top) else ("", found)


@dataclass
class Tables:
    """The sheets of a file that are tables, and not notes. `unread` says why others could not be read."""

    grids: list[Grid] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)

    def likeliest(self, present: Grid | None) -> Grid | None:
        """The only one like the present table, the only one in the study's own words, or the only one at all."""
        alike = [grid for grid in self.grids if present and grid["columns"] == present["columns"]]
        usual = [grid for grid in self.grids if len(USUAL_COLUMNS.intersection(map(str.lower, grid["columns"]))) > 1]
        # A sheet that could not be read may be the one with the cases.
        likely = alike or usual or ([] if self.unread else self.grids)
        return likely[0] if len(likely) == 1 else None


def cells_as_shown(study: Study) -> bool:
    """Whether a workbook is read in its display formats. A launched study keeps the way that its table was read."""
    return not study.version_id or protocol_of(study).cells_as_shown


def read_tables(study: Study, name: str, stored: Path) -> Tables:
    from metrics.table import TableError
    from metrics.table.files import sheet_names

    with TemporaryDirectory() as folder:  # Messages call the table by its file's name.
        path = Path(shutil.copy(stored, Path(folder, PurePosixPath(name).name)))
        try:
            sheets = sheet_names(path)
        except TableError as error:
            raise archives.refusal(name, str(error)) from error
        if len(sheets) > MAX_SHEETS:
            raise archives.refusal(name, f"It has more than {MAX_SHEETS} sheets. Save the cases' sheet by itself.")
        as_shown = cells_as_shown(study)
        tables = (
            _read_sheets(path, sheets, as_shown) if len(sheets) > 1 else Tables([read_table(path, as_shown=as_shown)])
        )
    _check_limits(name, tables.grids)
    return tables


def _read_sheets(path: Path, sheets: Sequence[str], as_shown: bool) -> Tables:
    tables = Tables()
    for sheet in sheets:
        called = UNSTORABLE.sub("", f"{path.name}, sheet “{sheet}”")
        try:
            grid = read_table(path, sheet, as_shown=as_shown)
        except FaultyStudy as faulty:
            tables.unread.append(UNSTORABLE.sub("", f"{called} was left out. {faulty.faults[0].message}"))
            continue
        if grid["rows"] and len(grid["columns"]) > 1:
            grid["file"] = called
            tables.grids.append(grid)
    if not tables.grids:
        raise archives.refusal(path.name, " ".join(["None of its sheets is a table of cases.", *tables.unread]))
    return tables


def _check_limits(name: str, grids: Sequence[Grid]) -> None:
    if sum(len(cell) + 1 for grid in grids for row in grid["rows"] for cell in row) > MAX_TABLE_CHARACTERS:
        raise archives.refusal(name, f"It has more than {MAX_TABLE_CHARACTERS:,} characters. Delete some columns.")
    for grid in grids:
        if (count := len(grid["rows"])) > MAX_CASES:
            raise archives.refusal(grid["file"], f"It has {count:,} rows, and a study can have {MAX_CASES:,} cases.")
        for number, row in zip(["1", *grid["numbers"]], [grid["columns"], *grid["rows"]], strict=True):
            if found := UNSTORABLE.search("".join(row)):
                message = f"Row {number} holds the invisible character U+{ord(found[0]):04X}. Type its cells again."
                raise archives.refusal(grid["file"], message)
