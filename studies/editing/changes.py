"""Starting a draft, and changing it. It may be invalid, but no change silently replaces another."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.resources import files
from itertools import count, product
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Value
from django.db.models.functions import Concat, Substr
from django.utils.text import slugify
from pydantic import TypeAdapter, ValidationError

from studies.audit.reasons import store_withheld_words
from studies.audit.recording import record_action
from studies.definition.case_table.matching import ANSWER_COLUMNS, ROW_NUMBER, Matching
from studies.definition.case_table.namesakes import LOOSE
from studies.definition.checks.check import Checked, check
from studies.definition.checks.draft_shape import as_draft
from studies.definition.faults import Fault, FaultyStudy
from studies.definition.study import Definition
from studies.definition.study_file import parsing, yaml_text
from studies.drafts.contents import DRAFT_PARTS, DraftPart, paths_of, sheet_of
from studies.drafts.files import forget_aside, put_back
from studies.drafts.open_questions import loose_media
from studies.drafts.sheets import ensure_in_force, make_table, remember_in_force, restore_entries, restore_table
from studies.jobs.cleanup import schedule_cleanup
from studies.jobs.queue import enqueue
from studies.lifecycle import states as lifecycle
from studies.lifecycle.corrections import correct
from studies.models import Draft, Job, Membership, Sheet, Study
from studies.models.locks import DRAFT_LOCK_CLASS, lock_until_commit
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

COPIES = ("-preview", "-pilot", "-rehearsal")
NAME: TypeAdapter[str] = TypeAdapter(Definition.model_fields["name"].rebuild_annotation())
# These describe an example's own cases, team and readers.
OF_THE_EXAMPLE = ("synthetic", "seed", "contact", "readers", "keep_columns")


class RevisionConflict(Refused):
    def __init__(self) -> None:
        super().__init__("The draft has changed since you read it. Look at it again, then repeat this.", "conflict")


def example_design(example: str) -> dict[str, Any]:
    data, _ = yaml_text.parse(files(f"studies.examples.{example}").joinpath("study.yaml").read_bytes())
    return as_draft(data)


@transaction.atomic
def create_study(
    by: User, title: str, example: str = "blank", *, name: str = "", question: str = "", with_cases: bool = False
) -> Study:
    """A draft with an example's design. `with_cases` has the worker draw the example's synthetic cases too."""
    data: dict[str, Any] = example_design(example) | {"name": name or _free_name(title), "title": title}
    if question:
        data["tasks"][0]["question"] = question
    if not with_cases:
        data = {key: value for key, value in data.items() if key not in OF_THE_EXAMPLE}
    study = Study(title=title)
    _name(study, data["name"])
    Membership.objects.create(study=study, user=by, role=Membership.Role.OWNER)
    Draft.objects.create(study=study, data=data, revision=0)
    replace_design(study, data, 0)
    record_action(study, by, "created", design=example)
    if with_cases:
        enqueue("example", study, example=example)
    return study


def _free_name(title: str) -> str:
    stem = slugify(title)[:40].strip("-_") or "study"
    names = (f"{stem}-{number}" if number > 1 or stem.endswith(COPIES) else stem for number in count(1))
    return next(name for name in names if not Study.objects.filter(name=name).exists())


def _name(study: Study, name: Any) -> None:
    def refusal(message: str) -> FaultyStudy:
        return FaultyStudy([Fault(message, key=("name",))])

    if study.state != Study.State.DRAFT:
        raise refusal(f"A launched study keeps its name, '{study.name}'.")
    try:
        NAME.validate_python(name)
    except ValidationError:
        raise refusal("Use up to 50 lower-case letters, digits, - and _, starting with a letter or digit.") from None
    if name.endswith(COPIES):
        raise refusal(f"Names that end in {', '.join(COPIES)} are kept for copies. Choose another.")
    earlier, study.name = study.name, name
    try:
        with transaction.atomic():
            study.save(update_fields=["name"] if study.pk else None)
            # Or a study that later takes the old name would replace them with its own.
            study.copies.update(name=Concat(Value(name), Substr("name", len(earlier) + 1)))
    except IntegrityError:
        study.name = earlier
        raise refusal(f"Another study is called '{name}'. Choose another name.") from None


def lock_draft(study: Study, revision: int | None = None) -> Draft:
    """Not the study's row, which readers' answers would wait for."""
    lock_until_commit((DRAFT_LOCK_CLASS, study.pk))
    study.refresh_from_db()
    if study.disposable:
        raise Refused("A disposable copy cannot be edited. Edit its original.")
    draft = Draft.objects.select_for_update().get(study=study)
    if revision not in (None, draft.revision):
        raise RevisionConflict
    return draft


@contextmanager
def changing_draft(study: Study, revision: int | None = None) -> Iterator[tuple[Draft, Sheet]]:
    """Every change goes through here, and all that follows from the design, the sheet and the files is made anew."""
    with transaction.atomic():
        draft = lock_draft(study, revision)
        sheet = sheet_of(draft)
        if study.state != Study.State.DRAFT and not sheet.in_force:
            remember_in_force(study, draft, sheet)
        uploaded = sheet.grid
        yield draft, sheet
        paths = paths_of(study)
        make_table(study, draft, sheet, paths)
        draft.revision += 1
        draft.save()
        if sheet.grid is not uploaded:
            store_withheld_words(study)
        sheet.save()
        checked = check(draft.data, draft.grid, paths)
        if definition := checked.definition:
            unlaunched = Study.objects.filter(pk=study.pk, state=Study.State.DRAFT)
            unlaunched.update(title=definition.title, language=definition.language, planned_readers=definition.readers)
        if to_prepare(study, draft, checked, paths):
            request_preparation(study)
    study.refresh_from_db()


def to_prepare(study: Study, draft: Draft, checked: Checked, paths: Collection[str]) -> set[str]:
    """What the table names, and the loose files, whose pictures help to place them."""
    named = {use.path for use in checked.uses}
    loose = {LOOSE + name for name in loose_media(study, paths, named)}
    return (named | loose).difference(draft.media)


@transaction.atomic
def request_preparation(study: Study) -> None:
    """A job that is still queued will see this change, because it reads the draft under the same lock."""
    lock_draft(study)
    if not study.jobs.filter(kind="prepare", state=Job.State.QUEUED).exists():
        enqueue("prepare", study)


def replace_design(study: Study, data: Any, revision: int) -> Draft:
    """Replace the design, if the draft is still at this revision."""
    data = as_draft(data)
    with changing_draft(study, revision) as (draft, _):
        if data.setdefault("name", study.name) != study.name:
            _name(study, data["name"])
        draft.data = data
    return draft


def set_matching(study: Study, matching: Matching, revision: int) -> Draft:
    with changing_draft(study, revision) as (draft, sheet):
        if not sheet.grid:
            raise Refused("There is no case table yet. Upload one first.")
        own = {column.lower(): column for column in sheet.grid["columns"] if column not in matching.left_out}
        sources = own | matching.columns
        for role, column in matching.columns.items():
            if column not in ("", ROW_NUMBER, *sheet.grid["columns"]):
                raise Refused(f"The table has no column '{column}' to take '{role}' from.")
        tasks = parsing.parse_definition(draft.data)[1]
        shown = [column for task in tasks for column in task.shown_columns]
        advised = [column for task in tasks for column in task.advice_columns]
        for secret, role in (*product(["truth"], ["advice", *advised]), *product(ANSWER_COLUMNS, shown)):
            if sources.get(secret) and secret != role and sources[secret] == sources.get(role):
                raise Refused(f"'{sources[secret]}' cannot be both the {secret} and the {role}: readers would see it.")
        sheet.matching = matching.model_dump()
    return draft


@transaction.atomic
def launch_revision(study: Study, revision: int | None = None, by: User | None = None) -> None:
    """Launch the very revision that was looked at."""
    _settled(study, revision)
    lifecycle.launch_draft(study, by)


@transaction.atomic
def apply_corrections(study: Study, reason: str, revision: int | None = None, by: User | None = None) -> bool:
    """Correct a launched study by the very revision that was looked at."""
    draft = _settled(study, revision)
    changed = correct(study, reason, by)
    Sheet.objects.filter(study=study).update(in_force=None)
    replaced = forget_aside(draft)
    draft.save(update_fields=["media"])
    if replaced:
        schedule_cleanup(replaced)
    return changed


def _settled(study: Study, revision: int | None) -> Draft:
    draft = lock_draft(study, revision)
    if study.jobs.filter(kind__in=("import", "example"), state__in=Job.PENDING).exists():
        raise Refused("An upload is still being imported, and would be left out. Wait for it.", "busy")
    return draft


def revert_draft(study: Study, revision: int | None = None, parts: Collection[DraftPart] = DRAFT_PARTS) -> Draft:
    """Take these parts of a launched study's draft back to what is in force."""
    with changing_draft(study, revision) as (draft, sheet):
        if study.state == Study.State.DRAFT:
            raise Refused("The study is not launched, so there is no version to go back to.")
        if "design" in parts:
            draft.data = protocol_of(study).definition.model_dump(mode="json", exclude_defaults=True)
        if "table" in parts:
            restore_table(sheet)
        if "truth" in parts:
            restore_entries(sheet)
        if "files" in parts:
            put_back(study, draft)
        if set(parts) == set(DRAFT_PARTS):
            ensure_in_force(study, draft, sheet, paths_of(study))
    return draft
