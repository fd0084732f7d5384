"""Taking known names, numbers and dates out of a sentence, however it spells them."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .spellings import WORD, date_key, folded, name_key, names_within, words_in

WITHHELD = "[withheld]"
# A shorter name, such as `12`, cannot be told from the other words of a sentence. `Wu` can, by its capital.
SHORTEST_NAME = 4
MOST_WORDS = 40
MOST_CATEGORIES = 10
PARTICLES = {"al", "da", "de", "del", "della", "den", "der", "di", "dos", "du", "el", "la", "le", "van", "von"}
YEAR = re.compile(r"(19|20)\d\d")
TIME_OF_DAY = re.compile(r"[ T]\d\d?:\d\d.*")


class Mention(NamedTuple):
    start: int
    end: int
    stand_in: str


def telling_values(cells: Sequence[str], patients: Sequence[Hashable]) -> set[str]:
    """A column's values, if they tell patients apart, as names do and a site or a diagnosis does not."""
    values = set(cells) - {""}
    with_a_value = {patient for cell, patient in zip(cells, patients, strict=True) if cell}
    return values if 2 * len(values) >= len(with_a_value) or len(values) > MOST_CATEGORIES else set()


def stand_ins_by_words(stand_ins: Mapping[str, str]) -> dict[str, str]:
    """So `rossi mario` finds `Rossi_Mario`. The parts of a person's name and the digits of an id are withheld too."""
    parts: dict[str, str] = {}
    whole: dict[str, str] = {}
    for name, stand_in in stand_ins.items():
        words = words_in(name)
        if len(name) >= SHORTEST_NAME:
            whole[name_key(words)] = stand_in
        if stand_in == name:
            continue
        if date := date_key(words_in(TIME_OF_DAY.sub("", name))):
            parts[date] = WITHHELD
        else:
            parts |= dict.fromkeys((*_parts_of_a_name(name), *_long_numbers(words)), WITHHELD)
    return parts | whole


def _parts_of_a_name(name: str) -> list[str]:
    """Only of what is written like a person's name."""
    words = WORD.findall(name)
    letters = [word for word in words if not word.isdecimal() and word not in PARTICLES]
    is_an_id = len(letters) == 1 and any(word.isdecimal() for word in words)
    if is_an_id or not all(word[0].isupper() for word in letters):
        return []
    return [folded(word) if len(word) >= SHORTEST_NAME else folded(word).title() for word in letters if len(word) > 1]


def _long_numbers(words: Sequence[str]) -> list[str]:
    """With and without their leading zeros."""
    numbers = [spelling for word in words if word.isdecimal() for spelling in (word, word.lstrip("0"))]
    return [number for number in numbers if len(number) >= SHORTEST_NAME and not YEAR.fullmatch(number)]


def mentions(text: str, stand_ins: Mapping[str, str]) -> Iterator[Mention]:
    """`stand_ins` come from `stand_ins_by_words`. The longest name that fits is taken."""
    found = list(WORD.finditer(text))
    words, first = words_in(text), 0
    while first < len(words):
        count, stand_in = _longest_name(words[first : first + MOST_WORDS], stand_ins)
        if not count and found[first][0].istitle() and words[first].title() in stand_ins:
            count, stand_in = 1, WITHHELD
        if not count and any(_is_private(name, stand_ins) for name in names_within(found[first][0])):
            count, stand_in = 1, WITHHELD
        if count:
            yield Mention(found[first].start(), found[first + count - 1].end(), stand_in)
        first += max(count, 1)


def _is_private(name: str, stand_ins: Mapping[str, str]) -> bool:
    """An id that is published stands in for itself."""
    return folded(stand_ins.get(name, name)) != name


def _longest_name(words: Sequence[str], stand_ins: Mapping[str, str]) -> tuple[int, str]:
    """How many of the first words are a name, and what stands in for it."""
    for count in range(len(words), 0, -1):
        for key in (name_key(words[:count]), date_key(words[:count])):
            if key and key in stand_ins:
                return count, stand_ins[key]
    return 0, ""


def replace_names(text: str, stand_ins: Mapping[str, str]) -> str:
    pieces, copied = [], 0
    for mention in mentions(text, stand_ins):
        pieces += [text[copied : mention.start], mention.stand_in]
        copied = mention.end
    return "".join(pieces) + text[copied:]


def withheld_words(text: str, stand_ins: Mapping[str, str]) -> set[str]:
    """The words of the text that are withheld, as it spells them."""
    return {text[found.start : found.end] for found in mentions(text, stand_ins) if found.stand_in == WITHHELD}
