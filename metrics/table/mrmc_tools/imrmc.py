"""The input file of iMRMC, the FDA's program.

Free text comes first, up to a line `BEGIN DATA:`. Each later row has a reader, a case, a modality and a score. Where
the reader is `truth` or `-1`, the score is the case's truth: 1 for positive and 0 for negative.
"""

import csv
import re
from collections.abc import Hashable, Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from metrics.table.case_table import case_key
from metrics.table.cells import canonical_identifier, canonical_number, tidy_text
from metrics.table.delimited import DELIMITERS, not_utf8_error
from metrics.table.errors import TableError, short_list
from metrics.table.mrmc_tools import NEGATIVE, POSITIVE, Rating, ratings_grid

LINES_SEARCHED = 200
# A spreadsheet that saves the file pads the line with delimiters, and may quote it.
BEGIN_DATA = re.compile(r"\W*BEGIN\s+DATA\W*", re.IGNORECASE)
STATED_SIZE = re.compile(r"\W*(N0|N1|NR|NM)\s*:\W*([0-9]{1,9})\W*", re.IGNORECASE)
TRUTH_READERS = ("truth", "-1")
FIELDS = 4

# A row's number in the file, and its cells.
NumberedRow = tuple[int, list[str]]


def is_its_file(path: Path) -> bool:
    if path.suffix.casefold() == ".imrmc":
        return True
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return any(BEGIN_DATA.fullmatch(line) for line in islice(file, LINES_SEARCHED))


def read_ratings(path: Path) -> pd.DataFrame:
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except UnicodeError as error:
        raise not_utf8_error(path) from error
    start = _first_line_of_data(lines, path.name)
    delimiter = max(DELIMITERS, key=lambda candidate: _count_full_lines(lines[start:], candidate))
    rows = list(_data_rows(lines, start, delimiter, path.name))
    truths = _truths([row for row in rows if _is_truth(row)], path.name)

    ratings: dict[Hashable, Rating] = {}
    for number, (reader, case, modality, score) in (row for row in rows if not _is_truth(row)):
        if case_key(case) not in truths:
            raise TableError(
                f"{path.name}, row {number}: case “{short_list([case])}” has no truth. "
                "Give it a row such as truth,CASE,truth,1."
            )
        ratings[number] = Rating(reader, case, modality, truths[case_key(case)], score)
    if not ratings:
        raise TableError(f"{path.name} has no ratings below “BEGIN DATA:”.")

    grid = ratings_grid(ratings)
    grid.attrs["delimiter"] = delimiter
    grid.attrs["warnings"] = list(_wrong_sizes(lines[:start], grid, path.name))
    return grid


def _first_line_of_data(lines: list[str], file_name: str) -> int:
    for index, line in enumerate(lines):
        if BEGIN_DATA.fullmatch(line):
            return index + 1
    raise TableError(f"{file_name} has no line “BEGIN DATA:”, which an iMRMC file needs above its ratings.")


def _count_full_lines(lines: list[str], delimiter: str) -> int:
    return sum(line.count(delimiter) >= FIELDS - 1 for line in lines[:LINES_SEARCHED])


def _data_rows(lines: list[str], start: int, delimiter: str, file_name: str) -> Iterator[NumberedRow]:
    for number, line in enumerate(lines[start:], start=start + 1):
        # Line by line, so that a stray quotation mark cannot swallow the rows below it.
        try:
            (row,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        except csv.Error as error:
            raise TableError(f"{file_name}, row {number} cannot be read: {error}.") from error
        cells = [tidy_text(cell) for cell in row]
        if not any(cells):
            continue
        if len(cells) < FIELDS or any(cells[FIELDS:]):
            raise TableError(
                f"{file_name}, row {number} has {len(cells)} cells. Below “BEGIN DATA:”, each row needs four, "
                "with commas between them: reader, case, modality and score."
            )
        yield number, cells[:FIELDS]


def _is_truth(row: NumberedRow) -> bool:
    _, (reader, _, _, _) = row
    return canonical_identifier(reader).casefold() in TRUTH_READERS


def _truths(rows: list[NumberedRow], file_name: str) -> dict[str, str]:
    """By the key of the case."""
    truths: dict[str, str] = {}
    for number, (_, case, _, cell) in rows:
        truth = canonical_number(canonical_identifier(cell))
        place = f"{file_name}, row {number}"
        if truth not in (NEGATIVE, POSITIVE):
            raise TableError(f"{place}: the truth is “{short_list([cell])}”, and must be 0 or 1.")
        if truths.setdefault(case_key(case), truth) != truth:
            raise TableError(f"{place}: case “{short_list([case])}” has the opposite truth in an earlier row.")
    return truths


def _wrong_sizes(description: list[str], grid: pd.DataFrame, file_name: str) -> Iterator[str]:
    """The description may state the study's size. Other numbers in the data suggest that rows were lost."""
    sizes = {
        "N0": (grid["case"][grid["truth"] == NEGATIVE].nunique(), "negative cases"),
        "N1": (grid["case"][grid["truth"] == POSITIVE].nunique(), "positive cases"),
        "NR": (grid["reader"].nunique(), "readers"),
        "NM": (grid["condition"].nunique(), "modalities"),
    }
    for line in description:
        stated = STATED_SIZE.fullmatch(line)
        if not stated:
            continue
        found, what = sizes[stated[1].upper()]
        if int(stated[2]) != found:
            yield f"{file_name} states {stated[1]}: {stated[2]}, but the number of {what} with ratings is {found:,}."
