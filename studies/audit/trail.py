"""The audit trail, for reading."""

import json
from collections.abc import Iterator

from django.db.models import QuerySet

from studies.models import AuditEntry, Study

from .withholding import publication_for


def audit_entries(study: Study, interim_only: bool = False) -> QuerySet[AuditEntry]:
    entries = study.audit.order_by("-pk")
    return entries.filter(action__startswith="interim") if interim_only else entries


def audit_csv_lines(study: Study) -> Iterator[str]:
    from metrics.table.writing import csv_lines  # It brings pandas, which few web requests need.

    publication = publication_for(study) if study.version_id else None

    def details(entry: AuditEntry) -> str:
        """Release 0.2.0 stored a reason as it was typed."""
        reason = entry.details.get("reason")
        published = {"reason": publication.without_patients(reason)} if publication and reason else {}
        return json.dumps(entry.details | published, ensure_ascii=False)

    entries = audit_entries(study).reverse().iterator()
    rows = ([one.at.isoformat(), one.actor, one.action, details(one)] for one in entries)
    return csv_lines(["at", "actor", "action", "details"], rows)
