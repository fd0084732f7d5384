"""The options that a study's decision table is analysed with."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from metrics.options import Options, Scale, Scoring
from studies.definition.answer_kinds.base import AnswerKind
from studies.definition.questions import Instrument
from studies.definition.study import Definition
from studies.progress.completion import arm_progress

from .decisions import UNFINISHED, DecisionTable


def options_for(table: DecisionTable, by: Sequence[str] | None, interim: bool) -> Options:
    """Call it once the table's rows have been read, so that it can say what was left out."""
    study, plan = table.study, table.study.analysis
    scoring = {task.name: _scoring(task.answer) for task in study.tasks}
    levels = {task.confidence.levels for task in study.tasks if task.confidence}
    version = table.snapshot.study.version
    derived = {
        **({"tasks": scoring} if len(scoring) > 1 else scoring[study.tasks[0].name].model_dump()),
        "confidence_levels": levels.pop() if len(levels) == 1 else None,
        "scales": {page.name: _scale(page.name, page.scale) for page in study.questionnaires if page.scale},
    }
    departs = table.with_excluded or (table.with_unfinished and plan.exclude.unfinished)
    fixed = {
        **plan.endpoint,
        # A sensitivity analysis gives no verdict on the plan, so none on its margin either.
        **({"margin": None} if departs else {}),
        "departs_from_plan": departs,
        "by": default_strata(study) if by is None else by,
        "stated": bool(plan.primary or plan.safety_margin) and not departs,
        "stated_by": plan.by or [],
        "exact": True,
        "title": study.title,
        "interim": interim,
        "remarks": list(_remarks(table)),
        "protocol_digest": version.digest if version else "",
    }
    return Options.model_validate(derived | plan.options | fixed)


def default_strata(study: Definition) -> list[str]:
    if study.analysis.by is not None:
        return study.analysis.by
    role = [question.name for question in study.profile if question.type == "choice" and not question.expect][:1]
    return role + ["arm"] * (len(study.arms) > 1) + ["support"] * study.varies_support


def _scoring(answer: AnswerKind) -> Scoring:
    return Scoring(positive=answer.positive_class, tolerance=answer.tolerance, cut=answer.numeric_cut)


def _scale(name: str, scale: Instrument) -> Scale:
    def columns(numbers: Sequence[int]) -> list[str]:
        return [scale.item_name(name, number) for number in numbers]

    return Scale(
        items=columns(range(1, len(scale.items) + 1)),
        subscales={subscale: columns(numbers) for subscale, numbers in scale.subscales.items()},
        reversed=columns(scale.reversed),
        high=scale.levels,
    )


def _remarks(table: DecisionTable) -> Iterator[str]:
    readers = table.snapshot.readers
    started, placed = sum(r.position > 0 for r in readers), sum(r.place is not None for r in readers)
    analysed = len(table.readers())
    yield f"Readers: {len(readers)} invited, {started} started, {placed} allocated and {analysed} analysed."
    if erased := sum(reader.state == "withdrawn" and not reader.position for reader in readers):
        yield f"{counted(erased, 'reader')} withdrew with no answers left on record."
    for reason, counts in table.counts.items():
        if reason:
            whose = counted(len(table.readers(reason)), "reader")
            tasks = f" in {counted(len(counts), 'unfinished task')}" if reason == UNFINISHED else ""
            yield f"Left out because {reason}: {counted(sum(counts.values()), 'decision')} of {whose}{tasks}."
    yield from _how_it_ended(table)
    looks = table.snapshot.study.audit.filter(action__in=("interim report", "interim download")).count()
    if looks and table.snapshot.study.closed_at:
        yield f"While the study ran, an interim report or table was asked for {counted(looks, 'time')}."
    if table.with_excluded:
        yield "Excluded readers are included in this report."
    if table.with_unfinished:
        yield "Unfinished tasks are included in this report, as far as they were read."
    yield from _corrections(table)


def _corrections(table: DecisionTable) -> Iterator[str]:
    moment, published = table.snapshot, table.published
    for version in moment.study.versions.filter(number__gt=1).defer("canonical", "published").order_by("number"):
        reason = table.published_reason(version.reason)
        yield f"Version {version.number} corrected the protocol on {version.created_at:%Y-%m-%d}: {reason}"
    for truth in moment.truths[1:]:
        reason = table.published_reason(truth.reason)
        yield f"The truth or the excluded cases changed on {truth.created_at:%Y-%m-%d}: {reason}"
    for task, cases in moment.truths[-1].excluded.items():
        for case, reason in cases.items():
            yield f"Case {published.case_ids[task, case]} is excluded: {table.published_reason(reason)}"


def _how_it_ended(table: DecisionTable) -> Iterator[str]:
    study = table.snapshot.study
    if study.closed_at:
        arms = arm_progress(study.pk, table.study)
        for arm in arms:
            if not arm.is_complete:
                where = f" in arm {arm.name}" if len(arms) > 1 else ""
                yield f"The study closed with {arm.finished} of {counted(arm.share, 'planned reader')} finished{where}."
    entries = study.audit.filter(action__in=("closed", "reopened")).order_by("pk")
    for closing, reopening in pairwise(entries):
        if reopening.action == "reopened":
            reason = table.published_reason(reopening.details["reason"])
            yield (
                f"The study closed on {closing.at:%Y-%m-%d}, and its results could be seen. "
                f"It was reopened on {reopening.at:%Y-%m-%d}: {reason}"
            )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
