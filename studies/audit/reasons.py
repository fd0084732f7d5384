"""The one check of every reason that is kept. Reasons are published and never erased, so they name no one."""

from studies.definition.base import UNSTORABLE
from studies.models import Study, Withheld
from studies.refusals import Refused

from .identities import identities_in
from .withholding import words_to_withhold

MAX_REASON = 2_000


def clean_reason(study: Study, reason: str) -> str:
    """The reason as it may be stored. It is refused if it is empty, or tells who any reader of the study is."""
    reason = reason.strip()
    if not reason or len(reason) > MAX_REASON or UNSTORABLE.search(reason):
        raise Refused(f"Give a reason, in {MAX_REASON:,} ordinary characters at most.", "reason")
    if found := first_identity_in(study, reason):
        raise Refused(
            f"The reason is kept for good, so write it without a name or address: “{found}” could tell who someone is. "
            "Use another word, or a pseudonym such as R001.",
            "reason",
        )
    return reason


def first_identity_in(study: Study, text: str) -> str | None:
    return next(identities_in(study, text), None)


def store_withheld_words(study: Study, new_reason: str = "") -> None:
    """Call it before a table or an identity goes, so that what reasons say of these is not published from then on."""
    words = words_to_withhold(study, new_reason).difference(study.withheld.values_list("words", flat=True))
    Withheld.objects.bulk_create(Withheld(study=study, words=one) for one in sorted(words))
