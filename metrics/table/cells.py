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

# What R, pandas, Excel and databases write into an empty cell.
MISSING = frozenset({"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n"})
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad"))


def text(value: Any) -> str:
    """A typed cell of a workbook or DataFrame, as a CSV file would hold it."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    return value.isoformat() if isinstance(value, date) else str(value).strip()


def tidy_text(cell: str) -> str:
    """Without the differences that nobody can see: kinds and runs of spaces, and ways to encode an accent."""
    return " ".join((cell if cell.isascii() else unicodedata.normalize("NFC", cell.translate(INVISIBLE))).split())


def name_key(name: str) -> str:
    """A column's name for matching: `Initial confidence` is `initial_confidence`."""
    return re.sub(r"[ _-]+", "_", tidy_text(name).casefold())


def distinct(cells: pd.Series) -> list[str]:
    return [value for value in pd.unique(np.asarray(cells, dtype=object)) if value]


def each(cells: pd.Series, change: Callable[[str], str]) -> pd.Series:
    """Apply a function once to each distinct cell: columns are long and their values few."""
    codes, values = pd.factorize(np.asarray(cells, dtype=object))
    changed = np.array([change(value) for value in values], dtype=object)
    return pd.Series(changed[codes], index=cells.index, name=cells.name, dtype=object)


def canonical_number(cell: str) -> str:
    """One spelling for each number, so that `1`, `1.0` and `+1` are equal. Other text stays as it is."""
    if not NUMBER.fullmatch(cell):
        return cell
    plain = f"{Decimal(cell):f}"
    plain = plain.rstrip("0").rstrip(".") if "." in plain else plain
    return "0" if plain == "-0" else plain


def as_numbers(cells: pd.Series) -> NDArray[np.float64]:
    """Floats, with NaN for whatever is no number."""
    if cells.dtype.kind == "f":
        return cells.to_numpy(dtype=float)
    codes, values = pd.factorize(np.asarray(cells, dtype=object))
    return np.array([float(value) if NUMBER.fullmatch(value) else np.nan for value in values], dtype=float)[codes]


def natural_sort_key(cell: str) -> tuple[object, ...]:
    """A sort key that puts numbers in order, and `R2` before `R10`."""
    if NUMBER.fullmatch(cell):
        return 0, float(cell), cell
    return 1, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), cell.casefold()), cell
