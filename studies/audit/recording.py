from django.contrib.auth.models import User

from studies.models import AuditEntry, Study

from .published import without_patients


def record_action(study: Study, by: User | None, action: str, **details: object) -> None:
    """Add to the study's audit trail. Details name readers by pseudonym alone, and a reason names no patient."""
    reason = details.get("reason")
    if reason and isinstance(reason, str):
        details["reason"] = without_patients(study, reason)
    AuditEntry.objects.create(
        study=study, actor=(by.email or by.username) if by else "", action=action, details=details
    )
