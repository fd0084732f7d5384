"""Whether a study still knows its readers, and what an erasure cannot reach on this server."""

from studies import folders
from studies.models import AuditEntry, Study


def identities_dropped_entry(study: Study) -> AuditEntry | None:
    return study.audit.filter(action="identities dropped").last()


def own_backups() -> list[str]:
    """The backups that firstread made by itself, before an upgrade or a restore, by their place in the data folder."""
    return sorted(f"backups/{path.name}" for path in (folders.home() / "backups").glob("*.zip"))


def backups_warning() -> str:
    """What to tell an owner who erases a reader or drops identities."""
    general = "Earlier downloads and backups are yours to see to."
    if backups := own_backups():
        return f"{general} The server’s data folder holds these backups, which it made itself: {', '.join(backups)}."
    return general
