"""Single cells as people type them."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
WHOLE_NUMBER_WITH_DECIMALS = re.compile(r"(-?[0-9]+)[.,]0{1,2}")

# What R, pandas, Excel and databases write into an empty cell.
MISSING = frozenset({"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n"})
REMOVE_INVISIBLE = str.maketrans("", "", "\ufeff\u200b\u200e\u200f\u2060\u00ad")


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def cell_text(value: Any) -> str:
    """A typed cell of a workbook or DataFrame, as a CSV file would hold it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, date):
        return value.isoformat()
    return str(value).strip()


def tidy_text(cell: str) -> str:
    """Remove the differences that nobody can see: kinds and runs of spaces, and ways to encode an accent."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(REMOVE_INVISIBLE))
    return " ".join(cell.split())


def name_key(name: str) -> str:
    """The form in which names are compared: `Initial confidence` becomes `initial_confidence`."""
    return re.sub(r"[ _-]+", "_", tidy_text(name).casefold())


def canonical_number(cell: str) -> str:
    """One spelling for each number, so that `1`, `1.0` and `+1` are equal. Other text stays as it is."""
    if not is_number(cell):
        return cell
    plain = f"{Decimal(cell):f}"
    if "." in plain:
        plain = plain.rstrip("0").rstrip(".")
    if plain == "-0":
        return "0"
    return plain


def canonical_identifier(cell: str) -> str:
    """Remove the `.0` that a spreadsheet adds to a whole number. `007` stays apart from `7`, and `1.10` from `1.1`."""
    match = WHOLE_NUMBER_WITH_DECIMALS.fullmatch(cell)
    if match:
        return match[1]
    return cell


def natural_sort_key(cell: str) -> tuple[object, ...]:
    """A sort key that puts numbers first and in order, and `R2` before `R10`."""
    if is_number(cell):
        return 0, float(cell), cell
    padded = re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), cell.casefold())
    return 1, padded, cell


def distinct_values(cells: pd.Series) -> list[str]:
    """The values of a column in order of appearance, without the empty one."""
    values = pd.unique(np.asarray(cells, dtype=object))
    return [value for value in values if value]


def map_cells(cells: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Change every cell. The function is called once for each value, since columns are long and their values few."""
    codes, values = pd.factorize(np.asarray(cells, dtype=object))
    changed = np.array([change(value) for value in values], dtype=object)
    return pd.Series(changed[codes], index=cells.index, name=cells.name, dtype=object)


def as_numbers(cells: pd.Series) -> NDArray[np.float64]:
    """A column as floats, with NaN for whatever is not a number."""
    if cells.dtype.kind == "f":
        return cells.to_numpy(dtype=float)
    codes, values = pd.factorize(np.asarray(cells, dtype=object))
    numbers = np.array([_float_or_nan(value) for value in values], dtype=float)
    return numbers[codes]


def _float_or_nan(cell: str) -> float:
    if is_number(cell):
        return float(cell)
    return np.nan
