"""Uploaded zips, unpacked into one folder that no entry can leave."""

import errno
import lzma
import shutil
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from studies.definition import cells
from studies.definition.base import UNSTORABLE
from studies.definition.checks.check import TABLE_FILES
from studies.definition.faults import STUDY_FILE, Fault, FaultyStudy

MAX_FILES = 200_000
MAX_BYTES = 50 * 1000**3
MAX_PATH_BYTES = 500
CLUTTER = ("__macosx", "thumbs.db", "desktop.ini")
SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
UNZIP = "Unzip it yourself, and drop the folder."


def unpack(archives: Sequence[tuple[str, Path]], out: Path) -> dict[str, Path]:
    """Each file by its path in the study. An archive's name is empty where the server packed loose files into it."""
    entries: dict[str, tuple[int, ZipInfo]] = {}
    for number, (name, archive) in enumerate(archives):
        with _opened(name, archive) as opened:
            for path, entry in _entries(name, opened):
                if entries.setdefault(path, (number, entry))[1].CRC != entry.CRC:
                    raise refusal(name, f"Two different files are called '{path}'. Put them in different folders.")
    size = sum(entry.file_size for _, entry in entries.values())
    check_total(entries, size)
    if size > shutil.disk_usage(out).free / 2:  # They are on disk twice, until they are stored.
        raise refusal("", "The server has too little room left for these files. Ask whoever runs it.")
    files = {path: out / str(at) for at, path in enumerate(entries)}
    for number, (name, archive) in enumerate(archives):
        with _opened(name, archive) as opened:
            for path, (home, entry) in entries.items():
                if home == number:
                    with opened.open(entry) as packed, files[path].open("wb") as file:
                        shutil.copyfileobj(packed, file)
    root = _root(files)
    return {path.removeprefix(root): file for path, file in files.items()}


def refusal(file: str, message: str) -> FaultyStudy:
    return FaultyStudy([Fault(message, file)])


def check_total(paths: Collection[str], size: int) -> None:
    if len(paths) > MAX_FILES:
        raise refusal("", f"That makes {len(paths):,} files, and a study can have {MAX_FILES:,}.")
    if size > MAX_BYTES:
        raise refusal("", f"That makes {size / 1000**3:,.1f} GB, and a study can have {MAX_BYTES // 1000**3} GB.")
    if both := sorted(cells.folders_of(paths).intersection(paths)):
        raise refusal("", f"'{both[0]}' would be both a file and a folder. Rename one.")


def safe_path(name: str, archive: str = "") -> str:
    if UNSTORABLE.search(name):
        raise refusal(archive, f"The name {name!a} holds an invisible character. Rename the file.")
    try:
        path = cells.parse_path(name)
    except ValueError:
        raise refusal(archive, f"'{name}' would lie outside the study's folder. Zip the folder itself.") from None
    if len(path.encode()) > MAX_PATH_BYTES or any(len(part.encode()) > 255 for part in path.split("/")):
        raise refusal(archive, f"'{path[:60]}…' is too long: a path can have {MAX_PATH_BYTES} bytes, a name 255.")
    return path


@contextmanager
def _opened(name: str, archive: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(archive, metadata_encoding="utf-8") as opened:
            yield opened
    except UnicodeError as error:
        raise refusal(name, f"The names in it are not UTF-8. {UNZIP}") from error
    except NotImplementedError as error:
        raise refusal(name, f"It is packed in a way that the server cannot read. {UNZIP}") from error
    except (BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OverflowError, OSError) as error:
        # A wrong offset makes a seek fail, and bz2 raises with no number. All else is the disk's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise refusal(name, "This is no zip, or it is damaged. Zip the folder again, or drop it as it is.") from error


def _entries(name: str, archive: ZipFile) -> Iterator[tuple[str, ZipInfo]]:
    """A zip of loose images becomes a folder of its name, so that `1.png` in two of them stays two files."""
    found = []
    for entry in archive.infolist():
        if entry.filename.endswith(("/", "\\")):
            continue
        path = safe_path(entry.filename, name)
        if entry.flag_bits & 1:
            raise refusal(name, f"It has a password. {UNZIP}")
        if not any(part.startswith((".", "~$")) or part.lower() in CLUTTER for part in path.split("/")):
            found.append((path, entry))
    loose = [path.lower() for path, _ in found if "/" not in path]
    wrapped = name and loose and not any(path == STUDY_FILE or path.endswith(SPREADSHEETS) for path in loose)
    for path, entry in found:
        yield safe_path(f"{PurePosixPath(name).stem.lstrip('.')}/{path}", name) if wrapped else path, entry


def _root(paths: Collection[str]) -> str:
    """The folder around a whole study, which is no part of its paths."""
    marks = [path for path in paths if PurePosixPath(path).name.lower() in (STUDY_FILE, *TABLE_FILES)]
    folder = min(marks, key=lambda path: path.count("/"), default="").rpartition("/")[0] + "/"
    return folder if all(path.startswith(folder) for path in paths) else ""
