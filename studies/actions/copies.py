"""Disposable copies, for previews, pilots and rehearsals."""

from collections.abc import Mapping
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from studies.definition.check import Checked
from studies.media.study import Prepared
from studies.models import Draft, Medium, Study

from . import Refused
from .drafts import written
from .erasure import discard
from .lifecycle import start
from .storage import keeping_files
from .versions import protocol_from

NO_WAITS = {"opens": None, "closes": None, "washout_days": 0, "minimum_seconds": 0}


@keeping_files()
@transaction.atomic
def make_copy(
    checked: Checked,
    media: Mapping[str, Prepared],
    purpose: str,
    *,
    original: Study | None = None,
    readers: int | None = None,
    arm: str | None = None,
    seed: int = 0,
    by: User | None = None,
) -> Study:
    """Launch `NAME-PURPOSE` with its waits at zero, in the place of an earlier copy. `arm` keeps that arm alone."""
    protocol = protocol_from(checked, media, seed)
    if Medium.objects.filter(digest__in=(digests := set(protocol.media.values()))).count() < len(digests):
        raise Refused("Some of the media were deleted just now. Try again.")
    source = protocol.definition
    name = f"{original.name if original else source.name}-{purpose}"
    if earlier := Study.objects.filter(name=name).first():
        if not earlier.disposable:
            raise Refused(f"A real study is called '{name}', so there can be no copy of that name.")
        discard(earlier)
    changes = {
        "readers": readers,
        "schedule": source.schedule.model_copy(update=NO_WAITS),
        "arms": [one for one in source.arms if one.name == arm] or source.arms,
        # The real code would let a pilot reader claim payment.
        "open_link": source.open_link
        and source.open_link.model_copy(update={"completion_code": purpose.upper(), "completion_url": ""}),
    }
    definition = source.model_copy(update=changes)
    copy = Study.objects.create(name=name, disposable=True, copy_of=original)
    used = {path: media[path] for path in protocol.media}
    Draft.objects.create(study=copy, data=written(definition), grid=checked.grid, media=used)
    start(copy, replace(protocol, definition=definition), by)
    return copy
