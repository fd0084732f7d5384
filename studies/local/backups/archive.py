"""What saving and restoring agree on.

The zip file holds `manifest.json`, `secret_key`, `tables/TABLE` in the text format of PostgreSQL's COPY, and
`files/NAME` for each stored file.
"""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

CHUNK_BYTES = 1024 * 1024


class Manifest(BaseModel):
    format: Literal[1]
    release: str
    made_at: datetime
    migrations: list[tuple[str, str]]  # the app and name of each one that was applied
    columns: dict[str, list[str]]  # by table
    rows: dict[str, int]  # how many, by table
    sequences: dict[str, int]  # the last value of each
    files: int  # how many


def short_reason(error: Exception) -> str:
    """The cause of a failure in one line, for a message."""
    reason = getattr(error, "strerror", None) or error
    return str(reason).partition("\n")[0]
