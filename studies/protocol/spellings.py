"""One key for all the ways of writing a name, a number or a date."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

# Letters and digits are words apart, so `IPP7700336` is `ipp 7700336`.
WORD = re.compile(r"(?:[^\W\d_][\u0300-\u036f]*)+|\d+")
SHORTEST_WITHIN = 4
ACCENT = re.compile("[\u0300-\u036f]")
PLAIN_LETTERS = str.maketrans({"ø": "o", "æ": "a", "œ": "o", "ł": "l", "đ": "d", "ı": "i"})
SPELT_OUT_UMLAUT = re.compile(r"(?<=[aou])e")
SPACE_BY_A_DIGIT = re.compile(r"(?<=\d) | (?=\d)")
# How the months begin in English, Italian, German, French, Spanish, Portuguese and Dutch.
MONTHS = (
    "jan|gen|ene",
    "feb|fev",
    "mar|maa|mrz|mrt",
    "apr|avr|abr",
    "may|mai|mag|mei",
    "jun|giu|juin",
    "jul|lug|juil",
    "aug|ago|aou",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|dic",
)
MONTH = re.compile("|".join(f"({month})" for month in MONTHS))
WITHIN_A_DATE = {"st", "nd", "rd", "th", "of", "de", "er"}
DAY = re.compile(r"[0-2]?\d|3[01]")
YEAR_FIRST = re.compile(r"((?:19|20)\d\d)(0\d|1[0-2])([0-3]\d)")
YEAR_LAST = re.compile(r"([0-3]\d)([0-3]\d)((?:19|20)\d\d)")


def without_accents(text: str) -> str:
    return ACCENT.sub("", unicodedata.normalize("NFKD", text))


def folded(word: str) -> str:
    """`Müller`, `MULLER` and `Mueller` are all `muller`."""
    return SPELT_OUT_UMLAUT.sub("", without_accents(word).casefold().translate(PLAIN_LETTERS))


def names_within(word: str) -> set[str]:
    """The folded names that a longer word may hold: `verdi` in `Verdis` and in `DrVerdi`."""
    word = without_accents(word)
    starts = [place for place in range(1, len(word)) if word[place].isupper() and word[place - 1].islower()]
    names = []
    for start, end in pairwise([0, *starts, len(word)]):
        part = word[start:end]
        names += [part, part.removesuffix("s")]
    return {folded(name) for name in names if len(name) >= SHORTEST_WITHIN}


def words_in(text: str) -> list[str]:
    return [folded(word) for word in WORD.findall(text)]


def name_key(words: Sequence[str]) -> str:
    """Of folded words. A number is the same however its digits are grouped."""
    return SPACE_BY_A_DIGIT.sub("", " ".join(words))


def date_key(words: Sequence[str]) -> str | None:
    """Of folded words that could be a date. The year comes first or last, and may lack its century."""
    if len(words) == 1:
        compact = YEAR_FIRST.fullmatch(words[0]) or YEAR_LAST.fullmatch(words[0])
        if compact:
            words = compact.groups()
    if len(words) < 3 or words[0] in WITHIN_A_DATE or words[-1] in WITHIN_A_DATE:
        return None
    parts = [word for word in words if word not in WITHIN_A_DATE]
    if len(parts) != 3 or not (DAY.fullmatch(parts[1]) or MONTH.match(parts[1])):
        return None
    numbers = [_date_part(part) for part in parts]
    if None in numbers:
        return None
    return "/".join(sorted(map(str, numbers)))


def _date_part(word: str) -> int | None:
    """The number of a day or a month, or of a year without its century."""
    if word.isdecimal() and len(word) in (1, 2, 4):
        return int(word) % 100
    month = MONTH.match(word)
    if month:
        return month.lastindex  # Each month is a group of the pattern.
    return None
