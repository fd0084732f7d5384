"""Qualtrics: further header rows, previews of the survey, and timing questions."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from metrics.table.cells import name_key
from metrics.table.draft import Draft

# The legacy export calls its first ten columns V1 to V10.
LEGACY_ID, LEGACY_STATUS = "V1", "V7"
TIMING = re.compile(r"_(First Click|Last Click|Page Submit|Click Count)$")
IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
RESPONSE_ID = re.compile(r"R_\w+")
PREVIEW_CHANNELS = ("preview", "test")
SPAM_STATUSES = ("8", "12", "Spam", "Imported Spam")
PREVIEW_STATUSES = {
    "1": "Survey Preview",
    "2": "Survey Test",
    "9": "Survey Preview Spam",
    "17": "Offline Survey Preview",
}


def is_field_names(row: Sequence[str]) -> bool:
    return "ResponseId" in row or "ResponseID" in row or (LEGACY_ID in row and "V10" in row)


def is_import_ids(row: Sequence[str]) -> bool:
    return any(IMPORT_ID.match(cell) for cell in row)


def id_column(grid: pd.DataFrame) -> str | None:
    for name in map(str, grid.columns):
        if name_key(name) == "responseid" or (name == LEGACY_ID and "ResponseID" in grid[name].iloc[:1].tolist()):
            return name
    return None


def keep_responses(draft: Draft) -> None:
    """Drop the rows that hold the questions' wording and import ids, and the author's own previews."""
    ids = id_column(draft.frame)
    draft.frame = draft.frame.iloc[header_rows(draft.frame, ids) :]
    previews = np.zeros(len(draft.frame), dtype=bool)
    if "DistributionChannel" in draft.frame:
        previews |= draft.frame["DistributionChannel"].isin(PREVIEW_CHANNELS)
    status = LEGACY_STATUS if ids == LEGACY_ID else "Status"
    # An ordinary response has the status 0. A column without any is a question of that name.
    if ids and status in draft.frame and draft.frame[status].isin(("0", "IP Address")).any():
        previews |= draft.frame[status].isin([*PREVIEW_STATUSES, *PREVIEW_STATUSES.values()])
        cause = "Qualtrics marked this response as possible spam. Delete the row, or empty this cell to keep it."
        draft.refuse(draft.frame[status].isin(SPAM_STATUSES), status, cause)
    draft.leave_out(previews, "they are previews of the survey")


def header_rows(grid: pd.DataFrame, ids: str | None) -> int:
    """How many rows below the names belong to the header. A CSV file has two, and a workbook only the wording."""
    for count, row in enumerate(grid.iloc[:2].to_numpy().tolist(), 1):
        if is_import_ids(row):
            return count
    if not ids or not len(grid):
        return 0
    first, *others = grid[ids].iloc[:2]
    if name_key(first) in ("responseid", "response_id"):
        return 1
    return int(not RESPONSE_ID.fullmatch(first) and any(map(RESPONSE_ID.fullmatch, others)))
