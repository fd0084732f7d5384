"""Numbers as spreadsheets write them in different countries."""

import re
from collections.abc import Iterable
from functools import partial

import pandas as pd

from metrics.table.cells import NUMBER, distinct, each
from metrics.table.draft import Draft

SPACES = " '’\u00a0\u202f"
# By decimal mark: a number with or without separators of thousands.
WRITTEN = {
    mark: re.compile(
        rf"[+\-−]?([0-9]*|[1-9][0-9]{{0,2}}([{other}{SPACES}][0-9]{{3}})+)([{mark}][0-9]+)?(?<=[0-9])([eE][+-]?[0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
UNUSUAL = re.compile(f"[,−{SPACES}]")


def readings(cell: str) -> dict[str, str]:
    """For each decimal mark under which this cell is a number, that number written plainly."""
    return {
        mark: re.sub(rf"[^0-9eE+\-{mark}]", "", cell.replace("−", "-")).replace(",", ".")
        for mark, pattern in WRITTEN.items()
        if pattern.fullmatch(cell)
    }


def plain_numbers(
    grid: pd.DataFrame, columns: Iterable[str], decimal: str | None = None, draft: Draft | None = None
) -> pd.DataFrame:
    """Write the numbers in these columns with a decimal point and no separators. Other text stays.

    `1,234` is read as the table's other numbers suggest. Where they leave it open, it is refused.
    """
    values = {name: distinct(grid[name]) for name in columns if name in grid}
    unusual = any(UNUSUAL.search(cell) and readings(cell) for cells in values.values() for cell in cells)
    if not (unusual or decimal == "," or grid.attrs.get("delimiter") == ";"):
        return grid
    found = {cell: ways for cells in values.values() for cell in cells if (ways := readings(cell))}
    marks = {decimal} if decimal else {mark for ways in found.values() if len(ways) == 1 for mark in ways}

    def plain(name: str, cell: str) -> str:
        ways = found.get(cell, {})
        meant = {number for mark, number in ways.items() if mark in marks} or set(ways.values())
        if len(meant) > 1:
            cause = f"“{{}}” could be {' or '.join(sorted(meant))}. Choose the decimal mark, or retype it."
            (draft or Draft(grid)).refuse(grid[name] == cell, name, cause, "decimal")
        return next((number for number in meant if NUMBER.fullmatch(number)), cell)

    return grid.assign(**{name: each(grid[name], partial(plain, name)) for name in values})
