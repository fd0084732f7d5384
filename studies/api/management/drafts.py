"""A draft: its design, its files, its case table, and how they are matched."""

import secrets
from typing import Any

from django.http import Http404
from pydantic import Field

from studies.api.operations import operation
from studies.api.shapes import Count, FaultFound, File, Files, In, JobState, Out, Revision, Window
from studies.definition.base import Line
from studies.definition.case_table.accuracy import advice_rates
from studies.definition.case_table.matching import TABLE_FILE, Matching
from studies.definition.study_file.fields import STUDY, in_order
from studies.drafts.contents import DRAFT_PARTS, IMPORT_JOB_KINDS, DraftPart, files_of, sheet_of, table_as_csv
from studies.drafts.review import review_draft
from studies.editing import changes as editing
from studies.editing import settling, truth, uploads
from studies.models import Draft, Job
from studies.permissions import Access, Permission
from studies.refusals import Refused
from studies.storage.downloads import Download


class AdviceRate(Out):
    task: str
    name: str
    """`accuracy`, `sensitivity`, `specificity` or `abstained`."""
    count: int
    total: int


class Disagreement(Out):
    task: str
    case: str
    column: str
    """`truth` or `excluded`."""
    entered: str
    table: str | None
    """Null if the table no longer has the case."""


class DraftState(Out):
    revision: int
    design: dict[str, Any]
    """The content of `study.yaml`."""
    cases: int
    busy: bool
    """Whether the worker is still importing files or preparing media."""
    ready: bool
    """Whether it can be launched or, after launch, applied."""
    faults: list[FaultFound]
    """The first thousand."""
    notes: list[FaultFound]
    advice: list[AdviceRate]
    changes: int
    """After launch: in how many values it differs from what is in force."""
    loose_files: dict[str, list[str]]
    """Uploads that have the name of media in use but not their path, each with the media that it could replace."""
    sheets: list[str]
    """The sheets of an uploaded workbook, while it is open which of them is the case table."""
    disagreements: list[Disagreement]
    """Where a later table contradicts truth or an exclusion that was entered."""


class Revised(In):
    revision: Revision


class Reverted(Revised):
    parts: list[DraftPart] = list(DRAFT_PARTS)
    """What to take back: `table` includes its matching, and `truth` is what was entered case by case."""


class Settlement(Revised):
    files: dict[Line, Line] = {}
    """For each of `loose_files`: the path that it replaces, its own name to add it, or an empty text to discard it."""
    sheet: int | None = None
    """The place of the case table among `sheets`, from 0."""
    truth: settling.TruthSide | None = None
    """Which side holds in the `disagreements`."""


class NewDesign(Revised):
    design: dict[str, Any]
    """The content of `study.yaml`. Values may be wrong or missing; unknown keys are refused."""


class NewMatching(Revised):
    matching: Matching


class TableMatching(Out):
    columns: list[str]
    """Those of the table as it was uploaded."""
    matching: Matching


class CaseVerdict(In):
    case: Line
    task: Line = ""
    """Needed where the study has several."""
    truth: Line | None = None
    """Null leaves it as it is."""
    excluded: Line | None = None
    """The reason to leave the case out of the analysis. Empty takes it in again."""


class Verdicts(Revised):
    cases: list[CaseVerdict] = Field(max_length=20_000)


class NewFiles(Files):
    file: list[File] = Field(min_length=1)
    """Media, the case table, `study.yaml`, or zips of them."""
    path: list[Line] = []
    """Each file's path in the study's folder. By default, its name."""


class StoredFile(Out):
    path: str
    size: int
    digest: str
    """Its SHA-256."""


class Place(In):
    path: Line = Field(min_length=1)
    """A file or a folder."""


@operation("GET", "draft", Permission.PROTOCOL)
def get_draft(access: Access) -> DraftState:
    """The draft, with its faults and the AI's accuracy."""
    # Asked first: an import that ends in between must not leave the draft looking idle and unchanged.
    busy = access.study.jobs.filter(kind__in=IMPORT_JOB_KINDS, state__in=Job.PENDING).exists()
    found = review_draft(access.study)
    cases = found.checked.cases
    return DraftState(
        revision=found.draft.revision,
        design=in_order(STUDY, found.draft.data),
        cases=len(cases),
        busy=busy,
        ready=found.ready and not busy,
        faults=[FaultFound.of(fault) for fault in found.faults[:1000]],
        notes=[FaultFound.of(note) for note in found.checked.notes[:1000]],
        advice=[AdviceRate.read(rate, task=task.name) for task in found.tasks for rate in advice_rates(task, cases)],
        changes=len(found.changes),
        loose_files=found.questions.loose,
        sheets=[grid["file"] for grid in found.questions.sheets],
        disagreements=[
            Disagreement.read(entry, entered=entry.value, table=None if entry.index is None else entry.in_table)
            for entry in found.questions.disputed
        ],
    )


@operation("PUT", "draft", Permission.EDIT)
def replace_design(access: Access, body: NewDesign) -> DraftState:
    """Replace the design. Another `name` renames a study that is not launched."""
    editing.replace_design(access.study, body.design, body.revision)
    return get_draft(access)


@operation("POST", "draft/revert", Permission.EDIT)
def revert_draft(access: Access, body: Reverted) -> DraftState:
    """Take a launched study's draft back to what is in force."""
    editing.revert_draft(access.study, body.revision, body.parts)
    return get_draft(access)


@operation("POST", "draft/settle", Permission.EDIT)
def settle_draft(access: Access, body: Settlement) -> DraftState:
    """Answer what an upload left open: the draft's `loose_files`, `sheets` and `disagreements`."""
    settling.settle_open_questions(
        access.study, body.revision, access.user, files=body.files, sheet=body.sheet, truth=body.truth
    )
    return get_draft(access)


@operation("GET", "draft/matching", Permission.EDIT)
def get_matching(access: Access) -> TableMatching:
    """How the uploaded table is read."""
    sheet = sheet_of(Draft.objects.get(study=access.study))
    return TableMatching(columns=sheet.grid["columns"] if sheet.grid else [], matching=Matching(**sheet.matching))


@operation("PUT", "draft/matching", Permission.EDIT)
def replace_matching(access: Access, body: NewMatching) -> DraftState:
    """Say which of the table's columns, spellings and folders mean what."""
    editing.set_matching(access.study, body.matching, body.revision)
    return get_draft(access)


@operation("POST", "draft/truth", Permission.EDIT)
def set_truth(access: Access, body: Verdicts) -> DraftState:
    """Enter truth, or exclude cases. After launch it counts once the draft is applied, by a POST to `versions/`."""
    truth.set_truth(access.study, [truth.TruthUpdate(**one.model_dump()) for one in body.cases], body.revision)
    return get_draft(access)


@operation("GET", "draft/cases.csv", Permission.PROTOCOL)
def download_cases(access: Access) -> Download:
    """The case table, as the study reads it."""
    if not (grid := Draft.objects.get(study=access.study).grid):
        raise Http404
    return Download(TABLE_FILE, [table_as_csv(grid)])


@operation("GET", "draft/folder.zip", Permission.EDIT)
def download_folder(access: Access) -> Download:
    """The whole draft as a study folder."""
    return uploads.open_folder(access.study, access.user)


@operation("GET", "draft/files/", Permission.EDIT)
def list_files(access: Access, query: Window) -> list[StoredFile]:
    """The draft's files, by path."""
    return [StoredFile.read(one) for one in query.of(files_of(access.study).order_by("path"))]


@operation("POST", "draft/files/", Permission.EDIT, 202)
def upload_files(access: Access, body: NewFiles) -> JobState:
    """Add or replace files. The worker unpacks and prepares them: ask for the draft until it is not `busy`."""
    paths, batch = body.path or [file.name or "" for file in body.file], secrets.token_hex(16)
    if len(paths) != len(body.file):
        raise Refused("Give a path for each file, or for none.", "invalid")
    uploads.receive_files(access.study, batch, list(zip(paths, body.file, strict=True)))
    return JobState.read(uploads.finish_upload(access.study, batch, access.user))


@operation("DELETE", "draft/files/", Permission.EDIT)
def remove_files(access: Access, query: Place) -> Count:
    """Remove a file, or a folder with all that it holds."""
    return Count(count=uploads.remove_files(access.study, query.path, access.user))
