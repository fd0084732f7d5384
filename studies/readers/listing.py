"""Who the readers are. Call this only for users who may see identities."""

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

# Shorter pseudonyms come first, so that R999 comes before R1000.
BY_PSEUDONYM = (Length("pseudonym"), "pseudonym")


class Consent(NamedTuple):
    """A reader's answer to the consent step, with the version and the text that they saw."""

    given: bool
    at: datetime
    version: int
    text: str


def readers_with_identities(study: Study, only: str = "", search: str = "") -> QuerySet[Any]:
    """Like `readers_with_status`, with each reader's invitation. `only` can also be a key of `recipients.GROUPS`."""
    readers = readers_with_status(study, only).select_related("invitation").order_by(*BY_PSEUDONYM)
    if only in recipients.GROUPS:
        group = recipients.readers_in_group(study, only)
        readers = readers.filter(pk__in=group.values("pk"))
    if search:
        matching_invitations = study.invitations.filter(
            Q(name__icontains=search) | Q(email__icontains=search) | Q(participant__icontains=search)
        )
        readers = readers.filter(Q(pseudonym__icontains=search) | Q(invitation__in=matching_invitations))
    return readers


def attribute_names(study: Study) -> list[str]:
    """The names of the attributes that any of the study's readers has."""
    keys = Func(F("attributes"), function="jsonb_object_keys", output_field=TextField())
    return sorted(study.readers.annotate(name=keys).values_list("name", flat=True).distinct())


def holds_identities(study: Study) -> bool:
    """Whether any reader still has a name, an address, a platform id or a link."""
    return study.invitations.exclude(name="", email="", participant="", reader__token=None).exists()


def link_csv_lines(study: Study) -> Iterator[str]:
    """The readers and their links as CSV, for a mail merge."""
    from metrics.table.writing import csv_lines  # It imports pandas, which few web requests need.

    readers = readers_with_identities(study).iterator()
    rows = (_link_row(reader) for reader in readers)
    return csv_lines(["reader", "name", "email", "participant", "link", "status"], rows)


def _link_row(reader: Any) -> list[str]:
    invitation = reader.invitation
    status = STATUSES[reader.status]
    return [reader.pseudonym, invitation.name, invitation.email, invitation.participant, reader.link, status]


def open_link_url(study: Study) -> str:
    """The one link for a crowd platform, which adds each participant's id. Empty if the protocol has no open link."""
    if study.version_id and protocol_of(study).definition.open_link:
        return f"{settings.PUBLIC_URL}/join/{study.join_code}/"
    return ""


def consent_of(reader: Reader) -> Consent | None:
    """None if the reader has not answered the consent step."""
    answers = reader.answers.filter(index=0, key="consent")
    row = answers.values_list(
        "values", "answered_at", "version__number", "version__digest", "version__created_at"
    ).first()
    if not row:
        return None
    values, answered_at, version_number, digest, frozen_at = row
    return Consent(
        given=values["consent"] == "yes",
        at=answered_at,
        version=version_number,
        text=frozen_protocol(digest, frozen_at).definition.consent,
    )
