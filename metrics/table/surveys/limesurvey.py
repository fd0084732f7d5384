"""LimeSurvey: headings of code and text, timings, and the VV export."""

import re
from collections.abc import Sequence

import pandas as pd

from metrics.table.raw import RawTable

OWN_FIELDS = ("submitdate", "lastpage", "startlanguage", "datestamp")
TIMING = re.compile(r"Time$")
NOT_SHOWN = "{question_not_shown}"


def is_field_names(row: Sequence[str]) -> bool:
    """Whether this row is the header. A VV export has the questions' wording above it."""
    return "id" in row and any(name in row for name in OWN_FIELDS)


def question_codes(headings: Sequence[str]) -> dict[str, str]:
    """The code in each heading such as `Q1. Any fracture?`. The first, `id. Response ID`, shows the separator."""
    if not headings:
        return {}
    match = re.match(r"id(\W+)\w", headings[0])
    if not match or match[1] == " ":
        return {}
    separator = match[1]
    return {heading: heading.partition(separator)[0] for heading in headings}


def id_column(grid: pd.DataFrame) -> str | None:
    """The column of the response's id. Its heading is translated, but comes first and has `ID` in most languages."""
    if len(grid.columns) == 0:
        return None
    first = str(grid.columns[0])
    if re.search(r"\bID\b", first.replace("_", " ")) and grid[first].is_unique:
        return first
    return None


def check_no_restarts(raw: RawTable) -> None:
    """A participant who began again has two responses under one token, and would count as two readers."""
    column = raw.find_column("token")
    if not column:
        return
    is_first_row_of_reader = ~raw.frame["reader"].duplicated()
    tokens = raw.frame[column][is_first_row_of_reader]
    repeated_tokens = set(tokens[tokens.duplicated()]) - {""}
    rows = is_first_row_of_reader & raw.frame[column].isin(repeated_tokens)
    raw.refuse(rows, column, "this participant has more than one response. Keep only the one that counts.")


def empty_questions_not_shown(raw: RawTable) -> None:
    if any(raw.find_column(field) for field in OWN_FIELDS):
        raw.frame = raw.frame.mask(raw.frame == NOT_SHOWN, "")
