"""What is wrong with a study, where, and what to do about it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from difflib import get_close_matches

STUDY_FILE = "study.yaml"
# Up to this many known names are listed in a remedy. Of more, only the nearest few are.
MOST_LISTED = 30
NEAREST_LISTED = 5
# "grade 3" is no slip for "grade 2", nor "HER2+" for "HER2-".
FIGURES = re.compile(r"\d+|[-+]$")
WORD = re.compile(r"[^\W_]+")

Key = tuple[str | int, ...]


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a study. The simplest is `Fault("Give a unit.", key=("unit",), code="no_unit")`.

    Its words are for the author of a study folder, and for no program: code tells faults apart by `code`. Give the
    `remedy` apart from the `problem` where the console needs another one, as when it names a command.
    """

    problem: str
    file: str = STUDY_FILE
    key: Key = ()
    """The path to a value of the study file, or a column of the case table."""
    line: int | None = None
    row: int | None = None
    excusable: bool = False
    """It bars a launch, but not a correction: a study that already runs with this fault cannot mend it."""
    _: KW_ONLY
    code: str
    remedy: str = ""
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    """What another wording needs, and what the fault is about if its key and row do not say, such as an arm's name."""
    variant: str = ""
    """Rows with the same code and variant are summed up as one fault. Set it where one code has several remedies."""

    @property
    def message(self) -> str:
        return _join(" ", self.problem, self.remedy)

    def under(self, *parents: str | int) -> "Fault":
        """The same fault, with a key that starts further out."""
        return replace(self, key=(*parents, *self.key))

    def __str__(self) -> str:
        line = f"line {self.line}" if self.line else ""
        row = f"row {self.row}" if self.row else ""
        return _join(": ", _join(", ", self.file, line, row), _dotted(self.key), self.message)


class FaultyStudy(Exception):
    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = list(faults)
        super().__init__("\n".join(str(fault) for fault in self.faults))


def faults_under(parents: Key, faults: Iterable[Fault]) -> Iterator[Fault]:
    """The faults of a part, with keys that start at the whole. `parents` is the key of the part."""
    for fault in faults:
        yield fault.under(*parents)


def _join(separator: str, *parts: str) -> str:
    return separator.join(part for part in parts if part)


def _dotted(key: Key) -> str:
    """Such as `tasks.1.answer`. People count the items of a list from 1."""
    names = []
    for part in key:
        if isinstance(part, int):
            names.append(str(part + 1))
        else:
            names.append(str(part))
    return ".".join(names)


def suggest(typed: str, known: Iterable[str]) -> str:
    """A remedy for a name that is not among the known ones."""
    known = list(known)
    if not known:
        return "Remove it."
    meant = closest(typed, known)
    if meant:
        return f"Did you mean '{meant}'?"
    listed = _names_to_list(typed, known)
    if len(known) > MOST_LISTED:
        return f"Use one of {len(known):,}, such as: {listed}."
    return f"Use one of: {listed}."


def suggestion_variant(typed: str, known: Iterable[str]) -> str:
    """The `variant` of a fault whose remedy is from `suggest`. All slips are alike, and so are all with one list."""
    known = list(known)
    if closest(typed, known):
        return ""
    return _names_to_list(typed, known)


def closest(typed: str, known: Iterable[str]) -> str | None:
    """The known name of which this is a slip of the keyboard.

    Looking alike is not enough: `maximum_seconds` is no misspelling of `minimum_seconds`, nor `abnormal` of `normal`.
    """
    for name in _nearest_first(typed, known):
        if _is_slip(typed, name):
            return name
    return None


def _names_to_list(typed: str, known: list[str]) -> str:
    if len(known) > MOST_LISTED:
        known = _nearest_first(typed, known)[:NEAREST_LISTED]
    return ", ".join(known)


def _nearest_first(typed: str, known: Iterable[str]) -> list[str]:
    spellings = {name.lower(): name for name in known}
    matches = get_close_matches(typed.lower(), spellings, MOST_LISTED, cutoff=0)
    return [spellings[match] for match in matches]


def _is_slip(typed: str, name: str) -> bool:
    """A slip has other separators, or leaves off the last words, or has words that are cut short or one letter off."""
    typed_words = WORD.findall(typed.lower())
    words = WORD.findall(name.lower())
    if not typed_words or FIGURES.findall(typed) != FIGURES.findall(name):
        return False
    if _one_edit_apart("".join(typed_words), "".join(words)):
        return True
    if len(typed_words) > len(words):
        return False
    for typed_word, word in zip(typed_words, words, strict=False):
        if not _is_cut_short(typed_word, word) and not _one_edit_apart(typed_word, word):
            return False
    return True


def _is_cut_short(typed: str, word: str) -> bool:
    return len(typed) > 1 and word.startswith(typed)


def _one_edit_apart(one: str, other: str) -> bool:
    """The same but for a letter that is added, left out or replaced, or two neighbours that are swapped."""
    if min(len(one), len(other)) < 3:
        return one == other
    # Drop the start that both share, so that the edit is at the first letter.
    while one and one[:1] == other[:1]:
        one = one[1:]
        other = other[1:]
    replaced = one[1:] == other[1:]
    added = one[1:] == other
    left_out = one == other[1:]
    swapped = one[1:2] + one[:1] + one[2:] == other
    return replaced or added or left_out or swapped
