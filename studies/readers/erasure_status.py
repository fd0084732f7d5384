"""Whether a study has dropped its readers' identities, and which copies an erasure cannot reach."""

from studies import folders
from studies.models import AuditEntry, Study


def identities_dropped_entry(study: Study) -> AuditEntry | None:
    """The audit entry that says when the study's identities were dropped, if they were."""
    return study.audit.filter(action="identities dropped").last()


def backups_warning() -> str:
    """What to tell an owner who erases a reader or drops identities."""
    warning = "Earlier downloads and backups are yours to see to."
    backups = _automatic_backups()
    if backups:
        warning += f" The server’s data folder holds these backups, which it made itself: {', '.join(backups)}."
    return warning


def _automatic_backups() -> list[str]:
    """The backups that firstread made before an upgrade or a restore, as paths within the data folder."""
    backup_folder = folders.home() / "backups"
    return sorted(f"backups/{path.name}" for path in backup_folder.glob("*.zip"))
