"""Writing through to the disk, so that what was saved outlives a power cut."""

import errno
import fcntl
import os
from pathlib import Path

NOT_SUPPORTED = (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL)


def sync_file(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's own cache, and only `F_FULLFSYNC` empties that."""
    full_sync = getattr(fcntl, "F_FULLFSYNC", None)
    if full_sync is None:
        os.fsync(descriptor)
        return
    try:
        fcntl.fcntl(descriptor, full_sync)
    except OSError as error:
        if error.errno not in NOT_SUPPORTED:
            raise
        os.fsync(descriptor)  # It is the best that this file system can do.


def sync_folder(folder: Path) -> None:
    """Write a folder's entries to disk, so that a new file's name outlives a power cut too."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        sync_file(descriptor)
    finally:
        os.close(descriptor)


def create_folder(folder: Path) -> None:
    """Create a folder and its missing parents, with their names on the disk."""
    if folder.is_dir():
        return
    create_folder(folder.parent)
    folder.mkdir(exist_ok=True)
    sync_folder(folder.parent)
