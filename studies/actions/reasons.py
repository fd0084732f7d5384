"""The one check of every reason that is kept. Reasons are published and never erased, so they name no one."""

import re
import unicodedata
from itertools import pairwise

from studies.definition.base import UNSTORABLE
from studies.models import Study

from . import Refused

MAX_REASON = 2_000
SHORTEST_ID = 4
WORD = re.compile(r"[^\W\d_]{2,}")
ACCENT = re.compile("[\u0300-\u036f]")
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


def checked_reason(study: Study, reason: str) -> str:
    """The reason as it may be stored. It is refused if it is empty, or tells who any reader of the study is."""
    reason = reason.strip()
    if not reason or len(reason) > MAX_REASON or UNSTORABLE.search(reason):
        raise Refused(f"Give a reason, in {MAX_REASON:,} ordinary characters at most.", "reason")
    if found := identity_in(study, reason):
        raise Refused(
            f"The reason is kept for good, so write it without a name or address: “{found}” could tell who someone is. "
            "Use another word, or a pseudonym such as R001.",
            "reason",
        )
    return reason


def identity_in(study: Study, text: str) -> str | None:
    """An address or personal link in the text, or else a platform id or a part of the name of one of the readers."""
    if match := ADDRESS_OR_LINK.search(text):
        return match[0]
    people = list(study.invitations.values_list("name", "email", "participant"))
    ids = [participant for _, _, participant in people]
    # The first half of an address often is the name.
    names = [name or email.partition("@")[0] for name, email, _ in people]
    return _id_in(text, ids) or _name_in(text, names)


def _id_in(text: str, ids: list[str]) -> str | None:
    text = text.lower()
    for participant in map(str.lower, ids):
        if len(participant) < SHORTEST_ID or participant not in text:
            continue
        if re.search(rf"(?<!\w){re.escape(participant)}(?!\w)", text):
            return participant
    return None


def _name_in(text: str, names: list[str]) -> str | None:
    name_parts = set(WORD.findall(_without_accents(" ".join(names)).casefold())) - TITLES - PLACEHOLDERS
    for previous, word in pairwise(["", *WORD.findall(_without_accents(text))]):
        if word.casefold() not in name_parts:
            continue
        continues_a_name = previous.casefold() in TITLES or previous.casefold() in name_parts
        if word not in EVERYDAY_WORDS or continues_a_name:
            return word
    return None


def _without_accents(text: str) -> str:
    return ACCENT.sub("", unicodedata.normalize("NFKD", text))
