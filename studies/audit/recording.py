"""Writing to the audit trail."""

from django.contrib.auth.models import User

from studies.models import AuditEntry, Study

from .published import without_patients


def record_action(study: Study, by: User | None, action: str, **details: object) -> None:
    """Add an entry to the study's audit trail.

    The details must name readers by pseudonym alone. Patients are taken out of a `reason` here.
    """
    reason = details.get("reason")
    if reason and isinstance(reason, str):
        details["reason"] = without_patients(study, reason)
    actor = ""
    if by:
        actor = by.email or by.username
    AuditEntry.objects.create(study=study, actor=actor, action=action, details=details)
