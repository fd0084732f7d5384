"""Triggers, with which the database itself refuses a change."""

import pgtrigger


def insert_only() -> list[pgtrigger.Trigger]:
    """Triggers that refuse every update and delete. Only `readers.erasure` switches off the one against deletes."""
    return [
        pgtrigger.Protect(name="no_update", operation=pgtrigger.Update),
        pgtrigger.Protect(name="no_delete", operation=pgtrigger.Delete),
    ]
