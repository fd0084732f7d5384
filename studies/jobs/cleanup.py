"""Deleting the sources and prepared media that nothing uses any more, because they may show or name patients.

Both are stored under the hash of their content, and are shared between studies. So a file is deleted only when no
row names it. An import stores its files before it commits their rows, so a lock keeps deletion out meanwhile.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager

from django.core.files.storage import default_storage
from django.db import connection, transaction

from studies.models import Job, Medium, Source
from studies.models.locks import STORAGE_LOCK_CLASS, hold_lock
from studies.storage.files import delete_folder

from .queue import TryLater, enqueue

STORAGE_LOCK = (STORAGE_LOCK_CLASS, 0)
# Each is a single statement, because a digest can move from one table to the other between two statements.
SELECT_UNUSED_SOURCES = """
SELECT unnest(%s::text[])
EXCEPT SELECT digest FROM studies_source
EXCEPT SELECT jsonb_path_query(media, '$.*.files[*].digest') #>> '{}' FROM studies_draft
"""
DELETE_UNUSED_MEDIA = """
DELETE FROM studies_medium WHERE digest IN (
    SELECT digest FROM studies_medium
    EXCEPT SELECT jsonb_path_query(media, '$.*.digest') #>> '{}' FROM studies_draft
    EXCEPT SELECT value FROM studies_version, json_each_text(convert_from(canonical, 'UTF8')::json -> 'media')
) RETURNING digest
"""


@contextmanager
def keeping_files() -> Iterator[None]:
    """No file is deleted inside this block. Use it from storing files until their rows commit, and for a backup."""
    with hold_lock(STORAGE_LOCK, shared=True):
        yield


def deleting_files() -> AbstractContextManager[bool]:
    """Yield whether files may be deleted inside this block. It never waits, because a backup can take hours."""
    return hold_lock(STORAGE_LOCK, wait=False)


def schedule_cleanup(sources: Iterable[Source]) -> None:
    """Have the worker delete these sources' files if nothing else uses them, and all the media that nothing uses."""
    digests = {source.digest for source in sources}
    enqueue("release", digests=sorted(digests))


@contextmanager
def cleanup_on_failure(sources: Iterable[Source]) -> Iterator[None]:
    """If the block fails, clean up these sources, which are stored but have no rows yet.

    Use it outside the transaction, or the job would be rolled back with it.
    """
    try:
        yield
    except Exception:
        schedule_cleanup(sources)
        raise


def delete_unused_files(job: Job) -> None:
    """The job that `schedule_cleanup` queues."""
    with deleting_files() as allowed:
        if not allowed:
            raise TryLater("A backup or an import is under way.")
        with transaction.atomic():
            media_digests = _delete_unused_media_rows(job)
            source_digests = _unused_sources(job.payload["digests"])

        for digest in source_digests:
            default_storage.delete(Source(digest=digest).stored_name)
        # If an earlier attempt was cut short, some of its media may have been prepared again since.
        prepared_again = Medium.objects.filter(digest__in=media_digests).values_list("digest", flat=True)
        for digest in media_digests.difference(prepared_again):
            delete_folder(Medium(digest=digest).stored_name(""))


def _delete_unused_media_rows(job: Job) -> set[str]:
    """Return the digests whose files must now go, including those that an earlier attempt left.

    A medium's row promises that its files exist, so the row goes first. The job notes the digests in its payload, so
    that they are not forgotten if the worker dies before the files are gone.
    """
    digests = set(job.payload.get("media", ()))
    with connection.cursor() as cursor:
        cursor.execute(DELETE_UNUSED_MEDIA)
        digests.update(digest for (digest,) in cursor.fetchall())
    Job.objects.filter(pk=job.pk).update(payload=job.payload | {"media": sorted(digests)})
    return digests


def _unused_sources(digests: list[str]) -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(SELECT_UNUSED_SOURCES, [digests])
        return [digest for (digest,) in cursor.fetchall()]
