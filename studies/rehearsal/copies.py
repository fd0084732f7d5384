"""Disposable copies, for previews, pilots and rehearsals."""

from collections.abc import Mapping
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from studies.definition.checks.check import Checked
from studies.drafts.storing import written
from studies.jobs.cleanup import keeping_files
from studies.lifecycle.freezing import protocol_from
from studies.lifecycle.states import start
from studies.media.study import Prepared
from studies.models import Draft, Medium, Study
from studies.readers.erasure import delete_study
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

NO_WAITS = {"opens": None, "closes": None, "washout_days": 0, "minimum_seconds": 0}


@keeping_files()
@transaction.atomic
def make_disposable_copy(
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
    """Launch a copy with its waits at zero, in the place of the last of its kind. `arm` keeps that arm alone."""
    protocol = protocol_from(checked, media, seed)
    if original and original.version_id:
        protocol = protocol.in_format(protocol_of(original).format)
    if Medium.objects.filter(digest__in=(digests := set(protocol.media.values()))).count() < len(digests):
        raise Refused("Some of the media were deleted just now. Try again.")
    source = protocol.definition
    name = _name(original.name if original else source.name, purpose, [one.name for one in source.arms], arm)
    if earlier := Study.objects.filter(name=name).first():
        if not earlier.disposable:
            raise Refused(f"A real study is called '{name}', so there can be no copy of that name.")
        delete_study(earlier)
    changes = {
        "readers": readers,
        "schedule": source.schedule.model_copy(update=NO_WAITS),
        "arms": [one for one in source.arms if one.name == arm] or source.arms,
        # The real codes would let a pilot reader claim payment.
        "open_link": source.open_link and source.open_link.for_trial(purpose.upper()),
    }
    definition = source.model_copy(update=changes)
    copy = Study.objects.create(name=name, disposable=True, copy_of=original)
    used = {path: media[path] for path in protocol.media}
    Draft.objects.create(study=copy, data=written(definition), grid=checked.grid, media=used)
    start(copy, replace(protocol, definition=definition), by)
    return copy


def _name(study: str, purpose: str, arms: list[str], arm: str | None) -> str:
    """Each arm has a copy of its own. No study's name has a capital letter, so this is no other study's copy."""
    if arm in arms[1:]:
        return f"{study}-Arm{arms.index(arm) + 1}-{purpose}"
    return f"{study}-{purpose}"
