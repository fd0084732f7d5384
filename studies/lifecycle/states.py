"""Launching and closing."""

import secrets
from collections.abc import Callable
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now
from django.utils import timezone

from studies.audit.recording import record_action
from studies.drafts.storing import check_draft
from studies.jobs.report_jobs import request_report
from studies.models import Study
from studies.progress.completion import awaited_readers, is_complete
from studies.protocol.frozen import Protocol
from studies.refusals import Refused

from .freezing import freeze_version, protocol_from, truth_from
from .notices import tell_owners_who_is_left


@transaction.atomic
def launch_draft(study: Study, by: User | None = None) -> None:
    """Freeze the draft and open the study. Raises `FaultyStudy` if the draft has faults."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update())
    if study.state != Study.State.DRAFT:
        raise Refused("The study is already launched.")
    checked, draft = check_draft(study)
    launch_protocol(study, protocol_from(checked, draft.media, secrets.randbits(52)), by)


def launch_protocol(study: Study, protocol: Protocol, by: User | None) -> None:
    study.state, study.launched_at = Study.State.RUNNING, timezone.now()
    version = freeze_version(study, protocol)
    truth_from(study, protocol.cases.values()).save()
    record_action(study, by, "launched", digest=version.digest)


@transaction.atomic
def close_study(study: Study, by: User | None = None, reason: str = "by hand") -> None:
    """Stop taking answers, and have the report made. Closing twice does nothing.

    The row lock waits for answers under way, so the report's snapshot holds every answer that was acknowledged.
    """
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
    if study.state == Study.State.DRAFT:
        raise Refused("The study is not launched.")
    if study.state == Study.State.RUNNING:
        study.state, study.closed_at, study.completed_at = Study.State.CLOSED, timezone.now(), None
        study.save(update_fields=["state", "closed_at", "completed_at"])
        record_action(study, by, "closed", reason=reason)
        request_report(study, by)


def close_if_due(study: int | None = None) -> None:
    """Close the running studies, or the one study, whose time is up, or that are complete and wait for no one.

    A complete study that still waits for readers is marked, so that no one new begins.
    """
    running = Study.objects.filter(state=Study.State.RUNNING, **({"pk": study} if study else {}))
    for overdue in running.filter(closes_at__lte=Now()):
        close_study(overdue, reason="the closing date has come")
    for one in running.filter(Q(planned_readers__isnull=False) | Q(completed_at__isnull=False)):
        if _change_due(one):
            _make_change(one)


def _change_due(study: Study) -> Callable[[Study], None] | None:
    if not is_complete(study):
        return _mark_incomplete if study.completed_at else None
    if not awaited_readers(study).exists():
        return partial(close_study, reason="the planned readers have finished")
    return None if study.completed_at else _mark_complete


@transaction.atomic
def _make_change(study: Study) -> None:
    """Look again under the lock, which waits for a reader who is taking a place just now."""
    locked = Study.objects.select_for_update(no_key=True).filter(pk=study.pk, state=Study.State.RUNNING).first()
    if locked and (change := _change_due(locked)):
        change(locked)


def _mark_complete(study: Study) -> None:
    study.completed_at = timezone.now()
    study.save(update_fields=["completed_at"])
    record_action(study, None, "complete", readers_left=awaited_readers(study).count())
    tell_owners_who_is_left(study)


def _mark_incomplete(study: Study) -> None:
    study.completed_at = None
    study.save(update_fields=["completed_at"])
    record_action(study, None, "no longer complete")
