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

from metrics.table.cells import NUMBER

# Text that already starts with the guard gets one more, so that `unguard` gives every label back.
FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
HARMLESS = frozenset(["", "{", *ascii_letters, *digits])


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run. Numbers stay numbers."""
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def cell(value: Any) -> str:
    if isinstance(value, str):
        return guard(value)
    if value is None or value is pd.NA or value != value:
        return ""
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    return str(value) if isinstance(value, (int, float, np.number)) else guard(str(value))


def csv_rows(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    """One line at a time, at full precision. None and NaN are empty cells."""
    line = csv.writer(SimpleNamespace(write=str)).writerow  # It returns what `write` returns.
    for row in rows:
        # Most cells of a long table can go as they are, and a call for each would double the time.
        yield line(
            [v if (v[:1] in HARMLESS if type(v) is str else v is None or type(v) is int) else cell(v) for v in row]
        )


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    return csv_rows(chain([header], rows))


def frame_lines(frame: pd.DataFrame) -> Iterator[str]:
    return csv_lines(list(frame.columns), frame.itertuples(index=False, name=None))


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(frame_lines(frame))
