"""The rows of a CSV or TSV file, whichever delimiter it has."""

import csv
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TextIO

from metrics.table import limits
from metrics.table.errors import TableError
from metrics.table.headers import ROWS_SEARCHED, Row, Rows, find_header, most_known_names
from metrics.table.writing import unguard_formula

DELIMITERS = ",;\t|"


def read_delimited(path: Path, known_names: Collection[str]) -> tuple[Rows, str]:
    """The file's rows of trimmed cells, and its delimiter."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            # UTF-16 can pass for UTF-8, but is full of null bytes.
            if any("\0" in line for line in islice(file, ROWS_SEARCHED)):
                raise UnicodeError
            delimiter = max(DELIMITERS, key=lambda candidate: _score_delimiter(file, candidate, known_names))
            return _read_rows(file, delimiter, path.name), delimiter
    except UnicodeError as error:
        raise not_utf8_error(path) from error


def not_utf8_error(path: Path) -> TableError:
    return TableError(f"{path.name} is not plain UTF-8 text. Save it as “CSV UTF-8” or as XLSX.")


def _score_delimiter(file: TextIO, delimiter: str, known_names: Collection[str]) -> tuple[int, int]:
    """How well a delimiter splits the first rows.

    What counts first is the known names in the header, and then the delimiters in rows as wide as the header.
    """
    rows = _first_rows(file, delimiter)
    if not rows:
        return 0, 0
    known_count = most_known_names(rows, known_names)
    if known_count == 1:
        known_count = 0  # A line that is not split at all can be one known name.
    width = len(rows[find_header(rows, known_names)])
    full_rows = [row for row in rows if len(row) == width]
    return known_count, len(full_rows) * (width - 1)


def _first_rows(file: TextIO, delimiter: str) -> Rows:
    """As many of the first rows as can be read. With the wrong delimiter, a long header is one cell, and too long."""
    file.seek(0)
    rows = []
    with suppress(csv.Error):
        for row in islice(csv.reader(file, delimiter=delimiter), ROWS_SEARCHED):
            rows.append(row)
    return rows


def _read_rows(file: TextIO, delimiter: str, file_name: str) -> Rows:
    # The cache also makes equal cells one object, so that a long table costs a pointer a cell.
    @cache
    def clean_cell(cell: str) -> str:
        return unguard_formula(cell.strip())

    file.seek(0)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    lines_read = 0
    width = 0
    try:
        for row in reader:
            spans_lines = reader.line_num > lines_read + 1
            if spans_lines and _has_swallowed_rows(row, width, delimiter):
                raise csv.Error
            lines_read = reader.line_num
            if row:
                width = len(row)
            # A tuple, since the garbage collector need not walk it.
            rows.append(tuple(map(clean_cell, row)))
            limits.check_size(len(rows) - 1, len(row))
    except csv.Error as error:
        raise TableError(
            f"{file_name}, row {len(rows) + 1}: a cell runs on over other rows, or past "
            f"{csv.field_size_limit():,} characters. Look for a quotation mark that is never closed."
        ) from error
    return rows


def _has_swallowed_rows(row: Row, width: int, delimiter: str) -> bool:
    """Whether a cell holds a line that looks like a whole row, as it does after a stray quotation mark.

    `width` is that of the row before. Other line breaks in a cell are fine.
    """
    if width <= 1:
        return False
    suspects = row
    if len(row) == width:
        suspects = row[-1:]  # A stray mark in an earlier cell would have changed the width.
    for cell in suspects:
        for line in cell.split("\n")[1:]:
            is_prose = f"{delimiter} " in line
            if line.count(delimiter) == width - 1 and not is_prose:
                return True
    return False
