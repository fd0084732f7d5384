"""Opening a closed study again. Its results may have been seen, so every later report states it."""

from dataclasses import replace
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from studies.audit.reasons import clean_reason
from studies.audit.recording import record_action
from studies.definition.study import Definition
from studies.lifecycle.freezing import freeze_version
from studies.lifecycle.states import close_if_due
from studies.models import Study
from studies.progress.completion import awaited_readers, is_complete
from studies.readers.erasure_status import identities_dropped_entry
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

from .changes import changing_draft, lock_draft


@transaction.atomic
def reopen_study(
    study: Study, reason: str, by: User | None = None, *, readers: int | None = None, closes: datetime | None = None
) -> None:
    """Readers go on where they were. More planned `readers`, or another time at which it `closes`, make a version."""
    if study.disposable:
        raise Refused("A copy cannot be reopened. Make a new one from its original.")
    lock_draft(study)
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    if study.state != Study.State.CLOSED:
        raise Refused("The study is not closed.")
    if identities_dropped_entry(study):
        raise Refused("The study's identities were dropped, so it cannot tell who has read already. It stays closed.")
    reason = clean_reason(study, reason)
    protocol = protocol_of(study)
    definition = _extended(protocol.definition, readers, closes)

    study.state, study.closed_at = Study.State.RUNNING, None
    study.save(update_fields=["state", "closed_at"])
    study.reports.update(interim=True)
    record_action(study, by, "reopened", reason=reason)
    if definition != protocol.definition:
        version = freeze_version(study, replace(protocol, definition=definition), reason)
        record_action(study, by, "corrected", version=version.number, digest=version.digest, reason=reason)
        _extend_draft(study, protocol.definition, definition)
    if is_complete(study) and not awaited_readers(study).exists():
        message = "Every arm has its share and no one is left reading, so it would close at once. Plan more readers."
        raise Refused(message, "complete")
    close_if_due(study.pk)


def _extended(definition: Definition, readers: int | None, closes: datetime | None) -> Definition:
    schedule = definition.schedule
    if readers and not (definition.readers and readers >= definition.readers):
        raise Refused("Reopening can only raise a planned number of readers. Correct it afterwards instead.", "readers")
    closes = closes or schedule.closes
    if closes and closes <= timezone.now():
        raise Refused("The closing date has passed. Give a later one.", "closes")
    if closes and schedule.opens and closes <= schedule.opens:
        raise Refused("The closing date lies before the opening date. Give a later one.", "closes")
    schedule = schedule.model_copy(update={"closes": closes})
    return definition.model_copy(update={"readers": readers or definition.readers, "schedule": schedule})


def _extend_draft(study: Study, old: Definition, new: Definition) -> None:
    """Or the next correction would take the change back. The draft's other edits stay."""
    written = new.model_dump(mode="json")
    with changing_draft(study) as (draft, _):
        if new.readers != old.readers:
            draft.data["readers"] = written["readers"]
        if new.schedule.closes != old.schedule.closes:
            draft.data["schedule"] = {**(draft.data.get("schedule") or {}), "closes": written["schedule"]["closes"]}
