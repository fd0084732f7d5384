"""Qualtrics: further header rows, previews of the survey, and timing questions."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from metrics.table.cells import name_key
from metrics.table.raw import RawTable

# The legacy export calls its first ten columns V1 to V10.
LEGACY_ID = "V1"
LEGACY_STATUS = "V7"
TIMING = re.compile(r"_(First Click|Last Click|Page Submit|Click Count)$", re.IGNORECASE)
IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']""")
RESPONSE_ID = re.compile(r"R_\w+")
PREVIEW_CHANNELS = ("preview", "test")
# A status is exported as its number or as its name.
ORDINARY_STATUSES = ("0", "IP Address")
SPAM_STATUSES = ("8", "12", "Spam", "Imported Spam")
PREVIEW_STATUSES = {
    "1": "Survey Preview",
    "2": "Survey Test",
    "9": "Survey Preview Spam",
    "17": "Offline Survey Preview",
}


def is_field_names(row: Sequence[str]) -> bool:
    is_legacy = LEGACY_ID in row and "V10" in row
    return is_legacy or "ResponseId" in row or "ResponseID" in row


def is_import_ids(row: Sequence[str]) -> bool:
    """Whether this is the third row of the header, with cells such as `{"ImportId":"QID1"}`."""
    return any(IMPORT_ID.match(cell) for cell in row)


def id_column(grid: pd.DataFrame) -> str | None:
    """The column of the response's id, if this is an export of Qualtrics."""
    for name in map(str, grid.columns):
        if name_key(name) == "responseid":
            return name
        if name == LEGACY_ID and grid[name].head(1).tolist() == ["ResponseID"]:
            return name
    return None


def keep_only_responses(raw: RawTable) -> None:
    """Drop the rows that hold the questions' wording and import ids, and the author's own previews."""
    response_column = id_column(raw.frame)
    raw.frame = raw.frame.iloc[_count_further_header_rows(raw.frame, response_column) :]

    is_preview = np.zeros(len(raw.frame), dtype=bool)
    channel_column = raw.find_column("DistributionChannel")
    if channel_column:
        is_preview |= raw.frame[channel_column].isin(PREVIEW_CHANNELS)
    status_column = _status_column(raw, response_column)
    if status_column:
        statuses = raw.frame[status_column]
        is_preview |= statuses.isin([*PREVIEW_STATUSES, *PREVIEW_STATUSES.values()])
        cause = "Qualtrics marked this response as possible spam. Delete the row, or empty this cell to keep it."
        raw.refuse(statuses.isin(SPAM_STATUSES), status_column, cause)
    raw.leave_out(is_preview, "they are previews of the survey")


def _status_column(raw: RawTable, response_column: str | None) -> str | None:
    if not response_column:
        return None
    name = LEGACY_STATUS if response_column == LEGACY_ID else "Status"
    column = raw.find_column(name)
    # A column without any ordinary status is a question of that name.
    if column and raw.frame[column].isin(ORDINARY_STATUSES).any():
        return column
    return None


def _count_further_header_rows(grid: pd.DataFrame, response_column: str | None) -> int:
    """How many rows below the names belong to the header. A CSV file has two, and a workbook only the wording."""
    first_rows = grid.head(2)
    for count, row in enumerate(first_rows.to_numpy().tolist(), start=1):
        if is_import_ids(row):
            return count
    if not response_column or len(grid) == 0:
        return 0

    first_id, *next_ids = first_rows[response_column]
    if name_key(first_id) in ("responseid", "response_id"):
        return 1
    # The wording may be in another language. Then it shows by being no id, though the next row has one.
    if next_ids and RESPONSE_ID.fullmatch(next_ids[0]) and not RESPONSE_ID.fullmatch(first_id):
        return 1
    return 0
