"""Looking up what a draft holds: its files, its tasks, its uploaded table, and the jobs that work on it."""

from copy import deepcopy
from typing import Literal, get_args

from django.db.models import QuerySet

from studies.definition.case_table.entries import Entry
from studies.definition.case_table.namesakes import LOOSE
from studies.definition.cases import Grid
from studies.definition.study_file import parsing
from studies.definition.tasks import Task
from studies.models import Draft, Job, Sheet, Source, Study

# In `Draft.media`, this prefix marks a medium that is set aside: see `files.py`. No upload has a hidden path.
ASIDE = ".aside/"
IMPORT_JOB_KINDS = ("import", "example", "prepare")

# After launch, the changes to each of these parts can be taken back by themselves. `table` is the uploaded table with
# its matching, and `truth` is the truth and the exclusions that were entered over it.
DraftPart = Literal["design", "table", "truth", "files"]
DRAFT_PARTS: tuple[DraftPart, ...] = get_args(DraftPart)


def files_of(study: Study) -> QuerySet[Source]:
    """The draft's files. Loose files are left out: they are no part of the study until someone says where they go."""
    return study.sources.exclude(path__startswith=LOOSE)


def paths_of(study: Study) -> list[str]:
    return list(files_of(study).values_list("path", flat=True))


def digests_by_path(study: Study) -> dict[str, str]:
    """The hash of each of the draft's files, including the loose ones."""
    return dict(study.sources.values_list("path", "digest"))


def tasks_of(draft: Draft) -> list[Task]:
    """The draft's tasks, if they can be read. The rest of its design may have faults."""
    _definition, tasks, _faults = parsing.parse_definition(draft.data)
    return tasks


def sheet_of(draft: Draft) -> Sheet:
    """The draft's table as it was uploaded.

    A study that was loaded as a folder needed no matching, and has no stored sheet. It gets a new, unsaved one.
    """
    sheet = Sheet.objects.filter(study_id=draft.pk).first()
    if sheet:
        return sheet
    return Sheet(study_id=draft.pk, grid=deepcopy(draft.grid))


def entries_of(sheet: Sheet) -> list[Entry]:
    return [Entry(**entry) for entry in sheet.entered]


def latest_setup_jobs(study: Study) -> dict[str, Job]:
    """The last job of each kind that the set-up pages start, by kind."""
    jobs = study.jobs.filter(kind__in=(*IMPORT_JOB_KINDS, "rehearsal"))
    latest = jobs.order_by("kind", "-pk").distinct("kind")
    return {job.kind: job for job in latest}


def table_as_csv(grid: Grid) -> bytes:
    """A case table as a file. It starts with a byte order mark, by which Excel recognises UTF-8."""
    from metrics.table.writing import csv_lines  # It brings pandas, which few web requests need.

    lines = csv_lines(grid["columns"], grid["rows"])
    return "".join(lines).encode("utf-8-sig")
