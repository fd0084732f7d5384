"""Queuing invitations and reminders to readers. The worker sends each one, with `letter_jobs.send_letter`.

A letter counts as sent only once its `sent_at` is set.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import transaction
from django.db.models.functions import Now

from studies.audit.recording import record_action
from studies.jobs.queue import wake_worker
from studies.models import Job, Letter, Mailing, Reader, Study
from studies.models.locks import lock_roster
from studies.models.mail import CURRENT_LETTER
from studies.refusals import Refused

from . import recipients, sending

SECONDS_BETWEEN_REMINDER_SWEEPS = 60
# A longer list is left to the sweep, so that no page waits for that many messages to Redis.
MAX_WOKEN_AT_ONCE = 20


@transaction.atomic
def send_invitations(study: Study, by: User | None = None, only: Sequence[Reader] | None = None) -> int:
    """Queue an invitation to everyone whose link has not been mailed, or to `only` those of them. Return how many."""
    _lock_for_mailing(study)
    readers = recipients.readers_not_mailed(study)
    if only is not None:
        readers = readers.filter(pk__in=[reader.pk for reader in only])
    occasions = dict.fromkeys(readers.values_list("pk", flat=True), 0)
    count = _queue_letters(study, Letter.Kind.INVITATION, occasions)
    if count:
        record_action(study, by, "invitations queued", readers=count)
    return count


@transaction.atomic
def send_link(reader: Reader, by: User | None = None) -> None:
    """Queue a mail with the link to one reader, even if they have had one before or are excluded."""
    study = reader.study
    _lock_for_mailing(study)
    if not recipients.reachable_readers(study).filter(pk=reader.pk).exists():
        raise Refused(f"{reader} has no address, no link or nothing left to read.")
    earlier_letters = reader.letters.filter(CURRENT_LETTER, kind=Letter.Kind.INVITATION)
    if earlier_letters.filter(job__state__in=Job.PENDING).exists():
        raise Refused(f"A mail to {reader} is in the queue already.")

    last_occasion = max(earlier_letters.values_list("occasion", flat=True), default=-1)
    failed_letters = earlier_letters.filter(sent_at=None)
    Job.objects.filter(letter__in=failed_letters).delete()
    _queue_letters(study, Letter.Kind.INVITATION, {reader.pk: last_occasion + 1}, to_one_reader=True)
    record_action(study, by, "invitations queued", reader=reader.pseudonym)


@transaction.atomic
def send_reminders(
    study: Study,
    by: User | None = None,
    groups: Collection[str] = recipients.REMINDER_KINDS,
    quiet_period: timedelta = recipients.MANUAL_QUIET_PERIOD,
) -> int:
    """Queue the reminders that are due, and return how many.

    `groups` are the kinds of reminder to send. A reader gets each kind once, but the washout's after each washout.
    """
    _lock_for_mailing(study)
    counts = {}
    for kind, readers in recipients.readers_due_reminders(study, quiet_period).items():
        if kind not in groups:
            continue
        occasions = {}
        for reader_id, position in readers.values_list("pk", "position"):
            occasions[reader_id] = position if kind == Letter.Kind.WASHOUT else 0
        if occasions:
            counts[str(kind)] = _queue_letters(study, kind, occasions)
    if counts:
        record_action(study, by, "reminders queued", **counts)
    return sum(counts.values())


def send_automatic_reminders() -> None:
    """For the sweep: queue the due reminders of every study that sends them automatically."""
    if not sending.can_send():
        return
    if not cache.add("reminded", True, SECONDS_BETWEEN_REMINDER_SWEEPS):
        return
    for study in Study.objects.filter(state=Study.State.RUNNING, disposable=False):
        days = recipients.mailing_of(study).remind_after_days
        if days:
            send_reminders(study, quiet_period=timedelta(days=days))


@transaction.atomic
def retry_failed(study: Study, by: User | None = None) -> int:
    """Queue the study's failed letters again, and return how many."""
    _lock_for_mailing(study)
    failed_jobs = Job.objects.filter(letter__in=recipients.failed_letters(study))
    count = failed_jobs.update(state=Job.State.QUEUED, attempts=0, error="", finished_at=None, due_at=Now())
    if count:
        record_action(study, by, "failed mail queued again", letters=count)
    return count


@transaction.atomic
def set_mailing(
    study: Study, by: User | None, *, revision: int, message: str, reply_to: str, remind_after_days: int | None
) -> None:
    """Save the mail settings. `revision` is the one that was edited, so that no editor overwrites another unawares."""
    Mailing.objects.get_or_create(study=study)
    updated = Mailing.objects.filter(study=study, revision=revision).update(
        revision=revision + 1,
        message=message,
        reply_to=reply_to,
        remind_after_days=remind_after_days,
    )
    if not updated:
        raise Refused("A colleague changed these settings meanwhile. Save again to replace theirs.", "stale")
    record_action(study, by, "mail settings changed", remind_after_days=remind_after_days)


def _lock_for_mailing(study: Study) -> None:
    """Refuse unless the study can send mail, and take the roster's lock."""
    sending.require_mail_server()
    if study.state != Study.State.RUNNING:
        raise Refused("Mail goes to readers only while the study runs.", "not_running")
    lock_roster(study.pk)


def _queue_letters(study: Study, kind: str, occasions: Mapping[int, int], **payload: object) -> int:
    """Insert a letter and its job for each reader, and return how many. `occasions` is keyed by the readers' ids."""
    jobs = Job.objects.bulk_create(Job(kind="letter", study=study, payload=payload) for _ in occasions)
    Letter.objects.bulk_create(
        Letter(reader_id=reader_id, kind=kind, occasion=occasions[reader_id], job=job)
        for reader_id, job in zip(occasions, jobs, strict=True)
    )

    def wake_workers() -> None:
        for job in jobs:
            wake_worker(job)

    if len(jobs) <= MAX_WOKEN_AT_ONCE:
        transaction.on_commit(wake_workers)
    return len(jobs)
