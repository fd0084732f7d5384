"""Telling a misspelt label from a label of its own."""

import re
import unicodedata
from collections.abc import Mapping

from metrics.table.cells import is_number

# Spaces and punctuation, but not a decimal mark between digits, nor a sign at the end as in `HER2-`.
PUNCTUATION = re.compile(r"(?<!\d)[.,]|[.,](?!\d)|[\s;:!_'’\"]|(?<=[a-z])-(?=[a-z])")


def find_misspellings(counts: Mapping[str, int], truths: set[str], known: set[str], row_count: int) -> dict[str, str]:
    """For each label that looks like a misspelling, the known label that was probably meant.

    `counts` says how often each label occurs. `known` are the labels of the truth and the advice.
    """
    words = {label for label in counts if not is_number(label)}
    # Where known labels share a spelling, the commonest comes last and so wins.
    by_letters = {}
    by_near_spelling = {}
    for label in sorted(words & known, key=lambda label: (counts[label], label)):
        by_letters[_bare_letters(label)] = label
        for spelling in _near_spellings(label):
            by_near_spelling[spelling] = label

    # Two diagnoses can be one letter apart, as LBBB and RBBB are. So only a rare label is taken for a typing error.
    most_typing_errors = max(2, row_count // 200)
    misspellings = {}
    for label in words:
        candidates = [by_letters.get(_bare_letters(label))]
        if label not in truths and counts[label] <= most_typing_errors:
            candidates += [by_near_spelling.get(spelling) for spelling in _near_spellings(label)]
        for candidate in candidates:
            if candidate and candidate != label and _have_same_numbers(candidate, label):
                misspellings[label] = candidate
    return misspellings


def _bare_letters(label: str) -> str:
    """A label in lower case, without accents, spaces and punctuation."""
    decomposed = unicodedata.normalize("NFD", label.casefold())
    unaccented = "".join(character for character in decomposed if not unicodedata.combining(character))
    return PUNCTUATION.sub("", unaccented) or label


def _near_spellings(label: str) -> list[str]:
    """The label's letters, whole and with each one left out.

    Two words share one of these spellings if a letter is lost, added, changed or out of place.
    """
    letters = _bare_letters(label)
    if not 3 <= len(letters) <= 100:
        return []
    spellings = [letters]
    for index in range(len(letters)):
        spellings.append(letters[:index] + letters[index + 1 :])
    return spellings


def _have_same_numbers(first: str, second: str) -> bool:
    """`grade 2` and `grade 3` differ in more than spelling."""
    return re.findall(r"[0-9]+", first) == re.findall(r"[0-9]+", second)
