"""A sheet may show a number rounded. Readers see it so, but the truth and a threshold rest on the stored number."""

import re
from decimal import Decimal

from studies.definition import cells
from studies.definition.cases import Grid

# As a workbook's formats write it: with a point, and with spaces between thousands.
FIGURES = re.compile(r"\d+(?:\s\d{3})*(?:\.\d+)?(?:E[-+]\d+)?")
# The powers of ten by which a format may scale a number: to per cent, or else to thousands or millions.
POWERS_WITH_PERCENT_SIGN = (2, 0)
POWERS_WITHOUT = (0, -3, -6)


def unrounded(shown: str, stored: str) -> str:
    """The cell as it is shown, with all its digits: `39.6%` for `40%`."""
    figures = FIGURES.findall(shown)
    if shown == stored or not figures or cells.parse_number(stored) is None:
        return shown
    if len(figures) > 1:
        is_fraction = "/" in shown
        # Anything else is an id with signs between its digits.
        return stored if is_fraction else shown

    rounded = Decimal("".join(figures[0].split()))
    stored_number = Decimal(f"{float(stored):.15g}")
    unit_of_last_digit = Decimal(1).scaleb(int(rounded.as_tuple().exponent))
    powers = POWERS_WITH_PERCENT_SIGN if "%" in shown else POWERS_WITHOUT
    for power in powers:
        exact = abs(stored_number).scaleb(power)
        if exact == rounded:
            return shown
        if 2 * abs(exact - rounded) <= unit_of_last_digit:
            return shown.replace(figures[0], f"{exact.normalize():f}")
    return stored


def with_all_digits(sheet: Grid) -> Grid:
    """The sheet with its unrounded columns in the place of those that it shows."""
    rows = [list(row) for row in sheet["rows"]]
    for index, column in enumerate(sheet["columns"]):
        exact_cells = sheet.get("unrounded", {}).get(column, [])
        for row, cell in zip(rows, exact_cells, strict=False):
            row[index] = cell
    return Grid(file=sheet["file"], columns=sheet["columns"], rows=rows, numbers=sheet["numbers"])
