"""Reading the audit trail."""

import json
from collections.abc import Iterator

from django.db.models import QuerySet

from studies.models import AuditEntry, Study
from studies.protocol.published import Publication

from .withholding import publication_for


def audit_entries(study: Study, interim_only: bool = False) -> QuerySet[AuditEntry]:
    """The study's entries, newest first."""
    entries = study.audit.order_by("-pk")
    if interim_only:
        return entries.filter(action__startswith="interim")
    return entries


def audit_csv_lines(study: Study) -> Iterator[str]:
    """The whole trail as it may be published, oldest entry first."""
    from metrics.table.writing import csv_lines  # It imports pandas, which few web requests need.

    publication = publication_for(study) if study.version_id else None
    entries = audit_entries(study).reverse().iterator()
    rows = (_csv_row(entry, publication) for entry in entries)
    return csv_lines(["at", "actor", "action", "details"], rows)


def _csv_row(entry: AuditEntry, publication: Publication | None) -> list[str]:
    details = dict(entry.details)
    if publication and details.get("reason"):
        # Release 0.2.0 stored a reason as it was typed, so it may still name a patient.
        details["reason"] = publication.without_patients(details["reason"])
    return [entry.at.isoformat(), entry.actor, entry.action, json.dumps(details, ensure_ascii=False)]
