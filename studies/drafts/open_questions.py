"""What an upload left open. The draft can be neither launched nor applied until someone has settled it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from studies.definition.case_table.entries import Entry
from studies.definition.case_table.namesakes import LOOSE, find_namesakes
from studies.definition.cases import Grid
from studies.definition.faults import Fault
from studies.models import Sheet, Study

from .contents import entries_of
from .files import is_within


@dataclass(frozen=True)
class OpenQuestions:
    loose: dict[str, list[str]]
    """Each loose file or series, with the media that it could replace."""
    sheets: list[Grid]
    """The sheets of a workbook, of which one is the case table."""
    disputed: list[Entry]
    """Truth and exclusions that were entered, and that a later table contradicts."""

    @property
    def faults(self) -> list[Fault]:
        faults = []
        for name in self.loose:
            faults.append(Fault(f"Say which file '{name}' replaces, if any.", file="", code="loose_file"))
        if self.sheets:
            message = "Say which sheet of the workbook is the case table."
            faults.append(Fault(message, file="", code="sheet_not_chosen"))
        if self.disputed:
            message = "The table disagrees with truth or exclusions that were entered. Say which hold."
            faults.append(Fault(message, file="", code="disputed_truth"))
        return faults


def find_open_questions(study: Study, file_paths: Collection[str], media_paths: Iterable[str]) -> OpenQuestions:
    """`file_paths` are the draft's files, and `media_paths` the media that its case table names."""
    sheet = Sheet.objects.only("entered", "offered").filter(study=study).first() or Sheet()
    return OpenQuestions(
        loose=find_loose_media(study, file_paths, media_paths),
        sheets=sheet.offered,
        disputed=[entry for entry in entries_of(sheet) if entry.disputed],
    )


def find_loose_media(study: Study, file_paths: Collection[str], media_paths: Iterable[str]) -> dict[str, list[str]]:
    """Each loose file or series, with the media that it could replace: `{"04.png": ["Maps/04.png", "X/04.png"]}`."""
    sources = study.sources.filter(path__startswith=LOOSE).order_by("path")
    loose_paths = [path.removeprefix(LOOSE) for path in sources.values_list("path", flat=True)]
    if not loose_paths:
        return {}
    replaceable = find_namesakes(loose_paths, file_paths, set(media_paths))
    # The table may since have stopped naming a file's namesakes. That file is still loose, but can replace nothing.
    unmatched: dict[str, list[str]] = {path: [] for path in loose_paths if not is_within(path, replaceable)}
    return replaceable | unmatched
