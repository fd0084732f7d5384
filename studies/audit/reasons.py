"""Checking a reason before it is stored. Reasons are published and never erased, so they must name no one."""

from studies.definition.base import UNSTORABLE
from studies.models import Study, Withheld
from studies.refusals import Refused

from .identities import identities_in
from .withholding import words_to_withhold

MAX_REASON_LENGTH = 2_000


def clean_reason(study: Study, reason: str) -> str:
    """Return the reason as it may be stored. Refuse it if it is empty, or identifies any reader of the study."""
    reason = reason.strip()
    if not reason or len(reason) > MAX_REASON_LENGTH or UNSTORABLE.search(reason):
        raise Refused(f"Give a reason, in {MAX_REASON_LENGTH:,} ordinary characters at most.", "reason")
    identity = first_identity_in(study, reason)
    if identity:
        raise Refused(
            "The reason is kept for good, so write it without a name or address: "
            f"“{identity}” could tell who someone is. Use another word, or a pseudonym such as R001.",
            "reason",
        )
    return reason


def first_identity_in(study: Study, text: str) -> str | None:
    return next(identities_in(study, text), None)


def store_withheld_words(study: Study, new_reason: str = "") -> None:
    """Remember which words are now withheld from the study's reasons.

    Call this before a case table or a reader's identity is removed. Afterwards those words could no longer be
    recognised as private, and would be published.
    """
    words = words_to_withhold(study, new_reason)
    already_stored = set(study.withheld.values_list("words", flat=True))
    Withheld.objects.bulk_create(Withheld(study=study, words=phrase) for phrase in sorted(words - already_stored))
