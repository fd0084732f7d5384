"""What an upload left open. The draft can be neither launched nor applied until someone has settled it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from studies.definition.case_table.entries import Entry
from studies.definition.case_table.namesakes import LOOSE, find_namesakes, path_and_its_folders
from studies.definition.cases import Grid
from studies.definition.faults import Fault
from studies.models import Sheet, Study

from .contents import entries_of


@dataclass(frozen=True)
class Questions:
    """`loose` has each loose file or series, with the media that it could replace. `sheets` are a workbook's."""

    loose: dict[str, list[str]]
    sheets: list[Grid]
    disputed: list[Entry]

    @property
    def faults(self) -> list[Fault]:
        messages = [f"Say which file '{name}' replaces, if any." for name in self.loose]
        if self.sheets:
            messages.append("Say which sheet of the workbook is the case table.")
        if self.disputed:
            messages.append("The table disagrees with truth or exclusions that were entered. Say which hold.")
        return [Fault(message, file="") for message in messages]


def open_questions(study: Study, paths: Collection[str], media: Iterable[str]) -> Questions:
    """`paths` are the draft's files, and `media` those that its table names."""
    sheet = Sheet.objects.only("entered", "offered").filter(study=study).first() or Sheet()
    disputed = [entry for entry in entries_of(sheet) if entry.disputed]
    return Questions(loose_media(study, paths, media), sheet.offered, disputed)


def loose_media(study: Study, paths: Collection[str], media: Iterable[str]) -> dict[str, list[str]]:
    stored = study.sources.filter(path__startswith=LOOSE).order_by("path").values_list("path", flat=True)
    waiting = [path.removeprefix(LOOSE) for path in stored]
    if not waiting:
        return {}
    found = find_namesakes(waiting, paths, set(media))
    # The table may since have stopped naming a file's namesakes.
    return found | {path: [] for path in waiting if not found.keys() & path_and_its_folders(path)}
