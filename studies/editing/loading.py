"""Putting a study folder on the server."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib.auth.models import User
from django.db import transaction

from studies.audit.reasons import store_withheld_words
from studies.audit.recording import record_action
from studies.definition.case_table.namesakes import path_and_its_folders
from studies.definition.checks.check import Checked, check_folder, files_in
from studies.definition.faults import FaultyStudy
from studies.drafts.files import forget_aside
from studies.drafts.sheets import entries_taken_back
from studies.drafts.storing import draft_data_from, prepare_new_media, save_study_fields, store_media, store_sources
from studies.jobs.cleanup import cleanup_on_failure, keeping_files, schedule_cleanup
from studies.lifecycle.corrections import correct
from studies.lifecycle.freezing import protocol_from
from studies.media.paths import Prepared, Progress, quietly
from studies.media.study import add_media_faults
from studies.models import Draft, Membership, Sheet, Source, Study
from studies.refusals import Refused
from studies.versions.older_folders import corrections_taken_back, truth_taken_back
from studies.versions.proposed import excuse_ignored_keys
from studies.versions.protocols import protocol_of

from .case_tables import cells_as_shown


@keeping_files()
def store_folder_media(folder: Path, progress: Progress = quietly) -> tuple[Checked, dict[str, Prepared]]:
    """Check a folder and store its prepared media, or raise `FaultyStudy` and store nothing."""
    checked = check_folder(folder)
    earlier = checked.definition and Study.objects.filter(name=checked.definition.name).first()
    if earlier and not cells_as_shown(earlier):
        checked = check_folder(folder, as_shown=False)
    paths = {use.path for use in checked.uses}
    with TemporaryDirectory() as out:
        media = prepare_new_media(folder, paths, Path(out), progress)
        add_media_faults(checked, media)
        checked.excuse()
        if checked.faults:
            raise FaultyStudy(checked.faults)
        store_media(media.values(), Path(out))
    return checked, media


@keeping_files()
def load_folder(
    folder: Path, by: User | None = None, reason: str = "", progress: Progress = quietly
) -> tuple[Study, Checked]:
    """Put a folder on the server, all or nothing: as a new study, in a draft's place, or as a correction.

    The caller has made sure that `by` may edit a study of that name.
    """
    checked, media = store_folder_media(folder, progress)
    assert checked.definition
    named = (name for name in files_in(folder) if media.keys() & path_and_its_folders(name))
    sources = store_sources({name: folder / name for name in named})
    with cleanup_on_failure(sources), transaction.atomic():
        # The draft before the study, as every edit locks them, or the two deadlock.
        Draft.objects.select_for_update(of=["self"]).only("pk").filter(study__name=checked.definition.name).first()
        study, created = Study.objects.select_for_update().get_or_create(name=checked.definition.name)
        if study.disposable:
            raise Refused(f"'{study.name}' is a disposable copy. Give the study another name.")
        if created and by:
            Membership.objects.create(study=study, user=by, role=Membership.Role.OWNER)
        draft = Draft.objects.select_for_update().filter(study=study).first() or Draft(study=study, revision=0)
        aside = forget_aside(draft)
        draft.data, draft.grid, draft.media = draft_data_from(checked.definition), checked.grid, media
        draft.revision += 1
        draft.save()
        if taken_back := list(entries_taken_back(study, checked)):
            raise FaultyStudy(taken_back)
        store_withheld_words(study, reason)
        Sheet.objects.filter(study=study).delete()
        if not created:
            schedule_cleanup([*study.sources.all(), *aside])
            study.sources.all().delete()
        for source in sources:
            source.study = study
        Source.objects.bulk_create(sources)
        if study.state == Study.State.DRAFT:
            save_study_fields(study, checked.definition)
            record_action(study, by, "loaded", revision=draft.revision)
        else:
            _correct(study, checked, media, reason, by)
    return study, checked


def _correct(study: Study, checked: Checked, media: dict[str, Prepared], reason: str, by: User | None) -> None:
    folder = protocol_from(checked, media, protocol_of(study).seed)
    if taken_back := [*corrections_taken_back(study, folder), *truth_taken_back(study, checked)]:
        raise FaultyStudy(taken_back)
    before = study.version
    correct(study, reason, by)
    if study.version and study.version != before:
        record_action(study, by, "loaded", version=study.version.number)
    excuse_ignored_keys(checked)
