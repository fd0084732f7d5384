"""Losses of accuracy that an answer on another measure must not hide."""

from collections.abc import Iterator, Mapping

from metrics.analyses import Analysis
from metrics.endpoints import endpoint_of
from metrics.influence.details import Details
from metrics.mrmc.analysis import analyse
from metrics.report.phrases import in_points
from metrics.results import Findings, Result
from metrics.statistics import place_in_group
from metrics.verdicts import Verdict, explore, side, task_of
from metrics.ways import advice_shown


def shown(analysis: Analysis, task: Mapping[str, str]) -> Iterator[str]:
    """A sentence for each loss over all of a task's readers. What the plan tests has an answer of its own."""
    details: Details = analysis.findings["influence"].details
    planned = [each.source for each in analysis.judgements]

    def is_loss(result: Result) -> bool:
        return side(result) == -1 and result not in planned and _loss(result, analysis.findings, analysis) is not None

    for arms in details.arms:
        if arms.task == task and not arms.by:
            for each in (*arms.comparisons, *arms.withholding):
                if each.metric == "accuracy_final" and each.significant and is_loss(each.result):
                    yield f"Final accuracy differed by {in_points(each.result)} for {each.first} against {each.second}."
    for part in details.parts:
        gain = part.overall.results["accuracy_gain"] if part.overall else None
        if part.task == task and part.step.name == "overall" and gain and is_loss(gain):
            yield f"Over all readers, the advice changed accuracy by {in_points(gain)}."
            return
    yield from _with_abstentions(analysis, task)


def _loss(result: Result, findings: Mapping[str, Findings], analysis: Analysis) -> Result | None:
    """The evidence of a loss, where it is shown as a verdict would have to be."""
    judged = explore(endpoint_of(result.metric), result, findings, analysis.table, analysis.options)
    return judged.evidence if judged.verdict is Verdict.WORSE else None


def _with_abstentions(analysis: Analysis, task: Mapping[str, str]) -> Iterator[str]:
    """The accuracy gain leaves them out. The MRMC analysis counts them, but may not have been asked for."""
    table = task_of(analysis.table, task)
    if not table.has("initial") or not (advice_shown(table) & ~table.recommended()).any():
        return
    found = Findings(place_in_group(dict(task), analyse(table, analysis.options.model_copy(update={"by": []})).results))
    overall = found.get("accuracy_difference", task)
    if overall and (loss := _loss(overall, {"mrmc": found}, analysis)):
        yield f"Over all decisions, with those on which the AI abstained, accuracy changed by {in_points(loss)}."
