"""Losses of accuracy that an answer on another measure must not hide."""

from collections.abc import Iterator, Mapping

from metrics.analyses import Analysis
from metrics.endpoints import ROBUST
from metrics.influence.details import Details
from metrics.mrmc.analysis import analyse
from metrics.report.phrases import in_points
from metrics.verdicts import side, task_of
from metrics.ways import advised


def shown(analysis: Analysis, task: Mapping[str, str]) -> Iterator[str]:
    """A sentence for each loss that is shown over all of a task's readers."""
    details: Details = analysis.findings["influence"].details
    for arms in details.arms:
        if arms.task == task and not arms.by:
            for each in (*arms.comparisons, *arms.withholding):
                against_unaided = each.result.contrast and each.result.contrast.directed
                if each.metric == "accuracy_final" and against_unaided and each.significant and side(each.result) == -1:
                    yield f"Final accuracy differed by {in_points(each.result)} for {each.first} against {each.second}."
    for part in details.parts:
        gain = part.overall.results["accuracy_gain"] if part.overall else None
        if part.task == task and part.step.name == "overall" and gain and side(gain) == -1:
            yield f"Over all readers, the advice changed accuracy by {in_points(gain)}."
            return
    yield from _with_abstentions(analysis, task)


def _with_abstentions(analysis: Analysis, task: Mapping[str, str]) -> Iterator[str]:
    """The accuracy gain leaves them out. The MRMC analysis counts them, but may not have been asked for."""
    table = task_of(analysis.table, task)
    if table.has("initial") and (advised(table) & ~table.recommended()).any():
        overall = analyse(table, analysis.options.model_copy(update={"by": []})).get(f"accuracy_difference{ROBUST}")
        if overall and side(overall) == -1:
            yield f"Over all decisions, with those on which the AI abstained, accuracy changed by {in_points(overall)}."
