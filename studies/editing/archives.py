"""Unpacking uploaded zips into one folder that no entry can leave, and the limits on a study's files."""

import errno
import lzma
import shutil
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from studies.definition import cells
from studies.definition.base import UNSTORABLE
from studies.definition.checks.check import TABLE_FILES
from studies.definition.faults import STUDY_FILE, Fault, FaultyStudy

GIGABYTE = 1000**3
MAX_FILES = 200_000
MAX_BYTES = 50 * GIGABYTE
MAX_PATH_BYTES = 500
MAX_NAME_BYTES = 255
# What operating systems and Excel leave in a folder.
CLUTTER_NAMES = ("__macosx", "thumbs.db", "desktop.ini")
CLUTTER_PREFIXES = (".", "~$")
SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
ENCRYPTED_FLAG = 0x1
UNZIP_REMEDY = "Unzip it yourself, and drop the folder."


class _PackedFile(NamedTuple):
    archive_index: int
    entry: ZipInfo


def upload_error(message: str, file: str = "", *, code: str) -> FaultyStudy:
    """The exception for an upload that cannot be taken. `file` is the zip or the table at fault, if it is only one."""
    return FaultyStudy([Fault(message, file, code=code)])


def unpack(archives: Sequence[tuple[str, Path]], out: Path) -> dict[str, Path]:
    """Unpack zips into `out`, and return each local file by its path in the study.

    Each zip is given as its name and its local file. The name is empty if the server itself packed files into it.
    """
    packed_files = _list_packed_files(archives)
    size = sum(packed.entry.file_size for packed in packed_files.values())
    check_file_limits(packed_files, size)
    # The files are on disk twice, until they are stored.
    if size > shutil.disk_usage(out).free / 2:
        message = "The server has too little room left for these files. Ask whoever runs it."
        raise upload_error(message, code="disk_full")

    # Local files are numbered, so no name from a zip ever reaches the file system.
    files = {path: out / str(number) for number, path in enumerate(packed_files)}
    for archive_index, (name, local_path) in enumerate(archives):
        with _open_zip(name, local_path) as archive:
            for path, packed in packed_files.items():
                if packed.archive_index == archive_index:
                    _extract(archive, packed.entry, files[path])

    prefix = _enclosing_folder(files)
    return {path.removeprefix(prefix): file for path, file in files.items()}


def check_file_limits(paths: Collection[str], size: int) -> None:
    """Raise `FaultyStudy` unless one study can have all these files, of `size` bytes in all."""
    if len(paths) > MAX_FILES:
        message = f"That makes {len(paths):,} files, and a study can have {MAX_FILES:,}."
        raise upload_error(message, code="too_many_files")
    if size > MAX_BYTES:
        message = f"That makes {size / GIGABYTE:,.1f} GB, and a study can have {MAX_BYTES // GIGABYTE} GB."
        raise upload_error(message, code="files_too_large")
    clashes = cells.folders_of(paths).intersection(paths)
    if clashes:
        message = f"'{min(clashes)}' would be both a file and a folder. Rename one."
        raise upload_error(message, code="file_and_folder")


def clean_path(name: str, archive_name: str = "") -> str:
    """An uploaded file's name as a path within the study. Raises `FaultyStudy` if it cannot be one."""
    if UNSTORABLE.search(name):
        message = f"The name {name!a} holds an invisible character. Rename the file."
        raise upload_error(message, archive_name, code="invisible_character")
    try:
        path = cells.parse_path(name)
    except ValueError:
        message = f"'{name}' would lie outside the study's folder. Zip the folder itself."
        raise upload_error(message, archive_name, code="path_outside_folder") from None
    longest_name = max(len(part.encode()) for part in path.split("/"))
    if len(path.encode()) > MAX_PATH_BYTES or longest_name > MAX_NAME_BYTES:
        message = f"'{path[:60]}…' is too long: a path can have {MAX_PATH_BYTES} bytes, a name {MAX_NAME_BYTES}."
        raise upload_error(message, archive_name, code="path_too_long")
    return path


def _list_packed_files(archives: Sequence[tuple[str, Path]]) -> dict[str, _PackedFile]:
    """Where each path is first found. It may come again with the same content, as when a request was sent twice."""
    packed_files: dict[str, _PackedFile] = {}
    for archive_index, (name, local_path) in enumerate(archives):
        with _open_zip(name, local_path) as archive:
            for path, entry in _entries_with_paths(name, archive):
                if path not in packed_files:
                    packed_files[path] = _PackedFile(archive_index, entry)
                elif packed_files[path].entry.CRC != entry.CRC:
                    message = f"Two different files are called '{path}'. Put them in different folders."
                    raise upload_error(message, name, code="repeated_path")
    return packed_files


@contextmanager
def _open_zip(name: str, local_path: Path) -> Iterator[ZipFile]:
    """Whatever shows the zip to be unreadable, also within the block, is raised as `FaultyStudy`."""
    try:
        with ZipFile(local_path, metadata_encoding="utf-8") as archive:
            yield archive
    except UnicodeError as error:
        message = f"The names in it are not UTF-8. {UNZIP_REMEDY}"
        raise upload_error(message, name, code="zip_not_utf8") from error
    except NotImplementedError as error:
        message = f"It is packed in a way that the server cannot read. {UNZIP_REMEDY}"
        raise upload_error(message, name, code="zip_unsupported") from error
    except (BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OverflowError, OSError) as error:
        # In a damaged zip, a wrong offset makes a seek fail with EINVAL, and bz2 raises with no number.
        # Any other OSError is the disk's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        message = "This is no zip, or it is damaged. Zip the folder again, or drop it as it is."
        raise upload_error(message, name, code="zip_damaged") from error


def _extract(archive: ZipFile, entry: ZipInfo, target: Path) -> None:
    with archive.open(entry) as packed, target.open("wb") as file:
        shutil.copyfileobj(packed, file)


def _entries_with_paths(name: str, archive: ZipFile) -> Iterator[tuple[str, ZipInfo]]:
    """Each file of a zip, with its path in the upload.

    A zip of bare images becomes a folder of its own name, so that `1.png` in `films.zip` and in `maps.zip` stays two
    files: `films/1.png` and `maps/1.png`.
    """
    entries = _file_entries(name, archive)
    if not name or not _holds_bare_media([path for path, _entry in entries]):
        yield from entries
        return
    folder = PurePosixPath(name).stem.lstrip(".")
    for path, entry in entries:
        yield clean_path(f"{folder}/{path}", name), entry


def _file_entries(name: str, archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    """The entries that are neither folders nor clutter, each with its path in the zip."""
    entries = []
    for entry in archive.infolist():
        if entry.filename.endswith(("/", "\\")):
            continue
        path = clean_path(entry.filename, name)
        if entry.flag_bits & ENCRYPTED_FLAG:
            raise upload_error(f"It has a password. {UNZIP_REMEDY}", name, code="zip_encrypted")
        if not _is_clutter(path):
            entries.append((path, entry))
    return entries


def _is_clutter(path: str) -> bool:
    for part in path.split("/"):
        if part.startswith(CLUTTER_PREFIXES) or part.lower() in CLUTTER_NAMES:
            return True
    return False


def _holds_bare_media(paths: Sequence[str]) -> bool:
    """Whether some files lie outside any folder, and none of those is a study file or a spreadsheet."""
    top_level = [path.lower() for path in paths if "/" not in path]
    if not top_level or STUDY_FILE in top_level:
        return False
    return not any(name.endswith(SPREADSHEET_SUFFIXES) for name in top_level)


def _enclosing_folder(paths: Collection[str]) -> str:
    """The folder around a whole study, such as `my-study/`, which is no part of its paths. Empty if there is none."""
    main_files = [path for path in paths if PurePosixPath(path).name.lower() in (STUDY_FILE, *TABLE_FILES)]
    if not main_files:
        return ""
    outermost = min(main_files, key=lambda path: path.count("/"))
    folder, _slash, _name = outermost.rpartition("/")
    prefix = f"{folder}/"
    if all(path.startswith(prefix) for path in paths):
        return prefix
    return ""
