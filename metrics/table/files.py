"""CSV, TSV and workbook files as people save them."""

import csv
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from metrics.table import limits, roles
from metrics.table.cells import name_key, tidy_text
from metrics.table.errors import TableError, short_list
from metrics.table.surveys import limesurvey, qualtrics
from metrics.table.writing import unguard

Row = Sequence[str]
Rows = Sequence[Row]

DELIMITERS = ",;\t|"
TOP = 50  # rows in which to look for the header
KNOWN = frozenset({*roles.ROLES, *roles.AUTHORS_COLUMNS.values(), "email"})
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_grid(
    path: Path,
    sheet: str | None = None,
    expect: Iterable[str] = (),
    *,
    as_shown: bool = False,
    needed: Callable[[str], bool] = lambda name: True,
) -> pd.DataFrame:
    """Every cell as trimmed text. The index is the row number that a spreadsheet shows.

    `expect` names further columns by which to tell the header from a title, and the data's sheet from the others.
    `as_shown` gives a workbook's numbers and dates in their formats. Columns that share a name are refused if that
    name is `needed`. Otherwise they are left out, and `attrs["repeated"]` lists their names.
    """
    known = KNOWN | {name_key(name) for name in expect}
    try:
        if path.stat().st_size > limits.BYTES:
            raise TableError(f"{path.name} is larger than {limits.BYTES // 10**6} MB, which is the limit.")
        if is_workbook(path):
            rows, delimiter = sheet_rows(path, sheet, known, as_shown), ""
        else:
            rows, delimiter = text_rows(path, known)
    except OSError as error:
        raise TableError(f"{path} cannot be read: {error.strerror}.") from error
    grid = as_grid(rows, known, path.name, needed)
    grid.attrs["delimiter"] = delimiter
    return grid


def sheet_names(path: Path) -> list[str]:
    """The sheets that a user could choose from. A text file has none."""
    from metrics.table.workbooks import read_sheets

    return list(read_sheets(path)) if is_workbook(path) else []


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in WORKBOOK_SIGNATURES


def sheet_rows(path: Path, sheet: str | None, known: Collection[str], as_shown: bool) -> Rows:
    from metrics.table.workbooks import read_sheets

    found = read_sheets(path, as_shown)
    if sheet is not None:
        if sheet not in found:
            raise TableError(
                f"{path.name} has no filled sheet “{sheet}”. It has: {short_list(found)}.", "sheet", "NAME"
            )
        return found[sheet]
    likely = [name for name, rows in found.items() if most_known(rows, known) > 1] or list(found)
    if len(likely) > 1:
        raise TableError(
            f"{path.name} has several sheets that could be the table: {short_list(likely)}. "
            "Choose one, or delete the others.",
            "sheet",
            "NAME",
        )
    return found[likely[0]] if likely else []


def text_rows(path: Path, known: Collection[str]) -> tuple[Rows, str]:
    # The cache also makes equal cells one object, so that a long table costs a pointer a cell.
    clean = cache(lambda cell: unguard(cell.strip()))
    rows: list[Row] = []  # of tuples, which the garbage collector need not walk
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            if any("\0" in line for line in islice(file, TOP)):
                raise UnicodeError
            delimiter = max(DELIMITERS, key=lambda mark: fit(top_rows(file, mark), known))
            file.seek(0)
            source = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            lines = width = 0
            for row in source:
                if source.line_num > lines + 1 and swallowed_rows(row, width, delimiter):
                    raise csv.Error
                lines, width = source.line_num, len(row) or width
                rows.append(tuple(map(clean, row)))
                limits.check_size(len(rows) - 1, len(row))
    except UnicodeError as error:
        raise TableError(f"{path.name} is not plain UTF-8 text. Save it as “CSV UTF-8” or as XLSX.") from error
    except csv.Error as error:
        raise TableError(
            f"{path.name}, row {len(rows) + 1}: a cell runs on over other rows, or past "
            f"{csv.field_size_limit():,} characters. Look for a quotation mark that is never closed."
        ) from error
    return rows, delimiter


def top_rows(file: TextIO, delimiter: str) -> Rows:
    """As many of the first rows as can be read. With the wrong delimiter, a long header is one cell, and too long."""
    file.seek(0)
    rows = []
    with suppress(csv.Error):
        for row in islice(csv.reader(file, delimiter=delimiter), TOP):
            rows.append(row)
    return rows


def swallowed_rows(row: Row, width: int, delimiter: str) -> bool:
    """A cell may hold line breaks. But one that holds a line like a whole row began with a stray quotation mark."""
    lines = [line for cell in (row if len(row) != width else row[-1:]) for line in cell.split("\n")[1:]]
    return width > 1 and any(line.count(delimiter) == width - 1 and f"{delimiter} " not in line for line in lines)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def count_known(row: Row, known: Collection[str]) -> int:
    return len({name for cell in row if (name := name_key(cell)) in known})


def most_known(rows: Rows, known: Collection[str]) -> int:
    return max((count_known(row, known) for row in rows[:TOP]), default=0)


def fit(rows: Rows, known: Collection[str]) -> tuple[int, int]:
    """How well a delimiter splits the top of a file: known names in one row, then cells in rows like the header."""
    width = len(rows[header_row(rows, known)]) if rows else 0
    named = most_known(rows, known)
    return named if named > 1 else 0, sum(width - 1 for row in rows if len(row) == width)


def header_row(rows: Rows, known: Collection[str]) -> int:
    """The row with a survey tool's field names, or with most known names, or else the first that is well filled."""
    top = rows[:TOP]
    for place, row in enumerate(top):
        if qualtrics.is_field_names(row) or limesurvey.is_field_names(row):
            return place
        if place >= 2 and qualtrics.is_import_ids(row):
            return place - 2
    if most_known(top, known) > 1:
        return max(range(len(top)), key=lambda i: count_known(top[i], known))
    fullest = max(map(filled, top))
    return next((i for i, row in enumerate(top) if 2 * filled(row) > fullest), 0)


def as_grid(rows: Rows, known: Collection[str], name: str, needed: Callable[[str], bool]) -> pd.DataFrame:
    if not any(map(any, rows)):
        raise TableError(f"{name} is empty.")
    blank = next(i for i, row in enumerate(rows) if any(row))
    start = blank + header_row(rows[blank : blank + TOP], known)
    header = rows[start]
    limits.check_size(len(rows) - start - 1, len(header))
    body = {}
    for number, row in enumerate(rows[start + 1 :], start + 2):
        if not any(row) or row == header:
            continue
        if any(row[len(header) :]):
            raise TableError(
                f"{name}, row {number} has {len(row)} cells, but the header in row {start + 1} has {len(header)}. "
                "Put quotation marks around any cell that holds the separator, such as a number with a decimal comma."
            )
        body[number] = row if len(row) == len(header) else [*row, *[""] * len(header)][: len(header)]
    cells = np.array(list(body.values()), dtype=object).reshape(len(body), len(header))
    names = {i: tidy_text(cell) or f"column {i + 1}" for i, cell in enumerate(header) if cell or cells[:, i].any()}
    repeated = repeated_names(names, f"{name}, row {start + 1}", needed)
    names = {i: name for i, name in names.items() if name_key(name) not in repeated}
    grid = pd.DataFrame(cells[:, list(names)], columns=list(names.values()), index=list(body), dtype=object)
    grid.attrs["repeated"] = list(repeated.values())
    return grid


def repeated_names(names: dict[int, str], place: str, needed: Callable[[str], bool]) -> dict[str, str]:
    """The names that several columns have, by their key. One that is needed is refused."""
    seen: dict[str, int] = {}
    repeated = {}
    for i, name in names.items():
        first = seen.setdefault(name_key(name), i)
        if first != i:
            if needed(name) or needed(names[first]):
                raise TableError(f"{place}: columns {first + 1} and {i + 1} are both called “{name}”. Rename one.")
            repeated[name_key(name)] = name
    return repeated
