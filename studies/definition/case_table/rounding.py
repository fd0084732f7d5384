"""A sheet may show a number rounded. Readers see it so, but the truth and a threshold rest on the stored number."""

import re
from decimal import Decimal

from studies.definition import cells
from studies.definition.cases import Grid

# As a workbook's formats write it: with a point, and with spaces between thousands.
FIGURES = re.compile(r"\d+(?:\s\d{3})*(?:\.\d+)?(?:E[-+]\d+)?")


def unrounded(shown: str, stored: str) -> str:
    """The cell as it is shown, with all its digits: `39.6%` for `40%`."""
    figures = FIGURES.findall(shown)
    if shown == stored or not figures or cells.parse_number(stored) is None:
        return shown
    if len(figures) > 1:  # A fraction, or an id with signs between its digits.
        return stored if "/" in shown else shown
    rounded, number = Decimal("".join(figures[0].split())), Decimal(f"{float(stored):.15g}")
    last_place = Decimal(1).scaleb(int(rounded.as_tuple().exponent))
    # A format may show per cent, thousands or millions.
    for power in (2, 0) if "%" in shown else (0, -3, -6):
        exact = abs(number).scaleb(power)
        if 2 * abs(exact - rounded) <= last_place:
            return shown if exact == rounded else shown.replace(figures[0], f"{exact.normalize():f}")
    return stored


def with_all_digits(sheet: Grid) -> Grid:
    exact = [sheet.get("unrounded", {}).get(column) for column in sheet["columns"]]
    rows = [
        [column[at] if column else cell for cell, column in zip(row, exact, strict=True)]
        for at, row in enumerate(sheet["rows"])
    ]
    return Grid(file=sheet["file"], columns=sheet["columns"], rows=rows, numbers=sheet["numbers"])
