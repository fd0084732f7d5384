"""Deleting the sources and prepared media that nothing uses any more. They may show or name patients.

Both are stored by their content and shared between studies, so a file goes only when no row names it, and only while
no one is between finding it stored and naming it.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from django.core.files.storage import default_storage
from django.db import connection, transaction

from studies.models import Job, Medium, Source
from studies.models.locks import STORAGE, hold_lock

from .queue import TryLater, enqueue

STORAGE_LOCK = (STORAGE, 0)
# Each is one statement, because a name can move from one table to the other.
UNUSED_SOURCES = """
SELECT unnest(%s::text[])
EXCEPT SELECT digest FROM studies_source
EXCEPT SELECT jsonb_path_query(media, '$.*.files[*].digest') #>> '{}' FROM studies_draft
"""
UNUSED_MEDIA = """
DELETE FROM studies_medium WHERE digest IN (
    SELECT digest FROM studies_medium
    EXCEPT SELECT jsonb_path_query(media, '$.*.digest') #>> '{}' FROM studies_draft
    EXCEPT SELECT value FROM studies_version, json_each_text(convert_from(canonical, 'UTF8')::json -> 'media')
) RETURNING digest
"""


@contextmanager
def keeping_files() -> Iterator[None]:
    """Nothing is deleted meanwhile. Hold it from storing files until their rows are committed, and for a backup."""
    with hold_lock(STORAGE_LOCK, shared=True):
        yield


def deleting_files() -> AbstractContextManager[bool]:
    """Whether files may be deleted now. It never waits, for a backup can take hours."""
    return hold_lock(STORAGE_LOCK, wait=False)


def schedule_cleanup(sources: Iterable[Source]) -> None:
    """Have the worker delete these sources' files, if nothing else uses them, and all media that nothing uses."""
    enqueue("release", digests=sorted({source.digest for source in sources}))


@contextmanager
def cleanup_on_failure(sources: Iterable[Source]) -> Iterator[None]:
    """For sources that are stored, and that no row names yet. Use it outside the transaction."""
    try:
        yield
    except Exception:
        schedule_cleanup(sources)
        raise


def delete_released(job: Job) -> None:
    """The job. A medium's row says that its files are there, so it goes first, and the job notes what must follow."""
    with deleting_files() as free:
        if not free:
            raise TryLater("A backup or an import is under way.")
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(UNUSED_MEDIA)
            media = {*job.payload.get("media", ()), *(digest for (digest,) in cursor.fetchall())}
            Job.objects.filter(pk=job.pk).update(payload=job.payload | {"media": sorted(media)})
            cursor.execute(UNUSED_SOURCES, [job.payload["digests"]])
            sources = [Source(digest=digest) for (digest,) in cursor.fetchall()]
        for source in sources:
            default_storage.delete(source.stored_name)
        # Since a try that was cut short, some may have been prepared again.
        for digest in media.difference(Medium.objects.filter(digest__in=media).values_list("digest", flat=True)):
            remove_stored(Medium(digest=digest).stored_name(""))


def remove_stored(folder: str) -> None:
    """Goes by the storage, because a worker that was killed may have left files that no row lists."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        for name in files:
            default_storage.delete(folder + name)
        for name in folders:
            remove_stored(f"{folder}{name}/")
        default_storage.delete(folder)
