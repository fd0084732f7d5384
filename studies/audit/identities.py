"""Finding the readers of a study in a text."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise, permutations

from studies.models import Study
from studies.protocol.spellings import folded, names_within, without_accents

SHORTEST_ID = 4
SHORTEST_RESPELT = 5
MOST_NAME_WORDS = 8
LETTERS = re.compile(r"[^\W\d_]+")
WORD = re.compile(r"[^\W\d_]{2,}")
ADDRESS_OR_LINK = re.compile(r"[\w.+-]+@\w[\w.-]*|/read/\w{32}")
TITLES = {"dr", "doctor", "prof", "professor", "mr", "mrs", "ms", "dott", "ssa", "md", "phd"}
# Lists of readers hold these words too, as in "Reader 3" or "the second resident", where they tell of no one.
PLACEHOLDERS = {"reader", "lettore", "resident", "radiologist", "first", "second", "third", "test", "pilot", "the"}
# In lower case and on their own, these are no names: "took too long" does not tell of a Dr Long.
EVERYDAY_WORDS = {
    *("an", "and", "at", "case", "day", "do", "early", "he", "in", "long", "low", "mark", "may", "no", "of", "on"),
    *("page", "read", "short", "so", "to", "will"),
    *("al", "da", "dal", "de", "dei", "del", "della", "di", "la", "le", "lo", "per"),
}


def identities_in(study: Study, text: str) -> Iterator[str]:
    """The addresses and personal links in the text, then the readers' platform ids and the parts of their names."""
    yield from ADDRESS_OR_LINK.findall(text)
    people = list(study.invitations.values_list("name", "email", "participant"))
    yield from _ids_in(text, [participant for _, _, participant in people])
    # The first half of an address often is the name.
    yield from _names_in(text, [name or email.partition("@")[0] for name, email, _ in people])


def _ids_in(text: str, ids: list[str]) -> Iterator[str]:
    text = text.lower()
    for participant in map(str.lower, ids):
        if len(participant) < SHORTEST_ID or participant not in text:
            continue
        if re.search(rf"(?<!\w){re.escape(participant)}(?!\w)", text):
            yield participant


def _names_in(text: str, names: list[str]) -> Iterator[str]:
    name_parts = set(WORD.findall(without_accents(" ".join(names)).casefold())) - TITLES - PLACEHOLDERS
    # "Joe" and "Sue" fold to "jo" and "su", so short names are only taken as they are written.
    respelt = {spelling for name in names for spelling in _spellings(name) if len(spelling) >= SHORTEST_RESPELT}
    respelt -= TITLES | PLACEHOLDERS
    for previous, word in pairwise(["", *WORD.findall(without_accents(text))]):
        within = names_within(word) - EVERYDAY_WORDS
        if word.casefold() not in name_parts and folded(word) not in respelt and not within & (name_parts | respelt):
            continue
        continues_a_name = previous.casefold() in TITLES or previous.casefold() in name_parts
        if word not in EVERYDAY_WORDS or continues_a_name:
            yield word


def _spellings(name: str) -> Iterator[str]:
    """Each word of a name, folded, and its words run together: `damico` for D'Amico, `verdibea` for Bea Verdi."""
    words = LETTERS.findall(folded(name))[:MOST_NAME_WORDS]
    runs = (words[start:end] for start, end in combinations(range(len(words) + 1), 2))
    return map("".join, (*runs, *permutations(words, 2)))
