"""Whom a study would write to, and what became of its mail."""

from datetime import datetime, timedelta

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from studies.models import Job, Letter, Mailing, Reader, Study
from studies.models.mail import CURRENT_LETTER
from studies.progress.completion import with_answers_left
from studies.versions.protocols import protocol_of

REMINDER_KINDS = (Letter.Kind.NOT_STARTED, Letter.Kind.STOPPED, Letter.Kind.WASHOUT)
# What the list of readers can be filtered by, with the labels.
GROUPS = {
    "mail_failed": "Mail failed",
    "not_mailed": "Not mailed",
    "remind_not_started": "Due a reminder to start",
    "remind_stopped": "Due a reminder to go on",
    "remind_washout": "Due a reminder after the washout",
}
# Even a reminder that is sent by hand spares those who have just answered, or have just had a mail.
MANUAL_QUIET_PERIOD = timedelta(days=1)
MAX_ERRORS_SHOWN = 5

# A reader has had a reminder if its letter went to their present address, or can still go there.
COUNTS_AS_REMINDED = CURRENT_LETTER | Q(address_changed_at=None, sent_at__isnull=False)
LETTER_OUTCOME = Case(
    When(sent_at__isnull=False, then=Value("sent")),
    When(job__state__in=Job.PENDING, then=Value("queued")),
    default=Value("failed"),
)


def mailing_of(study: Study) -> Mailing:
    """The study's mail settings, or the defaults if it has saved none."""
    return Mailing.objects.filter(study=study).first() or Mailing(study=study)


def reachable_readers(study: Study) -> QuerySet[Reader]:
    """The readers who have an address, a link that works, and something left to answer."""
    return with_answers_left(study).filter(token__isnull=False, invitation__email__gt="")


def readers_not_mailed(study: Study) -> QuerySet[Reader]:
    """The readers whose present link was never queued for mail to their present address."""
    return reachable_readers(study).filter(~_has_letter(CURRENT_LETTER), excluded="")


def failed_letters(study: Study) -> QuerySet[Letter]:
    """The letters that failed, and could be tried again."""
    return Letter.objects.filter(CURRENT_LETTER, job__study=study, job__state=Job.State.FAILED, sent_at=None)


def readers_due_reminders(study: Study, quiet_period: timedelta) -> dict[str, QuerySet[Reader]]:
    """For each kind of reminder, the readers who are due one and have not had it. No reader is in two groups.

    The reminders to start and to go on wait until nothing has happened for `quiet_period`. The one after a washout
    is due as soon as the washout ends.
    """
    now = timezone.now()
    quiet_since = now - quiet_period
    opens_at = protocol_of(study).definition.schedule.opens
    willing = reachable_readers(study).filter(invitation__opted_out=False, excluded="")
    if opens_at and opens_at > quiet_since:
        undisturbed = willing.none()
    else:
        undisturbed = willing.filter(~_has_recent_letter(quiet_since))

    washout_ended = Q(resume_at__lte=now, resume_at__gt=F("last_answer_at"))
    reminded_of_washout = _has_letter(COUNTS_AS_REMINDED, kind=Letter.Kind.WASHOUT, occasion=OuterRef("position"))
    needs_washout_reminder = washout_ended & ~reminded_of_washout
    washout_long_over = Q(resume_at__lte=quiet_since) & ~needs_washout_reminder

    not_started = undisturbed.filter(
        _has_letter(kind=Letter.Kind.INVITATION, sent_at__isnull=False),
        ~_has_letter(COUNTS_AS_REMINDED, kind=Letter.Kind.NOT_STARTED),
        state=Reader.State.INVITED,
    )
    stopped = undisturbed.filter(
        Q(resume_at=None) | washout_long_over,
        ~_has_letter(COUNTS_AS_REMINDED, kind=Letter.Kind.STOPPED),
        state=Reader.State.STARTED,
        last_answer_at__lte=quiet_since,
    )
    after_washout = willing.filter(needs_washout_reminder, state=Reader.State.STARTED)
    return {
        Letter.Kind.NOT_STARTED: not_started,
        Letter.Kind.STOPPED: stopped,
        Letter.Kind.WASHOUT: after_washout,
    }


def readers_in_group(study: Study, group: str) -> QuerySet[Reader]:
    """`group` is a key of `GROUPS`."""
    if study.state == Study.State.DRAFT:
        return study.readers.none()
    if group == "mail_failed":
        return study.readers.filter(pk__in=failed_letters(study).values("reader"))
    if group == "not_mailed":
        return readers_not_mailed(study)
    reminder_kind = group.removeprefix("remind_")
    return readers_due_reminders(study, MANUAL_QUIET_PERIOD)[reminder_kind]


def count_letters(study: Study) -> dict[str, int]:
    """How many letters are `sent`, `queued` and `failed`. An unsent one to an old address or link is not counted."""
    letters = Letter.objects.filter(CURRENT_LETTER | Q(sent_at__isnull=False), job__study=study)
    counts = {"sent": 0, "queued": 0, "failed": 0}
    counts.update(letters.annotate(outcome=LETTER_OUTCOME).values_list("outcome").annotate(Count("pk")))
    return counts


def delivery_errors(study: Study) -> list[str]:
    """The first few distinct reasons why the study's mail has not gone."""
    unsent = Letter.objects.filter(CURRENT_LETTER, job__study=study, sent_at=None)
    errors = unsent.exclude(job__error="").values_list("job__error", flat=True)
    return list(errors.distinct().order_by("job__error")[:MAX_ERRORS_SHOWN])


def letters_with_outcome() -> QuerySet[Letter]:
    """All letters, newest first, each with its `outcome` and its job."""
    return Letter.objects.annotate(outcome=LETTER_OUTCOME).select_related("job").order_by("-pk")


def _has_letter(*conditions: Q, **fields: object) -> Exists:
    """For a query on readers: whether the reader has a letter that fits."""
    return Exists(Letter.objects.filter(*conditions, reader=OuterRef("pk"), **fields))


def _has_recent_letter(since: datetime) -> Exists:
    """Whether the reader has a letter in the queue, or one that was sent or outdated after `since`."""
    sent_or_queued = Q(sent_at__gt=since) | Q(job__state__in=Job.PENDING)
    outdated = Q(address_changed_at__gt=since) | Q(link_changed_at__gt=since)
    return _has_letter(sent_or_queued | outdated)
