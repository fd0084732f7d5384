"""People who are about to become readers: checking and tidying what was given about them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from studies.definition.base import UNSTORABLE
from studies.refusals import Refused

MAX_ATTRIBUTES = 50
MAX_CELL_LENGTH = 200
MAX_ADDRESS_LENGTH = 254
MAX_PROBLEMS_SHOWN = 20


@dataclass(frozen=True)
class Invitee:
    """`participant` is an id from a crowd platform. `attributes` go into the exports, so they must identify no one."""

    name: str = ""
    email: str = ""
    participant: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)


def check_invitees(rows: Iterable[tuple[str, Invitee]]) -> None:
    """Refuse invitees who cannot be stored. Each comes with a label for the message, such as "Row 4"."""
    problems = []
    for label, invitee in rows:
        for problem in _problems_with(invitee):
            problems.append(f"{label}: {problem}")
    if not problems:
        return
    lines = problems[:MAX_PROBLEMS_SHOWN]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        lines.append(f"And {len(problems) - MAX_PROBLEMS_SHOWN:,} more.")
    raise Refused("\n".join(lines), "invalid")


def _problems_with(invitee: Invitee) -> Iterator[str]:
    if invitee.email and not _is_email_address(invitee.email):
        shown = UNSTORABLE.sub("", invitee.email[:80])
        yield f"“{shown}” is not one email address."
    if len(invitee.attributes) > MAX_ATTRIBUTES:
        yield f"a reader can have {MAX_ATTRIBUTES} attributes at most."
    for text in (invitee.name, invitee.participant, *invitee.attributes, *invitee.attributes.values()):
        invisible = UNSTORABLE.search(text)
        if invisible:
            yield f"a cell holds the invisible character U+{ord(invisible[0]):04X}. Type it again."
        elif len(text) > MAX_CELL_LENGTH:
            yield f"“{text[:30]}…” is longer than {MAX_CELL_LENGTH} characters."


def _is_email_address(text: str) -> bool:
    local_part, _, domain = text.rpartition("@")
    try:
        validate_email(text)
        domain.encode("idna")
    except (ValidationError, UnicodeError):
        return False
    return len(text) <= MAX_ADDRESS_LENGTH and text.isprintable() and local_part.isascii()


def tidy_invitees(invitees: Iterable[Invitee], earlier_attributes: Iterable[Mapping[str, str]] = ()) -> list[Invitee]:
    """Give the invitees' attributes one spelling each, and put each name on one line, because it heads a mail.

    `Site` and `site` become one column, and `North` and `north` one group. A value keeps the spelling that it has in
    `earlier_attributes`, or else its first one.
    """
    from metrics.table.cells import name_key, tidy_text  # It imports pandas, which few web requests need.

    spellings = {}
    for known in earlier_attributes:
        for column, value in known.items():
            spellings[column, value.casefold()] = value

    tidied = []
    for invitee in invitees:
        cells = {}
        for heading, cell in invitee.attributes.items():
            column = name_key(heading)
            value = tidy_text(cell)
            if column and value:
                cells[column] = value
        attributes = {}
        for column, value in cells.items():
            attributes[column] = spellings.setdefault((column, value.casefold()), value)
        tidied.append(replace(invitee, name=tidy_text(invitee.name), attributes=attributes))
    return tidied
