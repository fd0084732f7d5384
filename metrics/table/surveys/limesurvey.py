"""LimeSurvey: headings of code and text, timings, and the VV export."""

import re
from collections.abc import Sequence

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


def empty_unshown(draft: Draft) -> None:
    if any(name in draft.frame for name in FIELDS):
        draft.frame = draft.frame.mask(draft.frame == NOT_SHOWN, "")
