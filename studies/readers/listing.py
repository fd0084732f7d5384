"""Who the readers are. Only those who may see identities get anything from here."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import F, Func, Q, QuerySet, TextField
from django.db.models.functions import Length

from studies.mail import recipients
from studies.models import Reader, Study
from studies.progress.monitor import STATUSES, readers_with_status
from studies.versions.protocols import frozen_protocol, protocol_of

BY_PSEUDONYM = (Length("pseudonym"), "pseudonym")


class Consent(NamedTuple):
    given: bool
    at: datetime
    version: int
    text: str


def readers_with_identities(study: Study, only: str = "", search: str = "") -> QuerySet[Any]:
    """As `monitor.readers_of`, with each reader's invitation. `only` can also be a key of `letters.GROUPS`."""
    readers = readers_with_status(study, only).select_related("invitation").order_by(*BY_PSEUDONYM)
    if only in recipients.GROUPS:
        readers = readers.filter(pk__in=recipients.readers_in_group(study, only).values("pk"))
    if search:
        who = Q(name__icontains=search) | Q(email__icontains=search) | Q(participant__icontains=search)
        return readers.filter(Q(pseudonym__icontains=search) | Q(invitation__in=study.invitations.filter(who)))
    return readers


def attribute_names(study: Study) -> list[str]:
    """The attributes that any of the study's readers has."""
    names = Func(F("attributes"), function="jsonb_object_keys", output_field=TextField())
    return sorted(study.readers.annotate(name=names).values_list("name", flat=True).distinct())


def holds_identities(study: Study) -> bool:
    return study.invitations.exclude(name="", email="", participant="", reader__token=None).exists()


def link_lines(study: Study) -> Iterator[str]:
    """The list for a mail merge, as CSV."""
    from metrics.table.writing import csv_lines  # It brings pandas, which few web requests need.

    rows = (
        [r.pseudonym, r.invitation.name, r.invitation.email, r.invitation.participant, r.link, STATUSES[r.status]]
        for r in readers_with_identities(study).iterator()
    )
    return csv_lines(["reader", "name", "email", "participant", "link", "status"], rows)


def open_link_url(study: Study) -> str:
    """The one link for a crowd platform, which adds the participant's id. Empty if the protocol has none."""
    has_one = study.version_id and protocol_of(study).definition.open_link
    return f"{settings.PUBLIC_URL}/join/{study.join_code}/" if has_one else ""


def consent_of(reader: Reader) -> Consent | None:
    answers = reader.answers.filter(index=0, key="consent")
    found = answers.values_list(
        "values", "answered_at", "version__number", "version__digest", "version__created_at"
    ).first()
    if not found:
        return None
    values, at, number, *frozen = found
    return Consent(values["consent"] == "yes", at, number, frozen_protocol(*frozen).definition.consent)
