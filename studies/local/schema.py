"""What backups, restores and upgrades share: the lock on the tables, and the mark of a restore that was cut short."""

from contextlib import AbstractContextManager

from django.db import connection

from studies.local.errors import ServiceError
from studies.models.locks import SCHEMA_LOCK_CLASS, hold_lock

# This table exists from the moment that a restore has replaced the rows until it has replaced the files too.
UNFINISHED_RESTORE = "unfinished_restore"


def schema_lock() -> AbstractContextManager[bool]:
    """Several machines may start at once, and only one may change the tables."""
    return hold_lock((SCHEMA_LOCK_CLASS, 1))


def is_half_restored() -> bool:
    return UNFINISHED_RESTORE in connection.introspection.table_names()


def refuse_if_half_restored() -> None:
    if is_half_restored():
        raise ServiceError("A restore was cut short, so files may be missing or wrong. Restore again, with --replace.")
