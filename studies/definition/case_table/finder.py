"""From the name in a cell to the uploaded file that it means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from studies.definition import cells

EXTENSION = re.compile(r"\.[A-Za-z]\w{1,3}$")


class FileFinder:
    """Finds the one uploaded file or folder that a cell means. Where two would fit, it finds none."""

    def __init__(self, files: Collection[str]) -> None:
        self.paths = {*files, *cells.folders_of(files)}
        self._by_ending: dict[str, dict[str, set[str]]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        """Each path as it may be spelt, with and without its extension, by the last name in that."""
        found = defaultdict(list)
        for path in self.paths:
            for spelling in {path, EXTENSION.sub("", path)}:
                found[_folded(spelling).rpartition("/")[2]].append((spelling, path))
        return found

    def _ending_in(self, ending: str) -> Collection[str]:
        """Indexed a name at a time, because most files are slices that no cell names."""
        name = ending.rpartition("/")[2]
        if name not in self._by_ending:
            self._by_ending[name] = defaultdict(set)
            for spelling, path in self._by_name.get(name, ()):
                for one in _endings(spelling):
                    self._by_ending[name][one].add(path)
        return self._by_ending[name].get(ending, ())

    def candidates(self, name: str, folder: str = "") -> list[str]:
        """By the longest ending of the name that any file has, so a path on the author's own disk will do."""
        for dropped, ending in enumerate(_endings(name)):
            found = [path for path in self._ending_in(ending) if not folder or path.startswith(f"{folder}/")]
            if dropped:  # `a/1.png` is not `b/1.png`, although both end alike.
                found = [path for path in found if ending == _endings(path.removeprefix(f"{folder}/"))[0]]
            if found:
                return sorted(found)
        return []

    def namesakes(self, name: str, folder: str = "") -> list[str]:
        """What has this name, with any extension or none."""
        return self.candidates(EXTENSION.sub("", name), folder)

    def path(self, name: str, folder: str = "", taken: Collection[str] = ()) -> str:
        """The name itself, where it is a path already or finds none. What is `taken` is found only in a folder."""
        if name.lower() in ("", cells.NOTHING) or (name in self.paths and "/" in name):
            return name
        if folder:
            found = self.candidates(name, folder) or self.namesakes(name, folder)
        elif name in self.paths:
            return name
        else:
            found = [path for path in self.candidates(name) if path not in taken]
        return found[0] if len(found) == 1 else name

    def in_column(self, names: Sequence[str], folder: str = "", taken: Collection[str] = ()) -> list[str]:
        """The path of each name. One with the wrong extension is looked for beside the column's other files."""
        paths = [self.path(name, folder, taken) for name in names]
        if folder:
            return paths
        homes = {folder_of(path) for path in paths if path in self.paths}
        return [path if path in self.paths else self._with_another_extension(path, homes, taken) for path in paths]

    def _with_another_extension(self, name: str, homes: Collection[str], taken: Collection[str]) -> str:
        if not EXTENSION.search(name) or any(path not in taken for path in self.candidates(name)):
            return name
        found = [path for path in self.namesakes(name) if not homes or folder_of(path) in homes]
        return found[0] if len(found) == 1 and found[0] not in taken else name

    def in_similar(self, cell: str, folder: str = "") -> str:
        """A cell of similar cases, with a path for each name and with its captions."""
        return re.sub(r"(^|\| *)([^|]+?)(?=: | *\||$)", lambda item: item[1] + self.path(item[2], folder), cell)

    def remedy(self, name: str, named: Collection[str]) -> str:
        """What to do about a missing file. It never offers one that the table has `named` for something else."""
        free = [path for path in self.namesakes(_endings(name)[-1]) if path not in named]
        if len(free) == 1:
            return f"Did you mean '{free[0]}'?"
        if free:
            return f"Files of that name include '{free[0]}' and '{free[1]}'. Say which folder it is in."
        return "Add the file, or correct the path."


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/").strip("/")


def _endings(path: str) -> list[str]:
    parts = _folded(path).split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]
