"""Files that arrive over the web. A request only stores them; the worker unpacks them, and prepares the media."""

import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from studies import examples
from studies.audit.recording import record_action
from studies.definition.case_table.namesakes import LOOSE, find_namesakes, path_and_its_folders
from studies.definition.cases import Grid
from studies.definition.checks.check import check, files_in
from studies.definition.checks.draft_shape import as_draft
from studies.definition.faults import STUDY_FILE, FaultyStudy
from studies.definition.study_file import yaml_text
from studies.drafts.contents import folder_zip, paths_of
from studies.drafts.files import replace_files
from studies.drafts.sheets import take_table
from studies.drafts.storing import prepare_new_media, store_media, store_sources
from studies.jobs.cleanup import cleanup_on_failure, deleting_files, keeping_files
from studies.jobs.queue import enqueue, progress_callback
from studies.models import Draft, Job, Source, Study, Upload
from studies.programs import InstallError
from studies.refusals import Refused
from studies.storage.downloads import Download
from studies.storage.files import borrow_file, map_in_threads
from studies.versions.protocols import protocol_of

from . import archives
from .case_tables import Tables, choose_file, read_tables
from .changes import changing_draft, lock_draft, to_prepare

ABANDONED_AFTER = timedelta(days=1)


def receive_files(study: Study, batch: str, files: Sequence[tuple[str, IO[bytes]]], continued: bool = False) -> None:
    """Keep one request's files, each with its path, until `finish`. Sending a request twice does no harm."""
    if study.disposable:
        raise Refused("A disposable copy cannot be edited. Edit its original.")
    if continued and not study.uploads.filter(batch=batch).exists():
        raise Refused("The upload stood still for more than a day, so its first files are gone. Drop them all again.")
    named = {archives.safe_path(path): file for path, file in files}
    if len(named) < len(files):
        raise Refused("Two of the files have the same name. Put them in different folders.")
    zips = [path for path in named if "/" not in path and path.lower().endswith(".zip")]
    for path in zips:
        _keep(study, batch, path, named.pop(path))
    if named:
        with TemporaryFile() as packed:
            with ZipFile(packed, "w") as archive:
                for path, file in named.items():
                    with archive.open(path, "w", force_zip64=True) as entry:
                        shutil.copyfileobj(file, entry)
            _keep(study, batch, "", packed)


@transaction.atomic
def _keep(study: Study, batch: str, name: str, file: IO[bytes]) -> None:
    default_storage.save(Upload.objects.create(study=study, batch=batch, name=name).stored_name, File(file))


@transaction.atomic
def finish_upload(study: Study, batch: str, by: User | None = None) -> Job:
    """Have the worker import the batch. Sending this twice does no harm either."""
    if waiting := [upload.pk for upload in study.uploads.filter(batch=batch, job=None).select_for_update()]:
        study.uploads.filter(pk__in=waiting).update(job=enqueue("import", study, batch=batch, by=by and by.pk))
    if not (job := study.jobs.filter(kind="import", payload__batch=batch).order_by("pk").last()):
        raise Refused("No file arrived. Choose some, and try again.")
    return job


def import_upload(job: Job) -> dict[str, Any]:
    """The job. All of a batch goes into the draft, or none of it."""
    with TemporaryDirectory() as packed, TemporaryDirectory() as out:
        batch = [(upload, Path(packed, str(upload.pk))) for upload in job.uploads.order_by("pk")]
        map_in_threads(borrow_file, ((upload.stored_name, path) for upload, path in batch))
        try:
            return _add(job, archives.unpack([(upload.name, path) for upload, path in batch], Path(out)))
        except FaultyStudy as faulty:
            raise Refused(str(faulty)) from faulty


def import_example(job: Job) -> dict[str, Any]:
    """The job that draws an example's cases."""
    with TemporaryDirectory() as folder:
        try:
            examples.write(job.payload["example"], Path(folder))
        except InstallError as error:
            raise Refused(str(error)) from error
        return _add(job, {name: Path(folder, name) for name in files_in(Path(folder)) if name != STUDY_FILE})


@keeping_files()
def _add(job: Job, files: dict[str, Path]) -> dict[str, Any]:
    study = job.study
    assert study
    if not files:
        raise Refused("The upload holds no files, or only hidden ones.")
    design = next((_design(files.pop(name)) for name in list(files) if name.lower() == STUDY_FILE), None)
    table, passed_over = choose_file(files, has_one=Draft.objects.filter(study=study, grid__isnull=False).exists())
    tables = read_tables(study, table, files.pop(table)) if table else Tables()
    sizes = dict(study.sources.values_list("path", "size")) | {name: f.stat().st_size for name, f in files.items()}
    archives.check_total(sizes, sum(sizes.values()))
    sources, names, progress = list[Source](), list(files), progress_callback(job)
    with cleanup_on_failure(sources):
        for start in range(0, len(names), 100):
            sources += store_sources({name: files[name] for name in names[start : start + 100]})
            progress(len(sources), len(names))
        with changing_draft(study) as (draft, sheet):
            grid = tables.likeliest(sheet.grid)
            loose = set() if design else _hold_loose(study, draft, sources, grid or draft.grid)
            known = dict(study.sources.values_list("path", "digest"))
            fresh = [one for one in sources if known.get(one.path) != one.digest]
            replace_files(study, draft, (), fresh)
            if design:
                draft.data = design | {"name": study.name}
            if grid:
                take_table(sheet, draft, grid, with_design=bool(design))
            elif tables.grids:
                sheet.offered = tables.grids
            by = User.objects.filter(pk=job.payload.get("by")).first()
            record_action(study, by, "uploaded", revision=draft.revision + 1, files=len(fresh), table=bool(grid))
    placed = [one for one in fresh if not one.path.startswith(LOOSE)]
    replaced = sum(one.path in known for one in placed)
    return {
        "added": len(placed) - replaced,
        "replaced": replaced,
        "loose": len(loose),
        "table": table if grid else "",
        "design": bool(design),
        "passed_over": passed_over[:10],
        "unread": tables.unread,
    }


def _hold_loose(study: Study, draft: Draft, sources: Sequence[Source], table: Grid | None) -> set[str]:
    """Keep apart what could be taken for a medium in use, until someone has said which one it replaces."""
    paths, new = paths_of(study), [file.path for file in sources]
    uses = check(draft.data, draft.grid, paths).uses
    media = {use.path for use in uses}
    if study.state == Study.State.DRAFT:
        # Folders still arrive one by one, and until the last is there one file may stand for two of a case's media.
        counts = Counter((use.case, use.path) for use in uses)
        doubled = {path for (_, path), count in counts.items() if count > 1}
        in_folders = {path for path in media - doubled if "/" in path}
        loose = {name for name in find_namesakes(new, paths, in_folders) if "/" not in name}
    else:
        spelt_out = {cell for row in (table["rows"] if table else ()) for cell in row if "/" in cell}
        loose = find_namesakes(new, paths, media).keys() - spelt_out
    for file in sources:
        if loose.intersection(path_and_its_folders(file.path)):
            file.path = LOOSE + file.path
    return loose


def _design(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        return as_draft(*yaml_text.parse(file.read(yaml_text.MAX_BYTES + 1)))


def remove_files(study: Study, path: str, by: User | None = None) -> int:
    """Remove a file, or a folder with all that it holds, and say how many files that was. `.` is the whole folder."""
    with changing_draft(study) as (draft, _):
        paths = [name for name in paths_of(study) if path.rstrip("/") in (".", *path_and_its_folders(name))]
        if not paths:
            raise Refused("There is no such file or folder.", "unknown")
        in_force = protocol_of(study).media if study.version_id else {}
        if any(in_force.keys() & path_and_its_folders(name) for name in paths):
            raise Refused("The launched study uses these files, so they stay.")
        replace_files(study, draft, paths)
        record_action(study, by, "files removed", files=len(paths))
    return len(paths)


def open_folder(study: Study, by: User | None = None) -> Download:
    """The draft as a zip of its folder. It holds the truth and the files as they were given, so this is logged."""
    record_action(study, by, "folder downloaded")
    return Download(f"{study.name}.zip", folder_zip(study))


def delete_finished_uploads() -> None:
    """For the sweep: the zips of imports that have ended, and of batches that were never finished."""
    lately = Upload.objects.filter(created_at__gte=Now() - ABANDONED_AFTER).values("batch")
    ended = Q(job__finished_at__isnull=False) | Q(study=None) | (Q(job=None) & ~Q(batch__in=lately))
    if found := list(Upload.objects.filter(ended)):
        with deleting_files() as free:
            for upload in found if free else ():
                default_storage.delete(upload.stored_name)
                upload.delete()


@keeping_files()
def prepare_draft(job: Job) -> dict[str, int]:
    """The job that prepares what the case table names. Whatever changes meanwhile has queued a job of its own."""
    study = job.study
    assert study
    with transaction.atomic():
        draft, before = lock_draft(study), dict(study.sources.values_list("path", "digest"))
        paths = paths_of(study)
        wanted = to_prepare(study, draft, check(draft.data, draft.grid, paths), paths)
    with TemporaryDirectory() as folder, TemporaryDirectory() as out:
        needed = (path for path in before if wanted.intersection(path_and_its_folders(path)))
        map_in_threads(borrow_file, ((Source(digest=before[path]).stored_name, Path(folder, path)) for path in needed))
        media = prepare_new_media(Path(folder), wanted, Path(out), progress_callback(job))
        store_media(media.values(), Path(out))
    with transaction.atomic():
        draft = lock_draft(study)
        stale = _changed(before, study.sources.values_list("path", "digest"))
        draft.media |= {path: prepared for path, prepared in media.items() if path not in stale}
        draft.save(update_fields=["media"])
    return {"prepared": len(media)}


def _changed(before: Mapping[str, str], now: Iterable[tuple[str, str]]) -> set[str]:
    return {holder for path, _ in set(before.items()) ^ set(now) for holder in path_and_its_folders(path)}
