"""The answer to "Did the AI help?". Where the plan has a primary endpoint, nothing else gives it."""

from collections.abc import Mapping, Sequence

from metrics.analyses import Analysis
from metrics.endpoints import Endpoint, endpoint_of
from metrics.results import Result
from metrics.verdicts import RESTS_ON_BLANKS, Judgement, Verdict, explore, interval_side, obstacles

from . import analysis_plan as plan
from . import harms, phrases

ANSWERS = {1: "Yes, it helped", -1: "No, it did harm", 0: "These data do not show whether it helped or harmed"}
ON_TIME = {1: "It was faster", -1: "It was slower", 0: "These data do not show whether it was faster or slower"}


def has_primary(analysis: Analysis) -> bool:
    return analysis.options.stated and analysis.options.primary is not None


def exploratory(gain: Result, analysis: Analysis, task: Mapping[str, str]) -> str:
    """From the accuracy gain. An interval that holds only for the readers or cases at hand says so."""
    barring = obstacles(gain)
    if not all(caveat.scope for caveat in barring):
        return f"These data cannot tell. {phrases.why_not(gain, barring)}"
    endpoint, found = endpoint_of("accuracy_gain"), interval_side(gain)
    judged = explore(endpoint, gain, analysis.findings, analysis.table, analysis.options)
    if RESTS_ON_BLANKS in judged.obstacles:
        return f"These data cannot tell. {phrases.said(judged.blanks)} {phrases.said(RESTS_ON_BLANKS)}"
    losses = list(harms.shown(analysis, task)) if found > 0 else []
    said = ", ".join([_in_words(endpoint, found, losses), *(caveat.scope for caveat in barring)])
    return " ".join(filter(None, [f"{said}.", *losses, phrases.said(judged.blanks)]))


def by_the_plan(analysis: Analysis, task: Mapping[str, str]) -> str:
    endpoint = endpoint_of(analysis.options.primary or "")
    own = [each for each in analysis.judgements if each.endpoint == endpoint]
    if not own:
        return f"There is no verdict, since the primary endpoint, the {endpoint.name}, could not be tested."
    telling = [each for each in own if task.items() <= each.result.group.items() and each.measures_help]
    if not telling:
        return f"The stated plan does not test that here: its primary endpoint is the {endpoint.name}."
    favourable = any(_aided_side(each) > 0 or each.verdict is Verdict.NON_INFERIOR for each in telling)
    losses = list(harms.shown(analysis, task)) if favourable else []
    said = [_answer(each, losses) for each in telling]
    if len(set(said)) > 1:
        said = [f"{_where(each)}: {text}" for each, text in zip(telling, said, strict=True)]
    scope = f" ({_where(telling[0])})" if len(telling) == 1 and _levels(telling[0]) else ""
    said.append(f"That is by the primary endpoint, the {endpoint.name}{scope}.")
    if len(telling) == 1 and (scope or endpoint.metric != "accuracy_gain"):
        said.append(plan.figure(telling[0]))
    said += [*losses, *(phrases.said(each.blanks) for each in telling if each.blanks)]
    return " ".join(dict.fromkeys(said))


def _levels(judgement: Judgement) -> dict[str, str]:
    group = judgement.result.group
    return {name: level for name, level in group.items() if name != "task" and (name, level) != ("step", "overall")}


def _where(judgement: Judgement) -> str:
    return phrases.levels_name(_levels(judgement))


def _aided_side(judgement: Judgement) -> int:
    """1 where reading with the AI is shown to be better, −1 where worse, and else 0."""
    found = (judgement.side or 0) * judgement.endpoint.good_side
    return -found if judgement.is_turned else found


def _in_words(endpoint: Endpoint, found: int, losses: Sequence[str]) -> str:
    """No more than the endpoint shows, and no bare "it helped" beside a loss of accuracy."""
    if endpoint.outcome == "seconds":
        return f"{ON_TIME[found]}, but accuracy fell" if found > 0 and losses else ON_TIME[found]
    return "It helped by one measure, but accuracy fell by another" if found > 0 and losses else ANSWERS[found]


def _answer(judgement: Judgement, losses: Sequence[str]) -> str:
    if judgement.side is None:
        return f"These data cannot tell. {phrases.why_not(judgement.evidence, judgement.obstacles)}"
    said = _in_words(judgement.endpoint, _aided_side(judgement), losses)
    if judgement.verdict is Verdict.NON_INFERIOR and not judgement.is_turned:
        return f"{said}, though any harm is shown to be less than the margin."
    shown_alone = interval_side(judgement.evidence, judgement.endpoint.neutral or 0)
    if shown_alone and not judgement.side and judgement.family_size > 1:
        return f"{said}, after the correction for the stated plan’s {judgement.family_size} results."
    return f"{said}."
