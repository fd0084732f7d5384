"""Uploads that have the name of a medium in use, but not its path: `04.png` beside `X-rays/04.png` and `Maps/04.png`.

Only the person who uploaded such a loose file knows which one it replaces.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from studies.definition import cells

# Before the path of a file that waits for its place. No upload has a hidden path.
LOOSE = ".loose/"


def path_and_its_folders(path: str) -> list[str]:
    """The paths that can name a medium with this file in it."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def find_namesakes(new: Iterable[str], files: Collection[str], media: Collection[str]) -> dict[str, list[str]]:
    """Each file or folder that the `new` files add to `files`, with those of the `media` that share its name."""
    folders = cells.folders_of(files)
    known, in_use = {*files, *folders}, set(media)
    by_name = defaultdict(list)
    for medium in sorted(in_use):
        by_name[_name(medium, is_folder=medium in folders)].append(medium)
    found = {}
    for path in new:
        if in_use.intersection(path_and_its_folders(path)):
            continue  # It replaces a medium, or is a slice of one.
        for holder in path_and_its_folders(path):
            name = _name(holder, is_folder=holder != path)
            if holder not in known and name in by_name:
                found[holder] = by_name[name]
                break
    return found


def _name(path: str, is_folder: bool) -> str:
    """As a case table may write it: in any letter case, and with any extension or none."""
    last = PurePosixPath(unicodedata.normalize("NFC", path).casefold())
    return f"{last.name}/" if is_folder else last.stem
