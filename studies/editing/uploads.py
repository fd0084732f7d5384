"""What web requests do with a draft's files: uploading, removing and downloading them.

What is dropped at once is a batch, and may take many requests. A request only stores its files, as zips. The worker
then unpacks the batch (`importing.py`), and prepares the media (`preparing.py`).
"""

import shutil
from collections.abc import Mapping, Sequence
from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZipFile

from django.contrib.auth.models import User
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

from studies.audit.recording import record_action
from studies.drafts.contents import paths_of
from studies.drafts.files import is_within, media_in_force, replace_files
from studies.drafts.folder_zip import stream_folder_zip
from studies.jobs.cleanup import deleting_files
from studies.jobs.queue import enqueue
from studies.models import Job, Study, Upload
from studies.refusals import Refused
from studies.storage.downloads import Download

from .archives import clean_path
from .changes import changing_draft, refuse_disposable_copy

ABANDONED_AFTER = timedelta(days=1)


def receive_files(study: Study, batch: str, files: Sequence[tuple[str, IO[bytes]]], continued: bool = False) -> None:
    """Store one request's files, each given with its path, until `finish_upload`. Sending them twice does no harm.

    `continued` says that earlier requests of this batch have been sent.
    """
    refuse_disposable_copy(study)
    if continued and not study.uploads.filter(batch=batch).exists():
        raise Refused("The upload stood still for more than a day, so its first files are gone. Drop them all again.")
    files_by_path = {clean_path(path): file for path, file in files}
    if len(files_by_path) < len(files):
        raise Refused("Two of the files have the same name. Put them in different folders.")

    plain_files = {}
    for path, file in files_by_path.items():
        if "/" not in path and path.lower().endswith(".zip"):
            _store_zip(study, batch, path, file)
        else:
            plain_files[path] = file
    if plain_files:
        with TemporaryFile() as packed:
            _write_zip(plain_files, packed)
            _store_zip(study, batch, "", packed)


def _write_zip(files: Mapping[str, IO[bytes]], target: IO[bytes]) -> None:
    with ZipFile(target, "w") as archive:
        for path, file in files.items():
            with archive.open(path, "w", force_zip64=True) as entry:
                shutil.copyfileobj(file, entry)


@transaction.atomic
def _store_zip(study: Study, batch: str, name: str, file: IO[bytes]) -> None:
    upload = Upload.objects.create(study=study, batch=batch, name=name)
    default_storage.save(upload.stored_name, File(file))


@transaction.atomic
def finish_upload(study: Study, batch: str, by: User | None = None) -> Job:
    """Have the worker import the batch, and return that job. Calling this twice does no harm."""
    waiting = study.uploads.filter(batch=batch, job=None).select_for_update()
    waiting_ids = [upload.pk for upload in waiting]
    if waiting_ids:
        user_id = by.pk if by else None
        new_job = enqueue("import", study, batch=batch, by=user_id)
        study.uploads.filter(pk__in=waiting_ids).update(job=new_job)

    job = study.jobs.filter(kind="import", payload__batch=batch).order_by("pk").last()
    if not job:
        raise Refused("No file arrived. Choose some, and try again.")
    return job


def delete_finished_uploads() -> None:
    """For the sweep: delete the zips of imports that have ended, of deleted studies, and of abandoned batches."""
    recent_batches = Upload.objects.filter(created_at__gte=Now() - ABANDONED_AFTER).values("batch")
    imported = Q(job__finished_at__isnull=False)
    study_deleted = Q(study=None)
    abandoned = Q(job=None) & ~Q(batch__in=recent_batches)
    uploads = list(Upload.objects.filter(imported | study_deleted | abandoned))
    if not uploads:
        return
    with deleting_files() as allowed:
        if not allowed:
            return  # The next sweep tries again.
        for upload in uploads:
            default_storage.delete(upload.stored_name)
            upload.delete()


def remove_files(study: Study, path: str, by: User | None = None) -> int:
    """Remove a file, or a folder with all that it holds, and return how many files that was. `.` is everything."""
    path = path.rstrip("/")
    with changing_draft(study) as (draft, _sheet):
        removed = paths_of(study)
        if path != ".":
            removed = [file_path for file_path in removed if is_within(file_path, [path])]
        if not removed:
            raise Refused("There is no such file or folder.", "unknown")
        in_force = media_in_force(study)
        if any(is_within(file_path, in_force) for file_path in removed):
            raise Refused("The launched study uses these files, so they stay.")
        replace_files(study, draft, removed)
        record_action(study, by, "files removed", files=len(removed))
    return len(removed)


def open_folder(study: Study, by: User | None = None) -> Download:
    """The draft as a zip of its folder. It holds the truth and the files as they were given, so this is logged."""
    record_action(study, by, "folder downloaded")
    return Download(f"{study.name}.zip", stream_folder_zip(study))
