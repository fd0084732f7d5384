"""PostgreSQL advisory locks. They end with the transaction or the connection, so a killed process leaves none."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from django.db import DatabaseError, connection

# A key's first number. Processes of two releases may meet, so none may change.
ROSTER, JOB, DRAFT_LOCK_CLASS, STORAGE, SCHEMA_LOCK_CLASS = 1, 2, 3, 4, 0x46495253
Key = tuple[int, int]


def lock_until_commit(key: Key) -> None:
    _call("pg_advisory_xact_lock", key)


@contextmanager
def hold_lock(key: Key, *, shared: bool = False, wait: bool = True) -> Iterator[bool]:
    """A lock that outlasts transactions. Yields whether this process got it, as it always does where it waits."""
    mode = "_shared" if shared else ""
    held = bool(_call(f"pg_advisory_lock{mode}" if wait else f"pg_try_advisory_lock{mode}", key)) or wait
    try:
        yield held
    finally:
        if held:
            with suppress(DatabaseError):  # A lost connection has freed it.
                _call(f"pg_advisory_unlock{mode}", key)


def lock_roster(study: int) -> None:
    """Until the transaction ends, no one else adds a reader to this study or takes a place in it."""
    lock_until_commit((ROSTER, study))


def holding_job(job: int) -> AbstractContextManager[bool]:
    """Whether this process got the job. False means that a living process is at it."""
    return hold_lock((JOB, job), wait=False)


def _call(function: str, key: Key) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(%s, %s)", key)
        return cursor.fetchone()[0]
