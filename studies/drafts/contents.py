"""A draft's files, and the draft as the folder that `firstread load` takes."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any, Literal, get_args
from zipfile import ZipFile

from django.db.models import QuerySet

from studies.definition.case_table.entries import Entry
from studies.definition.case_table.matching import TABLE_FILE
from studies.definition.case_table.namesakes import LOOSE
from studies.definition.cases import Grid
from studies.definition.faults import STUDY_FILE
from studies.definition.study_file import yaml_text
from studies.definition.study_file.fields import STUDY, in_order
from studies.models import Draft, Job, Sheet, Source, Study
from studies.storage.files import read_range

# In `Draft.media`, before the path of a medium that is set aside with its `files`. No upload has a hidden path.
ASIDE = ".aside/"
IMPORT_JOB_KINDS = ("import", "example", "prepare")
# What can be taken back by itself after launch. `table` includes its matching, and `truth` is what was entered over it.
DraftPart = Literal["design", "table", "truth", "files"]
DRAFT_PARTS: tuple[DraftPart, ...] = get_args(DraftPart)


def files_of(study: Study) -> QuerySet[Source]:
    """Without the loose files, which are no part of the study until they have their place."""
    return study.sources.exclude(path__startswith=LOOSE)


def paths_of(study: Study) -> list[str]:
    return list(files_of(study).values_list("path", flat=True))


def sheet_of(draft: Draft) -> Sheet:
    """A study that was loaded as a folder needed no matching."""
    return Sheet.objects.filter(study_id=draft.pk).first() or Sheet(study_id=draft.pk, grid=deepcopy(draft.grid))


def entries_of(sheet: Sheet) -> list[Entry]:
    return [Entry(**entry) for entry in sheet.entered]


def latest_setup_jobs(study: Study) -> dict[str, Job]:
    """The last job of each kind that set-up starts."""
    jobs = study.jobs.filter(kind__in=(*IMPORT_JOB_KINDS, "rehearsal")).order_by("kind", "-pk").distinct("kind")
    return {job.kind: job for job in jobs}


def table_as_csv(grid: Grid) -> bytes:
    """With the mark by which Excel knows UTF-8."""
    from metrics.table.writing import csv_lines  # It brings pandas, which few web requests need.

    return "".join(csv_lines(grid["columns"], grid["rows"])).encode("utf-8-sig")


def folder_zip(study: Study) -> Iterator[bytes]:
    """All that it needs of the database is read now; the files follow piece by piece."""
    draft = Draft.objects.defer("media").get(study=study)
    files: dict[str, Iterable[bytes]] = {
        one.path: read_range(one.stored_name, 0, one.size) if one.size else ()
        for one in files_of(study).order_by("path")
    }
    written: dict[str, Iterable[bytes]] = {STUDY_FILE: [yaml_text.dump(in_order(STUDY, draft.data)).encode()]}
    if draft.grid:
        written[TABLE_FILE] = [table_as_csv(draft.grid)]
    return _zipped(study.name, written | files | written)


class _Pipe:
    """`zipfile` streams into what cannot seek."""

    def __init__(self) -> None:
        self.held: list[bytes] = []

    def write(self, data: bytes) -> int:
        self.held.append(data)
        return len(data)

    def flush(self) -> None:
        """It is emptied by `drain`."""

    def drain(self) -> bytes:
        held, self.held = self.held, []
        return b"".join(held)


def _zipped(folder: str, files: dict[str, Iterable[bytes]]) -> Iterator[bytes]:
    pipe: Any = _Pipe()
    with ZipFile(pipe, "w") as archive:
        for path, pieces in files.items():
            with archive.open(f"{folder}/{path}", "w", force_zip64=True) as entry:
                for piece in pieces:
                    entry.write(piece)
                    yield pipe.drain()
    yield pipe.drain()
