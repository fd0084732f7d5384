"""Numbers as spreadsheets write them in different countries."""

import re
from collections.abc import Iterable

from metrics.table.cells import distinct_values, is_number, map_cells
from metrics.table.raw import RawTable

# These can separate thousands, whichever the decimal mark is.
SPACES = " '’\u00a0\u202f"
NOT_IN_PLAIN_NUMBERS = re.compile(f"[,−{SPACES}]")


def _number_pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    sign = r"[+\-−]?"
    grouped_digits = rf"[1-9][0-9]{{0,2}}([{thousands_mark}{SPACES}][0-9]{{3}})+"
    decimals = rf"([{decimal_mark}][0-9]+)?"
    ends_in_digit = r"(?<=[0-9])"
    exponent = r"([eE][+-]?[0-9]+)?"
    return re.compile(f"{sign}([0-9]*|{grouped_digits}){decimals}{ends_in_digit}{exponent}")


PATTERN_BY_DECIMAL_MARK = {
    ".": _number_pattern(decimal_mark=".", thousands_mark=","),
    ",": _number_pattern(decimal_mark=",", thousands_mark="."),
}


def rewrite_numbers(raw: RawTable, columns: Iterable[str], decimal_mark: str | None) -> None:
    """Write the numbers in these columns with a decimal point and no separators. Other text stays.

    Without a `decimal_mark`, `1,234` is read as the table's other numbers suggest. If they do not tell, it is refused.
    """
    values = {column: distinct_values(raw.frame[column]) for column in columns}
    all_values: set[str] = set().union(*values.values())
    # Spreadsheets delimit with a semicolon where the comma is the decimal mark.
    expects_commas = decimal_mark == "," or raw.delimiter == ";"
    if not expects_commas and not any(_needs_rewriting(cell) for cell in all_values):
        return

    meanings = {cell: _meanings_by_decimal_mark(cell) for cell in all_values}
    marks_in_use = {decimal_mark} if decimal_mark else _proven_decimal_marks(meanings.values())
    rewritten = {}
    for column, cells in values.items():
        for cell in cells:
            numbers = _likely_meanings(meanings[cell], marks_in_use)
            if len(numbers) > 1:
                cause = f"“{{}}” could be {' or '.join(numbers)}. Choose the decimal mark, or retype it."
                raw.refuse(raw.frame[column] == cell, column, cause, "decimal")
            if numbers and is_number(numbers[0]):
                rewritten[cell] = numbers[0]

    changed = {column: map_cells(raw.frame[column], lambda cell: rewritten.get(cell, cell)) for column in values}
    raw.frame = raw.frame.assign(**changed)


def _needs_rewriting(cell: str) -> bool:
    return bool(NOT_IN_PLAIN_NUMBERS.search(cell) and _meanings_by_decimal_mark(cell))


def _meanings_by_decimal_mark(cell: str) -> dict[str, str]:
    """For each decimal mark under which this cell is a number, that number written plainly.

    `1,234` gives `{".": "1234", ",": "1.234"}`, and `1,5` gives only `{",": "1.5"}`.
    """
    meanings = {}
    for mark, pattern in PATTERN_BY_DECIMAL_MARK.items():
        if pattern.fullmatch(cell):
            without_separators = re.sub(rf"[^0-9eE+\-{mark}]", "", cell.replace("−", "-"))
            meanings[mark] = without_separators.replace(",", ".")
    return meanings


def _proven_decimal_marks(meanings_of_cells: Iterable[dict[str, str]]) -> set[str]:
    """The marks of the cells that are a number in only one way."""
    marks: set[str] = set()
    for meanings in meanings_of_cells:
        if len(meanings) == 1:
            marks.update(meanings)
    return marks


def _likely_meanings(meanings: dict[str, str], marks_in_use: set[str]) -> list[str]:
    """A cell's meanings under the marks that the table uses. If it has none under those, all its meanings."""
    likely = {number for mark, number in meanings.items() if mark in marks_in_use}
    return sorted(likely or set(meanings.values()))
