"""LimeSurvey: headings of code and text, timings, and the VV export."""

import re
from collections.abc import Sequence

import pandas as pd

from metrics.table.draft import Draft

FIELDS = ("submitdate", "lastpage", "startlanguage", "datestamp")
TIMING = re.compile(r"Time$")
NOT_SHOWN = "{question_not_shown}"


def is_field_names(row: Sequence[str]) -> bool:
    """A VV export has the questions' wording above this row."""
    return "id" in row and any(name in row for name in FIELDS)


def question_codes(names: Sequence[str]) -> dict[str, str]:
    """The code in each heading such as `Q1. Any fracture?`. The first, `id. Response ID`, shows the separator."""
    first = re.match(r"id(\W+)\w", names[0]) if names else None
    if not first or first[1] == " ":
        return {}
    return {name: name.partition(first[1])[0] for name in names}


def id_column(grid: pd.DataFrame) -> str | None:
    """Headings of text are translated. But the response's id comes first, and is called ID in most languages."""
    for name in map(str, grid.columns[:1]):
        if re.search(r"\bID\b", name.replace("_", " ")) and grid[name].is_unique:
            return name
    return None


def check_restarts(draft: Draft) -> None:
    """A participant who began again has two responses under one token, and would count as two readers."""
    tokens = [name for name in map(str, draft.frame) if draft.codes.get(name, name) == "token"]
    for name in tokens:
        once_a_reader = draft.frame.drop_duplicates("reader")
        restarted = once_a_reader[name][once_a_reader[name].duplicated()]
        rows = draft.frame[name].isin(set(restarted) - {""}) & ~draft.frame["reader"].duplicated()
        draft.refuse(rows, name, "this participant has more than one response. Keep only the one that counts.")


def empty_unshown(draft: Draft) -> None:
    if any(name in draft.frame for name in FIELDS):
        draft.frame = draft.frame.mask(draft.frame == NOT_SHOWN, "")
