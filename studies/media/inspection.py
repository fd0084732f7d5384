"""Media whose own header says that their pixels may identify a patient. Someone must look at each before a launch."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from studies.definition.checks.case_rules import Use
from studies.definition.checks.check import Checked
from studies.definition.faults import Fault

if TYPE_CHECKING:
    from studies.media.study import Prepared

CODE_LENGTH = 10


class Uninspected(NamedTuple):
    """`code` is of the content, so a file that takes this one's place needs a look of its own."""

    code: str
    use: Use


def confirmed(checked: Checked) -> list[str]:
    return checked.definition.inspected_media if checked.definition else []


def uninspected(checked: Checked, media: Mapping[str, "Prepared"]) -> list[Uninspected]:
    """Each such medium that no one has confirmed, with its first use."""
    if not checked.definition:
        return []
    looked_at = set(confirmed(checked))
    first_uses: dict[str, Use] = {}
    for use in checked.uses:
        prepared = media.get(use.path)
        if prepared and prepared["manifest"] and prepared["manifest"].get("may_identify"):
            first_uses.setdefault(prepared["digest"][:CODE_LENGTH], use)
    return [Uninspected(code, use) for code, use in first_uses.items() if code not in looked_at]


def inspection_faults(checked: Checked, media: Mapping[str, "Prepared"], file: str) -> Iterator[Fault]:
    for code, use in uninspected(checked, media):
        message = (
            f"'{use.path}' declares burned-in text or a face. Look at it, and mask what could identify a patient. "
            f"If nothing could, say so under `inspected_media`. Its code is '{code}'."
        )
        yield Fault(message, file, (use.column,), row=use.case.row, excusable=True)


def unused_codes(checked: Checked, media: Mapping[str, "Prepared"]) -> Iterator[Fault]:
    codes = {prepared["digest"][:CODE_LENGTH] for prepared in media.values()}
    for code in confirmed(checked):
        if code not in codes:
            yield Fault(f"'{code}' is the code of none of the study's files.", key=("inspected_media",))
