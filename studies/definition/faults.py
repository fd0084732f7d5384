"""What is wrong with a study, where, and what to do about it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches

MOST_LISTED = 30
FIGURES = re.compile(r"\d+|[-+]$")  # "grade 3" is no slip for "grade 2", nor "HER2+" for "HER2-".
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
    code: str = ""

    def under(self, *parents: str | int) -> "Fault":
        """The same fault, with a key that starts further out."""
        return replace(self, key=(*parents, *self.key))

    def __str__(self) -> str:
        where = [self.file, self.line and f"line {self.line}", self.row and f"row {self.row}"]
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in self.key)
        return ": ".join(filter(None, [", ".join(str(part) for part in where if part), key, self.message]))


class FaultyStudy(Exception):
    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = list(faults)
        super().__init__("\n".join(map(str, self.faults)))


def closest(typed: str, known: Iterable[str]) -> str | None:
    """The known name of which this is a slip of the keyboard.

    Looking alike is not enough: `maximum_seconds` is no misspelling of `minimum_seconds`, nor `abnormal` of `normal`.
    """
    return next((name for name in _nearest_first(typed, known) if _is_slip(typed, name)), None)


def suggest(typed: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among the known ones."""
    known = list(known)
    if not known:
        return "Remove it."
    if match := closest(typed, known):
        return f"Did you mean '{match}'?"
    if len(known) > MOST_LISTED:
        return f"Use one of {len(known):,}, such as: {', '.join(_nearest_first(typed, known)[:5])}."
    return f"Use one of: {', '.join(known)}."


def _nearest_first(typed: str, known: Iterable[str]) -> list[str]:
    spellings = {name.lower(): name for name in known}
    return [spellings[match] for match in get_close_matches(typed.lower(), spellings, MOST_LISTED, cutoff=0)]


def _is_slip(typed: str, name: str) -> bool:
    """Other separators, the last words left off, or words that are each cut short or have one letter wrong."""
    typed_words, words = (re.findall(r"[^\W_]+", text.lower()) for text in (typed, name))
    if not typed_words or FIGURES.findall(typed) != FIGURES.findall(name):
        return False
    if _one_edit_apart("".join(typed_words), "".join(words)):
        return True
    if len(typed_words) > len(words):
        return False
    pairs = zip(typed_words, words, strict=False)
    return all(_is_cut_short(one, other) or _one_edit_apart(one, other) for one, other in pairs)


def _is_cut_short(typed: str, word: str) -> bool:
    return len(typed) > 1 and word.startswith(typed)


def _one_edit_apart(one: str, other: str) -> bool:
    """The same but for a letter that is added, left out or replaced, or two neighbours that are swapped."""
    if min(len(one), len(other)) < 3:
        return one == other
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    swapped = one[1:2] + one[:1] + one[2:]
    return one[1:] == other[1:] or one[1:] == other or one == other[1:] or swapped == other
