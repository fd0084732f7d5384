"""How a study is getting on. All of it comes from the readers' counters: no answer, truth or advice is read."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from django.db import connection
from django.db.models import Avg, Case, Count, F, Max, Min, Q, QuerySet, Sum, Value, When
from django.utils import timezone

from studies.definition.shares import arm_shares
from studies.models import Reader, Study
from studies.versions.protocols import protocol_of

from . import washouts
from .completion import FINISHED, QUESTIONNAIRE_LEFT, ArmProgress, arm_progress, awaited, included, stalled

State = Reader.State
FAST_ONE_IN = 10
UNIFORM_FROM_CASES = 5
MAX_LEVELS = 20
LEFT_SHOWN = 10
STATUSES = {
    "not_started": "Not started",
    "reading": "Reading",
    "washout": "In washout",
    "stalled": "Stalled",
    "unfinished": "Unfinished",
    "finished": "Finished",
    "declined": "Declined",
    "screened_out": "Screened out",
    "full": "Over quota",
    "withdrawn": "Withdrawn",
    "replaced": "Replaced",
}
EARLY_ENDINGS = ("declined", "screened_out", "full", "withdrawn", "replaced")
FLAGS = {
    "fast": ("Very fast answers", Q(fast_answers__gt=0, cases_done__lte=F("fast_answers") * FAST_ONE_IN)),
    "uniform": ("One answer throughout", Q(varied=False, cases_done__gte=UNIFORM_FROM_CASES)),
    "checks": ("Failed attention checks", Q(failed_checks__gt=0)),
    "media": ("Media failures", Q(media_failures__gt=0)),
    "too_late": ("Washout ends after the closing", Q(too_late=True)),
    "questionnaire": ("Questionnaire not answered", FINISHED & ~Q(state=State.FINISHED) & QUESTIONNAIRE_LEFT),
}
FILTERS = {
    **{status: (label, Q(status=status)) for status, label in STATUSES.items()},
    **FLAGS,
    "excluded": ("Excluded", ~Q(excluded="")),
    "awaited": ("Waited for", Q(awaited=True)),
}
BREAKDOWN = """
SELECT source, name, value, count(*) FILTER (WHERE cases_done = cases_total AND included),
       count(*) FILTER (WHERE state = 'started' AND cases_done IS DISTINCT FROM cases_total AND included), count(*)
FROM studies_reader,
LATERAL (SELECT excluded = '' AND (failed_checks >= %s::integer) IS NOT TRUE) AS rule (included),
LATERAL (
    SELECT 'arm', '', arm::text WHERE arm <> ''
    UNION ALL SELECT 'profile', key, value FROM jsonb_each_text(profile) WHERE key = ANY(%s)
    UNION ALL SELECT 'invitation', key, value FROM jsonb_each_text(attributes)
) AS level (source, name, value)
WHERE study_id = %s GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
"""


@dataclass
class ProgressSummary:
    """`counts` has each key of `FILTERS`. `finished` counts the `included`, as the rule for closing does."""

    readers: int
    finished: int
    left_out_by_checks: int
    """Finished, and not excluded by hand."""
    target: int
    cases_done: int
    counts: dict[str, int]
    next_washout_ends: datetime | None
    expected_finish: datetime | None
    arms: list[ArmProgress]
    left: QuerySet[Any]
    """The first of those whom a complete study waits for."""
    last_start: datetime | None
    """When a newcomer must have begun, to get through the washouts before the closing."""

    @property
    def last_start_has_passed(self) -> bool:
        return bool(self.last_start and self.last_start <= timezone.now())

    @property
    def ended_early(self) -> dict[str, int]:
        return {STATUSES[status]: self.counts[status] for status in EARLY_ENDINGS if self.counts[status]}

    @property
    def incomplete_arms(self) -> list[ArmProgress]:
        return [arm for arm in self.arms if not arm.is_complete]

    @property
    def toward_target(self) -> int:
        """One arm's surplus does not make up for another's lack."""
        return sum(min(arm.finished, arm.share) for arm in self.arms) if self.arms else self.finished

    @property
    def surplus(self) -> int:
        return self.finished - self.toward_target


@dataclass
class Level:
    label: str
    finished: int = 0
    under_way: int = 0
    readers: int = 0
    target: int | None = None


@dataclass
class Breakdown:
    title: str
    levels: list[Level] = field(default_factory=list)


def readers_with_status(study: Study, only: str = "") -> QuerySet[Any]:
    """Each reader with `status` and a `flag_NAME` for each flag. `only` is a key of `FILTERS`."""
    closed = study.state == Study.State.CLOSED
    status = Case(
        When(FINISHED, then=Value("finished")),
        When(state=State.INVITED, then=Value("not_started")),
        When(~Q(state=State.STARTED), then=F("state")),
        default=Value("unfinished") if closed else _status_under_way(),
    )
    late = washouts.too_late(study)
    readers = study.readers.alias(
        too_late=Q(pk__in=late) if late else Value(False),
        awaited=awaited() if study.completed_at else Value(False),
    )
    readers = readers.annotate(status=status, **{f"flag_{name}": rule for name, (_, rule) in FLAGS.items()})
    return readers.filter(FILTERS[only][1]) if only in FILTERS else readers


def _status_under_way() -> Case:
    return Case(
        When(resume_at__gt=timezone.now(), then=Value("washout")),
        When(stalled(), then=Value("stalled")),
        default=Value("reading"),
    )


def flags_of(reader: Reader) -> list[str]:
    """For a reader from `readers_of`."""
    return [name for name in FLAGS if getattr(reader, f"flag_{name}")]


def summarise_progress(study: Study) -> ProgressSummary:
    definition = protocol_of(study).definition if study.version_id else None
    kept = included(definition) if definition else Q(excluded="")
    counting = kept & (FINISHED | Q(state__in=Reader.ACTIVE))
    readers = readers_with_status(study)
    found = readers.aggregate(
        **{f"count_{key}": Count("pk", filter=rule) for key, (_, rule) in FILTERS.items()},
        readers=Count("pk"),
        counted=Count("pk", filter=FINISHED & kept),
        left_out_by_checks=Count("pk", filter=FINISHED & Q(excluded="") & ~kept),
        candidates=Count("pk", filter=counting),
        all_cases=Sum("cases_done", default=0),
        counted_cases=Sum("cases_done", filter=counting, default=0),
        cases_each=Avg("cases_total", filter=counting),
        first=Min("started_at"),
        next_washout=Min("resume_at", filter=Q(status="washout")),
        last_washout=Max("resume_at", filter=counting & Q(status="washout")),
        waiting=Count("pk", filter=counting & Q(status="washout")),
    )
    target = study.planned_readers or found["candidates"]
    counts = {key: found[f"count_{key}"] for key in FILTERS}
    progress = ProgressSummary(
        readers=found["readers"],
        finished=found["counted"],
        left_out_by_checks=found["left_out_by_checks"],
        target=target,
        cases_done=found["all_cases"],
        counts=counts,
        next_washout_ends=found["next_washout"],
        expected_finish=None,
        arms=arm_progress(study.pk, definition) if definition else [],
        left=readers.filter(awaited=True).order_by("-cases_done", "pk")[:LEFT_SHOWN],
        last_start=washouts.last_start(definition.schedule) if definition and not study.completed_at else None,
    )
    if study.state == Study.State.RUNNING and progress.toward_target < target:
        progress.expected_finish = _expected_finish(found, target + progress.surplus)
    return progress


def _expected_finish(found: dict[str, Any], target: int) -> datetime | None:
    """At the pace since the first answer, and not before a washout that the target cannot be reached without."""
    done, now = found["counted_cases"], timezone.now()
    if not done:
        return None
    left = max(target * found["cases_each"] - done, 0)
    seconds = (now - found["first"]).total_seconds() * left / done
    finish = now + timedelta(seconds=min(seconds, timedelta(days=3650).total_seconds()))
    without_waiting = found["candidates"] - found["waiting"]
    if not found["waiting"] or without_waiting >= target:
        return finish
    washout: datetime = found["last_washout" if found["candidates"] <= target else "next_washout"]
    return max(finish, washout)


def progress_breakdowns(study: Study) -> list[Breakdown]:
    """Completion by arm, by each choice of the profile, and by each attribute of the invitations."""
    definition = protocol_of(study).definition
    choices = [question for question in definition.profile if question.type == "choice"]
    with connection.cursor() as cursor:
        names = [question.name for question in choices]
        cursor.execute(BREAKDOWN, [definition.analysis.exclude.failed_checks, names, study.pk])
        rows = cursor.fetchall()
    shares = arm_shares(definition)
    titles = {("arm", ""): "Arm"} | {("profile", question.name): question.text for question in choices}
    levels: dict[tuple[str, str], dict[str, Level]] = {
        ("arm", ""): {arm.name: Level(arm.name, target=shares.get(arm.name)) for arm in definition.arms},
        **{("profile", q.name): {o.value: Level(o.label or o.value) for o in q.options} for q in choices},
    }
    for source, name, value, *counts in rows:
        level = levels.setdefault((source, name), {}).setdefault(value, Level(value))
        level.finished, level.under_way, level.readers = counts
    if len(definition.arms) == 1:
        del levels["arm", ""]
    shown = {
        key: [level for level in found.values() if level.readers or len(found) <= MAX_LEVELS]
        for key, found in levels.items()
    }
    return [
        Breakdown(titles.get(key, key[1].replace("_", " ").capitalize()), found)
        for key, found in shown.items()
        if 0 < len(found) <= MAX_LEVELS
    ]
