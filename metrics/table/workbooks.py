"""The sheets of a workbook, as rows of text."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import date, time, timedelta
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from metrics.table import limits
from metrics.table.cells import text
from metrics.table.errors import TableError
from metrics.table.formats import shown_date, shown_number

Cells = list[list[str]]

EXCEL_PART, OPENDOCUMENT_PART = "xl/workbook.xml", "content.xml"
FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"


def read_sheets(path: Path, as_shown: bool = False) -> dict[str, Cells]:
    """Every visible sheet that holds something, from its cell A1.

    Numbers and dates are as they are stored, or with `as_shown` as their formats show them: `38%` for 0.377.
    """
    try:
        parts = checked_parts(path) if zipfile.is_zipfile(path) else []
        has_merged_cells = OPENDOCUMENT_PART not in parts  # that calamine can tell of
        found = {}
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            for name in [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]:
                sheet = book.get_sheet_by_name(name, load_merged_cells=has_merged_cells)
                found[name] = [[text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
                if as_shown and found[name]:
                    apply_formats(found[name], path, name, is_xlsx=EXCEL_PART in parts)
                if has_merged_cells:
                    fill_merged(found[name], sheet.merged_cell_ranges)
        return {name: cells for name, cells in found.items() if cells}
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ParseError) as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, cause: Exception) -> TableError:
    return TableError(
        f"{path.name} cannot be opened as a workbook ({cause}). It may be damaged or have a password. "
        "Save it again as XLSX or CSV."
    )


def checked_parts(path: Path) -> list[str]:
    """Refuse a sheet before it is loaded: one stray far-off cell would cost the whole rectangle in memory."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.namelist()
        if EXCEL_PART not in parts and OPENDOCUMENT_PART not in parts:
            raise TableError(f"{path.name} is not an Excel workbook. Unpack it, or save the table as XLSX or CSV.")
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
            raise TableError(f"{path.name} unpacks to more than {limits.UNPACKED_BYTES // 10**6:,} MB. Save it as CSV.")
        for height, width in excel_extents(archive) if EXCEL_PART in parts else opendocument_extents(archive):
            limits.check_size(height - 1, width)
    return parts


def excel_extents(archive: zipfile.ZipFile) -> Iterator[tuple[int, int]]:
    """How far each sheet's filled cells reach, as it is read."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/"):
            height = width = 0
            with archive.open(name) as sheet:
                while chunk := sheet.read(1 << 22) + sheet.readline(1 << 10):
                    cells = FILLED_CELL.findall(chunk)
                    height = max([height, *(int(row) for row in {row for _, row in cells})])
                    width = max([width, *(column_number(column) for column in {column for column, _ in cells})])
                    yield height, width


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def opendocument_extents(archive: zipfile.ZipFile) -> Iterator[tuple[int, int]]:
    """The same for a format in which one element can stand for a million rows."""
    height = width = 0
    with archive.open(OPENDOCUMENT_PART) as content:
        for _, element in iterparse(content):
            if element.tag == f"{TABLE}table":
                height = width = 0
            elif element.tag == f"{TABLE}table-row":
                height += repeats(element.get(f"{TABLE}number-rows-repeated"))
                column = 0
                for cell in element:
                    column += repeats(cell.get(f"{TABLE}number-columns-repeated"))
                    if VALUE_TYPE in cell.attrib:
                        width = max(width, column)
                        yield height, width
                element.clear()


def repeats(attribute: str | None) -> int:
    return int(attribute[:12]) if attribute and attribute.isdecimal() else 1


def apply_formats(cells: Cells, path: Path, sheet: str, is_xlsx: bool) -> None:
    """calamine is the faster reader by far, but only openpyxl tells each cell's format."""
    from openpyxl import load_workbook

    if not is_xlsx:
        raise TableError(f"Save {path.name} as XLSX or CSV, so that its numbers can be shown as the sheet shows them.")
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # of each feature that it would drop on saving
            path.open("rb") as file,
            closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book,
        ):
            rows = book[sheet].iter_rows(min_row=1, min_col=1, max_row=len(cells), max_col=len(cells[0]))
            for texts, row in zip(cells, rows, strict=False):
                for column, cell in enumerate(row):
                    texts[column] = shown(cell.value, cell.number_format, texts[column])
    except (KeyError, IndexError, TypeError, ValueError, ArithmeticError) as error:
        raise unreadable(path, error) from error


def shown(value: object, code: str | None, stored: str) -> str:
    if isinstance(value, date | time | timedelta):
        return shown_date(value, code or "")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return shown_number(value, code or "General")
    return stored


def fill_merged(cells: Cells, merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """A reader's name merged down over their rows stands for each of them."""
    for (top, left), (bottom, _) in merged:
        for row in cells[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = cells[top][left]
