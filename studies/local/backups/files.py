"""The stored files in a backup: media, uploads and reports, on disk or in S3."""

import shutil
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile, ZipInfo

from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from django.core.files.storage import default_storage

from studies.config.storage import DRAFT_PREFIX
from studies.local.backups.archive import CHUNK_BYTES

# Storing a file is mostly waiting, for the disk or for S3.
FILES_AT_ONCE = 8
# A bucket may hold other things, which a restore must leave alone.
OUR_FOLDERS = ("calculations/", "media/", "reports/", "sources/", "uploads/")
STORAGE_ERRORS = (OSError, BotoCoreError, ClientError)


def stored_files(folder: str = "") -> Iterator[str]:
    """The name of every file in and below a folder of the storage, except those still being written."""
    try:
        subfolders, names = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in sorted(names):
        if not name.startswith(DRAFT_PREFIX):
            yield f"{folder}{name}"
    for subfolder in sorted(subfolders):
        yield from stored_files(f"{folder}{subfolder}/")


def our_files() -> Iterator[str]:
    for folder in OUR_FOLDERS:
        yield from stored_files(folder)


def archived_files(archive: ZipFile) -> list[str]:
    """The names in the storage of the files that a backup holds."""
    return [name.removeprefix("files/") for name in archive.namelist() if name.startswith("files/")]


def save_files(archive: ZipFile) -> int:
    """Copy every stored file into the backup, and return how many they were."""
    count = 0
    for name in stored_files():
        try:
            content = default_storage.open(name)
        except FileNotFoundError:  # It was erased after it was listed.
            continue
        # A member given as a ZipInfo is not compressed. Media are compressed already.
        with content, archive.open(ZipInfo(f"files/{name}"), "w", force_zip64=True) as member:
            shutil.copyfileobj(content, member, CHUNK_BYTES)
        count += 1
    return count


def replace_files(archive: ZipFile) -> None:
    """Make the storage hold the backup's files. Our other files are deleted, as no erasure could reach them."""
    present = set(our_files())
    archived = archived_files(archive)
    if not archived:
        return  # A backup of rows alone needs the present files.

    def restore_file(name: str) -> None:
        member = archive.getinfo(f"files/{name}")
        if name in present and _stored_checksum(name) == member.CRC:
            return
        with archive.open(member) as content:
            default_storage.save(name, File(content))

    with ThreadPoolExecutor(FILES_AT_ONCE) as threads:
        # `list` waits for the threads, and raises their errors.
        list(threads.map(default_storage.delete, present.difference(archived)))
        list(threads.map(restore_file, archived))


def _stored_checksum(name: str) -> int:
    checksum = 0
    with default_storage.open(name) as file:
        for chunk in file.chunks():
            checksum = zlib.crc32(chunk, checksum)
    return checksum
