"""Tables of what differs between two designs, versions or revisions of the truth."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from studies.protocol.pending import Change

from .wording import describe_key

CHANGES_SHOWN = 200


class ChangeRow(NamedTuple):
    where: str
    before: str
    after: str


class ChangeTable(NamedTuple):
    rows: list[ChangeRow]
    unlisted: int
    """How many more changes there are than rows."""


def change_table(changes: Iterable[Change]) -> ChangeTable:
    all_changes = list(changes)
    rows = []
    for change in all_changes[:CHANGES_SHOWN]:
        rows.append(
            ChangeRow(_describe_location(change), _describe_value(change.before), _describe_value(change.after))
        )
    return ChangeTable(rows, unlisted=len(all_changes) - len(rows))


def _describe_location(change: Change) -> str:
    """Such as `Task 1 › The answer` or `Case c0 › truth`."""
    if change.part == "design":
        return describe_key(change.key)
    path = " › ".join(str(segment) for segment in change.key)
    return f"{change.part.title()} {path}"


def _describe_value(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return _describe_value(list(value.values()))
    if isinstance(value, list):
        descriptions = [_describe_value(item) for item in value]
        return ", ".join(description for description in descriptions if description)
    return str(value)
