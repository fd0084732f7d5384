"""Whom a study would write to, and what became of its mail."""

from datetime import timedelta

from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Value, When
from django.utils import timezone

from studies.models import Job, Letter, Mailing, Reader, Study
from studies.models.mail import CURRENT_LETTER
from studies.progress.completion import with_answers_left
from studies.versions.protocols import protocol_of

Kind = Letter.Kind
REMINDER_KINDS = (Kind.NOT_STARTED, Kind.STOPPED, Kind.WASHOUT)
GROUPS = {
    "mail_failed": "Mail failed",
    "not_mailed": "Not mailed",
    "remind_not_started": "Due a reminder to start",
    "remind_stopped": "Due a reminder to go on",
    "remind_washout": "Due a reminder after the washout",
}
# By hand, too, no one is reminded who read or was written to only just now.
MANUAL_QUIET_PERIOD = timedelta(days=1)
# A reminder is used up by a letter that went to the present address, or that still can.
HAD = CURRENT_LETTER | Q(address_changed_at=None, sent_at__isnull=False)
OUTCOME = Case(
    When(sent_at__isnull=False, then=Value("sent")),
    When(job__state__in=Job.PENDING, then=Value("queued")),
    default=Value("failed"),
)


def mailing_of(study: Study) -> Mailing:
    return Mailing.objects.filter(study=study).first() or Mailing(study=study)


def reachable_readers(study: Study) -> QuerySet[Reader]:
    """Those who have an address, a link that works and something left to do."""
    return with_answers_left(study).filter(token__isnull=False, invitation__email__gt="")


def readers_not_mailed(study: Study) -> QuerySet[Reader]:
    """Those whose present link was never queued for mail to their present address."""
    return reachable_readers(study).filter(~Exists(_letters(CURRENT_LETTER)), excluded="")


def undelivered(study: Study) -> QuerySet[Reader]:
    """Those with a mail that failed, and could be tried again."""
    return study.readers.filter(pk__in=failed(study).values("reader"))


def failed(study: Study) -> QuerySet[Letter]:
    return Letter.objects.filter(CURRENT_LETTER, job__study=study, job__state=Job.State.FAILED, sent_at=None)


def readers_due_reminders(study: Study, quiet: timedelta) -> dict[str, QuerySet[Reader]]:
    """The three groups that get a reminder, less those who have had theirs. No reader is in two."""
    now = timezone.now()
    since, opens = now - quiet, protocol_of(study).definition.schedule.opens
    willing = reachable_readers(study).filter(invitation__opted_out=False, excluded="")
    changed = Q(address_changed_at__gt=since) | Q(link_changed_at__gt=since)
    recent = _letters(Q(sent_at__gt=since) | Q(job__state__in=Job.PENDING) | changed)
    left_alone = willing.none() if opens and opens > since else willing.filter(~Exists(recent))
    told_of_washout = Exists(_letters(HAD, kind=Kind.WASHOUT, occasion=OuterRef("position")))
    washed_out = Q(resume_at__lte=now, resume_at__gt=F("last_answer_at")) & ~told_of_washout
    return {
        Kind.NOT_STARTED: left_alone.filter(
            Exists(_letters(kind=Kind.INVITATION, sent_at__isnull=False)),
            ~Exists(_letters(HAD, kind=Kind.NOT_STARTED)),
            state=Reader.State.INVITED,
        ),
        Kind.STOPPED: left_alone.filter(
            Q(resume_at=None) | (Q(resume_at__lte=since) & ~washed_out),
            ~Exists(_letters(HAD, kind=Kind.STOPPED)),
            state=Reader.State.STARTED,
            last_answer_at__lte=since,
        ),
        Kind.WASHOUT: willing.filter(washed_out, state=Reader.State.STARTED),
    }


def readers_in_group(study: Study, group: str) -> QuerySet[Reader]:
    """The readers in one of `GROUPS`."""
    if study.state == Study.State.DRAFT:
        return study.readers.none()
    if group == "mail_failed":
        return undelivered(study)
    if group == "not_mailed":
        return readers_not_mailed(study)
    return readers_due_reminders(study, MANUAL_QUIET_PERIOD)[group.removeprefix("remind_")]


def count_letters(study: Study) -> dict[str, int]:
    """How many letters are `sent`, `queued` and `failed`. One that no longer can go counts as none."""
    letters = Letter.objects.filter(CURRENT_LETTER | Q(sent_at__isnull=False), job__study=study).annotate(
        outcome=OUTCOME
    )
    return {"sent": 0, "queued": 0, "failed": 0} | dict(letters.values_list("outcome").annotate(Count("pk")))


def delivery_errors(study: Study) -> list[str]:
    """Why mail has not gone."""
    unsent = Letter.objects.filter(CURRENT_LETTER, job__study=study, sent_at=None).exclude(job__error="")
    return list(unsent.values_list("job__error", flat=True).distinct().order_by("job__error")[:5])


def letters_with_outcome() -> QuerySet[Letter]:
    """Letters, newest first, each with its `outcome` and its job."""
    return Letter.objects.annotate(outcome=OUTCOME).select_related("job").order_by("-pk")


def _letters(*rules: Q, **where: object) -> QuerySet[Letter]:
    return Letter.objects.filter(*rules, reader=OuterRef("pk"), **where)
