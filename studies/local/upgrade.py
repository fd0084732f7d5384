"""Bringing the tables up to this release, after saving what they hold."""

import sys

from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from studies.local.errors import ServiceError
from studies.local.schema import refuse_if_half_restored, schema_lock


def upgrade_database(*, serving: bool) -> None:
    """Apply the migrations that are due. `serving` says whether a server is using the database."""
    with schema_lock():
        refuse_if_half_restored()
        loader = MigrationLoader(connection)
        applied = set(loader.applied_migrations)
        known = set(loader.disk_migrations)
        if any(app == "studies" for app, _ in applied - known):
            raise ServiceError("These data were last used by a newer release of firstread. Install that release.")
        if known <= applied:
            return

        is_new_database = not applied
        if not is_new_database:
            if serving:
                raise ServiceError("An older release is serving these data. Stop it, then try again.")
            _back_up_rows()
        call_command("migrate", verbosity=0, skip_checks=True)


def _back_up_rows() -> None:
    from studies.local import backups  # Every command checks for an upgrade, and few need to import this.

    saved = backups.save_in_data_folder("before-upgrade", files=False)
    print(f"Upgrading the database. Its present state is saved in {saved}.", file=sys.stderr)
