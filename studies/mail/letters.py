"""Mail to readers: invitations and reminders. An action only queues; `Letter.sent_at` alone says that one went."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import transaction
from django.db.models.functions import Now

from studies.audit.recording import record_action
from studies.jobs import queue as jobs
from studies.mail import sending as mail
from studies.models import Job, Letter, Mailing, Reader, Study
from studies.models.locks import lock_roster
from studies.models.mail import CURRENT_LETTER
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

from .opt_outs import opt_out_link
from .recipients import (
    MANUAL_QUIET_PERIOD,
    REMINDER_KINDS,
    failed,
    mailing_of,
    reachable_readers,
    readers_due_reminders,
    readers_not_mailed,
)

Kind = Letter.Kind
REMIND_EVERY_SECONDS = 60
WOKEN_AT_ONCE = 20


@transaction.atomic
def send_invitations(study: Study, by: User | None = None, among: Sequence[Reader] | None = None) -> int:
    """Queue a mail to everyone whose link has not been mailed, and say how many that is."""
    _ready(study)
    readers = (
        readers_not_mailed(study)
        if among is None
        else readers_not_mailed(study).filter(pk__in=[one.pk for one in among])
    )
    count = _queue(study, Kind.INVITATION, [(reader, 0) for reader in readers.values_list("pk", flat=True)])
    if count:
        record_action(study, by, "invitations queued", readers=count)
    return count


@transaction.atomic
def send_link(reader: Reader, by: User | None = None) -> None:
    """Queue a mail with the link to one reader, who may have had one before, or be excluded."""
    _ready(reader.study)
    if not reachable_readers(reader.study).filter(pk=reader.pk).exists():
        raise Refused(f"{reader} has no address, no link or nothing left to read.")
    earlier = reader.letters.filter(CURRENT_LETTER, kind=Kind.INVITATION)
    if earlier.filter(job__state__in=Job.PENDING).exists():
        raise Refused(f"A mail to {reader} is in the queue already.")
    occasion = max(earlier.values_list("occasion", flat=True), default=-1) + 1
    Job.objects.filter(letter__in=earlier.filter(sent_at=None)).delete()
    _queue(reader.study, Kind.INVITATION, [(reader.pk, occasion)], to_one_reader=True)
    record_action(reader.study, by, "invitations queued", reader=reader.pseudonym)


@transaction.atomic
def send_reminders(
    study: Study,
    by: User | None = None,
    groups: Collection[str] = REMINDER_KINDS,
    quiet: timedelta = MANUAL_QUIET_PERIOD,
) -> int:
    """Queue the reminders that are due, and say how many. A reader gets one for each group, and for each washout."""
    _ready(study)
    counts = {}
    for kind, readers in readers_due_reminders(study, quiet).items():
        found = readers.values_list("pk", "position") if kind in groups else []
        if count := _queue(study, kind, [(pk, position if kind == Kind.WASHOUT else 0) for pk, position in found]):
            counts[str(kind)] = count
    if counts:
        record_action(study, by, "reminders queued", **counts)
    return sum(counts.values())


def send_automatic_reminders() -> None:
    """For the sweep: the reminders of every study that has them go by themselves."""
    if not mail.is_configured() or not cache.add("reminded", True, REMIND_EVERY_SECONDS):
        return
    for study in Study.objects.filter(state=Study.State.RUNNING, disposable=False):
        if days := mailing_of(study).remind_after_days:
            send_reminders(study, quiet=timedelta(days=days))


@transaction.atomic
def retry_failed(study: Study, by: User | None = None) -> int:
    _ready(study)
    given_up = Job.objects.filter(letter__in=failed(study))
    count = given_up.update(state=Job.State.QUEUED, attempts=0, error="", finished_at=None, due_at=Now())
    if count:
        record_action(study, by, "failed mail queued again", letters=count)
    return count


@transaction.atomic
def set_mailing(
    study: Study, by: User | None, *, revision: int, message: str, reply_to: str, remind_after_days: int | None
) -> None:
    """`revision` is the one that was edited, so that two editors cannot overwrite each other unawares."""
    Mailing.objects.get_or_create(study=study)
    changes = {"message": message, "reply_to": reply_to, "remind_after_days": remind_after_days}
    if not Mailing.objects.filter(study=study, revision=revision).update(revision=revision + 1, **changes):
        raise Refused("A colleague changed these settings meanwhile. Save again to replace theirs.", "stale")
    record_action(study, by, "mail settings changed", remind_after_days=remind_after_days)


def send_letter(job: Job) -> None:
    letter = Letter.objects.select_related("reader__study", "reader__invitation").filter(job=job, sent_at=None).first()
    if not letter:
        return
    if not _still_wanted(letter, job):
        letter.delete()  # What was never sent does not use up the reader's one reminder.
        return
    reader = letter.reader
    mailing, stop = mailing_of(reader.study), opt_out_link(reader.pk)
    earlier = list(reader.letters.filter(address_changed_at=None, sent_at__isnull=False))
    replaces_link = bool(earlier) and all(one.link_changed_at for one in earlier)
    purpose = _purpose(letter, first_to_address=not earlier, replaces_link=replaces_link)
    text = compose_letter(mailing, purpose, reader.invitation.name, reader.link, stop, replaces_link)
    mail.deliver(job, reader.invitation.email, text, mailing.reply_to, {"List-Unsubscribe": f"<{stop}>"})
    Letter.objects.filter(pk=letter.pk).update(sent_at=Now())


def _still_wanted(letter: Letter, job: Job) -> bool:
    """A letter can wait for days, so what it was queued for is checked again as it leaves."""
    reader = letter.reader
    if letter.address_changed_at or letter.link_changed_at:
        return False
    if reader.study.state != Study.State.RUNNING or not reachable_readers(reader.study).filter(pk=reader.pk).exists():
        return False
    if job.payload.get("to_one_reader"):
        return True
    if letter.kind == Kind.INVITATION:
        return not reader.excluded
    answered_since = reader.last_answer_at is not None and reader.last_answer_at > job.created_at
    return not (reader.excluded or reader.invitation.opted_out or answered_since)


def _purpose(letter: Letter, *, first_to_address: bool, replaces_link: bool) -> str:
    """Which text fits. No one is reminded of an invitation that went elsewhere, or invited to what they have begun."""
    if letter.kind == Kind.NOT_STARTED and first_to_address:
        return Kind.INVITATION
    if letter.kind == Kind.INVITATION and (replaces_link or letter.reader.state == Reader.State.STARTED):
        return "link"
    return letter.kind


def compose_letter(
    mailing: Mailing, purpose: str, name: str, link: str, stop: str, replaces_link: bool = False
) -> mail.Text:
    """`purpose` is a kind of letter, or "link" for the link alone."""
    study = mailing.study
    contact = protocol_of(study).definition.contact if study.version_id else ""
    about = {"study": study, "message": mailing.message, "contact": contact}
    personal = {"name": name, "link": link, "stop": stop, "replaces_link": replaces_link}
    return mail.compose(f"reader.{study.language}", study.title, purpose=purpose, **about, **personal)


def _ready(study: Study) -> None:
    mail.require()
    if study.state != Study.State.RUNNING:
        raise Refused("Mail goes to readers only while the study runs.", "not_running")
    lock_roster(study.pk)


def _queue(study: Study, kind: str, readers: Sequence[tuple[int, int]], **payload: object) -> int:
    """A job for each reader and occasion. The sweep hands a long list to the worker, so that no page waits for that."""
    queued = Job.objects.bulk_create(Job(kind="letter", study=study, payload=payload) for _ in readers)
    Letter.objects.bulk_create(
        Letter(reader_id=reader, kind=kind, occasion=occasion, job=job)
        for (reader, occasion), job in zip(readers, queued, strict=True)
    )
    if len(queued) <= WOKEN_AT_ONCE:
        transaction.on_commit(lambda: list(map(jobs.wake_worker, queued)))
    return len(queued)
