"""The answer to "Did the AI help?". Where the plan has a primary endpoint, nothing else gives it."""

from collections.abc import Mapping

from metrics.analyses import Analysis
from metrics.endpoints import endpoint_of
from metrics.report import phrases, plan
from metrics.results import Result
from metrics.verdicts import Judgement, Verdict, interval_side, obstacles

ANSWERS = {1: "Yes, it helped", -1: "No, it did harm", 0: "These data do not show whether it helped or harmed"}


def has_primary(analysis: Analysis) -> bool:
    return analysis.options.stated and analysis.options.primary is not None


def exploratory(gain: Result) -> str:
    """From the accuracy gain. An interval that holds only for the readers or cases at hand says so."""
    barring = obstacles(gain)
    if not all(caveat.scope for caveat in barring):
        return f"These data cannot tell. {phrases.why_not(gain, barring)}"
    return ", ".join([ANSWERS[interval_side(gain)], *(caveat.scope for caveat in barring)]) + "."


def by_the_plan(analysis: Analysis, task: Mapping[str, str]) -> str:
    endpoint = endpoint_of(analysis.options.primary or "")
    own = [each for each in analysis.judgements if each.endpoint == endpoint]
    if not own:
        return f"There is no verdict, since the primary endpoint, the {endpoint.name}, could not be tested."
    telling = [each for each in own if task.items() <= each.result.group.items() and each.measures_help]
    if not telling:
        return f"The stated plan does not test that here: its primary endpoint is the {endpoint.name}."
    said = [_answer(each) for each in telling]
    if len(set(said)) > 1:
        said = [f"{_where(each)}: {text}" for each, text in zip(telling, said, strict=True)]
    scope = f" ({_where(telling[0])})" if len(telling) == 1 and _levels(telling[0]) else ""
    said.append(f"That is by the primary endpoint, the {endpoint.name}{scope}.")
    if len(telling) == 1 and (scope or endpoint.metric != "accuracy_gain"):
        said.append(plan.figure(telling[0]))
    return " ".join(dict.fromkeys(said))


def _levels(judgement: Judgement) -> dict[str, str]:
    group = judgement.result.group
    return {name: level for name, level in group.items() if name != "task" and (name, level) != ("step", "overall")}


def _where(judgement: Judgement) -> str:
    return phrases.levels_name(_levels(judgement))


def _answer(judgement: Judgement) -> str:
    if judgement.side is None:
        return f"These data cannot tell. {phrases.why_not(judgement.evidence, judgement.obstacles)}"
    aided_side = -judgement.side if judgement.is_turned else judgement.side
    said = ANSWERS[aided_side * judgement.endpoint.good_side]
    if judgement.verdict is Verdict.NON_INFERIOR and not judgement.is_turned:
        return f"{said}, though any harm is shown to be less than the margin."
    shown_alone = interval_side(judgement.evidence, judgement.endpoint.neutral or 0)
    if shown_alone and not judgement.side and judgement.family_size > 1:
        return f"{said}, after the correction for the stated plan’s {judgement.family_size} results."
    return f"{said}."
