"""Finding the names, addresses and ids of a study's readers in a text."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise, permutations

from studies.models import Study
from studies.protocol.spellings import folded, names_within, without_accents

MIN_ID_LENGTH = 4
# "Joe" and "Sue" fold to "jo" and "su", so a short name is only matched as it is written.
MIN_VARIANT_LENGTH = 5
MAX_NAME_WORDS = 8
LETTERS = re.compile(r"[^\W\d_]+")
WORD = re.compile(r"[^\W\d_]{2,}")
ADDRESS_OR_LINK = re.compile(r"[\w.+-]+@\w[\w.-]*|/read/\w{32}")
TITLES = {"dr", "doctor", "prof", "professor", "mr", "mrs", "ms", "dott", "ssa", "md", "phd"}
# Lists of readers hold these words too, as in "Reader 3" or "the second resident", but they identify no one.
PLACEHOLDERS = {"reader", "lettore", "resident", "radiologist", "first", "second", "third", "test", "pilot", "the"}
# These are not names when they stand alone in lower case: "took too long" does not identify a Dr Long.
EVERYDAY_WORDS = {
    *("an", "and", "at", "case", "day", "do", "early", "he", "in", "long", "low", "mark", "may", "no", "of", "on"),
    *("page", "read", "short", "so", "to", "will"),
    *("al", "da", "dal", "de", "dei", "del", "della", "di", "la", "le", "lo", "per"),
}


def identities_in(study: Study, text: str) -> Iterator[str]:
    """Yield the text's addresses and personal links, then the readers' platform ids, then parts of their names."""
    yield from ADDRESS_OR_LINK.findall(text)

    names = []
    participant_ids = []
    for name, email, participant_id in study.invitations.values_list("name", "email", "participant"):
        # Where there is no name, the part of the address before the @ often is one.
        names.append(name or email.partition("@")[0])
        participant_ids.append(participant_id.lower())
    yield from _ids_in(text.lower(), participant_ids)
    yield from _names_in(text, names)


def _ids_in(text: str, participant_ids: list[str]) -> Iterator[str]:
    for participant_id in participant_ids:
        if len(participant_id) < MIN_ID_LENGTH or participant_id not in text:
            continue
        if re.search(rf"(?<!\w){re.escape(participant_id)}(?!\w)", text):
            yield participant_id


def _names_in(text: str, names: list[str]) -> Iterator[str]:
    """Yield each word of the text that is part of one of the names, in any spelling."""
    all_names = without_accents(" ".join(names)).casefold()
    name_parts = set(WORD.findall(all_names)) - TITLES - PLACEHOLDERS
    variants = _spelling_variants(names) - TITLES - PLACEHOLDERS
    all_spellings = name_parts | variants

    words = WORD.findall(without_accents(text))
    for previous, word in pairwise(["", *words]):
        is_name = word.casefold() in name_parts or folded(word) in variants
        contains_name = bool((names_within(word) - EVERYDAY_WORDS) & all_spellings)
        if not is_name and not contains_name:
            continue
        continues_name = previous.casefold() in TITLES or previous.casefold() in name_parts
        if word not in EVERYDAY_WORDS or continues_name:
            yield word


def _spelling_variants(names: list[str]) -> set[str]:
    """Each word of each name, folded, and its words run together: `damico` for D'Amico, `verdibea` for Bea Verdi."""
    variants = set()
    for name in names:
        words = LETTERS.findall(folded(name))[:MAX_NAME_WORDS]
        for start, end in combinations(range(len(words) + 1), 2):
            variants.add("".join(words[start:end]))
        for first, second in permutations(words, 2):
            variants.add(first + second)
    return {variant for variant in variants if len(variant) >= MIN_VARIANT_LENGTH}
