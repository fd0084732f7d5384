"""Bring the tables up to this release, after saving what they hold."""

import sys
from contextlib import AbstractContextManager

from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from studies.local.supervision import ServiceError
from studies.models.locks import SCHEMA_LOCK_CLASS, hold_lock

# This table exists from the moment that a restore has replaced the rows until it has replaced the files too.
UNFINISHED_RESTORE = "unfinished_restore"


def upgrade(*, serving: bool) -> None:
    with schema_lock():
        require_whole()
        loader = MigrationLoader(connection)
        applied, known = set(loader.applied_migrations), set(loader.disk_migrations)
        if any(app == "studies" for app, _ in applied - known):
            raise ServiceError("These data were last used by a newer release of firstread. Install that release.")
        if known <= applied:
            return
        if applied:
            from studies.local import backups

            if serving:
                raise ServiceError("An older release is serving these data. Stop it, then try again.")
            saved = backups.save_aside("before-upgrade", files=False)
            print(f"Upgrading the database. Its present state is saved in {saved}.", file=sys.stderr)
        call_command("migrate", verbosity=0, skip_checks=True)


def is_half_restored() -> bool:
    return UNFINISHED_RESTORE in connection.introspection.table_names()


def require_whole() -> None:
    if is_half_restored():
        raise ServiceError("A restore was cut short, so files may be missing or wrong. Restore again, with --replace.")


def schema_lock() -> AbstractContextManager[bool]:
    """Several machines may start at once, and only one may change the tables."""
    return hold_lock((SCHEMA_LOCK_CLASS, 1))
