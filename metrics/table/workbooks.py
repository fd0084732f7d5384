"""The sheets of a workbook, as rows of text."""

import warnings
import zipfile
import zlib
from contextlib import closing
from datetime import date, time, timedelta
from pathlib import Path
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from metrics.table.cells import cell_text
from metrics.table.date_formats import format_date
from metrics.table.errors import TableError
from metrics.table.number_formats import format_number
from metrics.table.workbook_limits import EXCEL_PART, OPENDOCUMENT_PART, check_archive

Cells = list[list[str]]
Corner = tuple[int, int]  # row and column


def read_sheets(path: Path, as_shown: bool = False) -> dict[str, Cells]:
    """Every visible sheet that holds something, from its cell A1.

    Numbers and dates are as they are stored, or with `as_shown` as their formats show them: `38%` for 0.377.
    """
    try:
        parts = _checked_parts(path)
        found = {}
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for sheet in book.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible:
                    found[sheet.name] = _read_cells(book, sheet.name, path, parts, as_shown)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ParseError) as error:
        raise _unreadable_error(path, error) from error
    return {name: cells for name, cells in found.items() if cells}


def _checked_parts(path: Path) -> list[str]:
    """The names in the workbook's zip file, once its size is checked. An XLS file is no zip file, and has none."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        check_archive(archive, path.name)
        return archive.namelist()


def _read_cells(book: CalamineWorkbook, name: str, path: Path, parts: list[str], as_shown: bool) -> Cells:
    # calamine cannot tell which cells of an OpenDocument file are merged.
    knows_merged_cells = OPENDOCUMENT_PART not in parts
    sheet = book.get_sheet_by_name(name, load_merged_cells=knows_merged_cells)
    cells = []
    for row in sheet.to_python(skip_empty_area=False):
        cells.append([cell_text(value) for value in row])

    if as_shown and cells:
        if EXCEL_PART not in parts:
            message = f"Save {path.name} as XLSX or CSV, so that its numbers can be shown as the sheet shows them."
            raise TableError(message)
        _apply_formats(cells, path, name)
    if knows_merged_cells:
        _fill_merged_cells(cells, sheet.merged_cell_ranges)
    return cells


def _apply_formats(cells: Cells, path: Path, sheet: str) -> None:
    """calamine is the faster reader by far, but only openpyxl tells each cell's format."""
    from openpyxl import load_workbook  # It is slow to import.

    try:
        with (
            warnings.catch_warnings(action="ignore"),  # It warns of each feature that it would drop on saving.
            path.open("rb") as file,
            closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
        ):
            rows = book[sheet].iter_rows(min_row=1, min_col=1, max_row=len(cells), max_col=len(cells[0]))
            for texts, row in zip(cells, rows, strict=False):
                for column, cell in enumerate(row):
                    texts[column] = _shown_text(cell.value, cell.number_format, texts[column])
    except (KeyError, IndexError, TypeError, ValueError, ArithmeticError) as error:
        raise _unreadable_error(path, error) from error


def _shown_text(value: object, format_code: str | None, stored_text: str) -> str:
    if isinstance(value, date | time | timedelta):
        return format_date(value, format_code or "")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return format_number(value, format_code or "General")
    return stored_text


def _fill_merged_cells(cells: Cells, merged_ranges: list[tuple[Corner, Corner]]) -> None:
    """A reader's name merged down over their rows stands for each of them."""
    for (top, left), (bottom, _) in merged_ranges:
        for row in cells[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = cells[top][left]


def _unreadable_error(path: Path, cause: Exception) -> TableError:
    return TableError(
        f"{path.name} cannot be opened as a workbook ({cause}). It may be damaged or have a password. "
        "Save it again as XLSX or CSV."
    )
