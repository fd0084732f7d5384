"""What is wrong with a study, where, and what to do about it."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

STUDY_FILE = "study.yaml"
Key = tuple[str | int, ...]


@dataclass(frozen=True)
class Fault:
    message: str
    file: str = STUDY_FILE
    key: Key = ()
    line: int | None = None
    row: int | None = None
    excusable: bool = False
    """It bars a launch. A study that is already launched with it cannot mend it, and must stay open to corrections."""

    def __str__(self) -> str:
        where = [self.file, self.line and f"line {self.line}", self.row and f"row {self.row}"]
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in self.key)
        return ": ".join(filter(None, [", ".join(str(part) for part in where if part), key, self.message]))


class FaultyStudy(Exception):
    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = list(faults)
        super().__init__("\n".join(map(str, self.faults)))


def closest(word: str, known: Iterable[str]) -> str | None:
    spellings = {name.lower(): name for name in known}
    return next((spellings[match] for match in get_close_matches(word.lower(), spellings, 1, 0.7)), None)


def suggest(word: str, known: Iterable[str]) -> str:
    """A remedy for a word that is not among the known ones."""
    known = list(known)
    if match := closest(word, known):
        return f"Did you mean '{match}'?"
    return f"Use one of: {', '.join(known[:30])}." if known else "Remove it."
