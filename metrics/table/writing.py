"""CSV that a spreadsheet cannot mistake for formulas."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from string import ascii_letters, digits
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from metrics.table.cells import is_number

# Text that already starts with an apostrophe gets one more, so that `unguard_formula` gives every label back.
FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
HARMLESS_STARTS = frozenset(["", "{", *ascii_letters, *digits])


def guard_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Numbers stay numbers."""
    if FORMULA.match(text) and not is_number(text):
        return f"'{text}"
    return text


def unguard_formula(text: str) -> str:
    if text.startswith("'") and FORMULA.match(text):
        return text[1:]
    return text


def _csv_cell(value: Any) -> str:
    if isinstance(value, str):
        return guard_formula(value)
    if value is None or value is pd.NA or value != value:  # Only NaN and NaT differ from themselves.
        return ""
    if isinstance(value, (bool, np.bool_)):
        return str(value).lower()
    if isinstance(value, (int, float, np.number)):
        return str(value)
    return guard_formula(str(value))


def csv_rows(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    """One line at a time, at full precision. None and NaN are empty cells."""
    # `writerow` returns what the file's `write` returns, which here is the line itself.
    format_line = csv.writer(SimpleNamespace(write=str)).writerow
    for row in rows:
        cells = []
        for value in row:
            # Most cells of a long table can go as they are, and a call for each would double the time.
            if type(value) is str:
                if value[:1] not in HARMLESS_STARTS:
                    value = guard_formula(value)
            elif value is not None and type(value) is not int:
                value = _csv_cell(value)
            cells.append(value)
        yield format_line(cells)


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    return csv_rows(chain([header], rows))


def frame_lines(frame: pd.DataFrame) -> Iterator[str]:
    return csv_lines(list(frame.columns), frame.itertuples(index=False, name=None))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(frame_lines(frame))
