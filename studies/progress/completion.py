"""Who has finished, whether every arm has its share, and whom the study still waits for."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from studies.definition.shares import arm_shares
from studies.definition.study import Definition
from studies.models import PlannedStep, Reader, Study
from studies.versions.protocols import protocol_of

STALLED_AFTER = timedelta(days=3)
# Crowd workers read in one go, and one who has left seldom comes back.
CROWD_STALLED_AFTER = timedelta(hours=1)
TIME_FOR_THE_DEBRIEF = timedelta(minutes=15)

# `Reader.has_finished`, for queries. It is never null, so it can be negated.
FINISHED = Q(cases_total__isnull=False, cases_done=F("cases_total"))
UNDER_WAY = Q(state=Reader.State.STARTED) & ~FINISHED
QUESTIONNAIRE_LEFT = Exists(
    PlannedStep.objects.filter(reader=OuterRef("pk"), index__gte=OuterRef("position"), key="questionnaire")
)


@dataclass(frozen=True)
class ArmProgress:
    """An arm against its share of the planned readers. Only `included` readers are counted."""

    name: str
    share: int
    finished: int
    under_way: int

    @property
    def is_complete(self) -> bool:
        return self.finished >= self.share

    @property
    def lacking(self) -> int:
        """How many newcomers it needs, even if all who are under way finish."""
        return max(self.share - self.finished - self.under_way, 0)


def included(definition: Definition) -> Q:
    """Those who are left out neither by hand nor for failed checks. The rule on speed needs every answer's time."""
    limit = definition.analysis.exclude.failed_checks
    return Q(excluded="", failed_checks__lt=limit) if limit else Q(excluded="")


def arm_progress(study: int, definition: Definition) -> list[ArmProgress]:
    """Empty where no number of readers is planned."""
    shares = arm_shares(definition)
    if not shares:
        return []
    by_arm = Reader.objects.filter(included(definition), study_id=study).values_list("arm")
    rows = by_arm.annotate(finished=Count("pk", filter=FINISHED), under_way=Count("pk", filter=UNDER_WAY))
    counts = {arm: (finished, under_way) for arm, finished, under_way in rows}
    return [ArmProgress(name, share, *counts.get(name, (0, 0))) for name, share in shares.items()]


def all_complete(arms: list[ArmProgress]) -> bool:
    return bool(arms) and all(arm.is_complete for arm in arms)


def is_complete(study: Study) -> bool:
    """Whether every arm of a launched study has its share of finished readers."""
    return all_complete(arm_progress(study.pk, protocol_of(study).definition))


def quiet_for(span: timedelta) -> Q:
    """A washout is no silence."""
    since = timezone.now() - span
    return Q(last_answer_at__lt=since) & (Q(resume_at=None) | Q(resume_at__lt=since))


def stalled() -> Q:
    return quiet_for(STALLED_AFTER) | (Q(by_open_link=True) & quiet_for(CROWD_STALLED_AFTER))


def awaited() -> Q:
    """Those whom a complete study stays open for.

    That is everyone with cases left, however long they are quiet, unless the owner has given them up. The others are
    waited for only while they keep answering.
    """
    given_up = ~Q(excluded="") | Q(token=None)
    at_the_debrief = FINISHED & ~QUESTIONNAIRE_LEFT
    gone = ((FINISHED | given_up) & stalled()) | (at_the_debrief & quiet_for(TIME_FOR_THE_DEBRIEF))
    return Q(state=Reader.State.STARTED, holds_place=True) & ~gone


def awaited_readers(study: Study) -> QuerySet[Reader]:
    return study.readers.filter(awaited())


def with_answers_left(study: Study) -> QuerySet[Reader]:
    """Those who can still answer something. In a complete study, that takes a place."""
    readers = study.readers.filter(~FINISHED | QUESTIONNAIRE_LEFT, state__in=Reader.ACTIVE)
    return readers.filter(holds_place=True) if study.completed_at else readers
