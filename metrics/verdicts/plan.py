"""From the analysis plan and the results to judgements."""

from collections.abc import Mapping

from metrics.endpoints import Endpoint, endpoint_of
from metrics.family import Member, select_family
from metrics.options import Options
from metrics.results import Findings, Result, all_results
from metrics.table import DecisionTable
from metrics.verdicts.judgement import Judgement
from metrics.verdicts.rules import judge_family, with_evidence
from metrics.verdicts.worst_case import allow_for_blanks


def stated_endpoints(options: Options) -> list[Endpoint]:
    """The primary endpoint and, if the plan gives it a margin, the safety odds ratio."""
    if not options.stated:
        return []
    metrics = []
    if options.primary:
        metrics.append(options.primary)
    if options.safety_margin and "safety_or" not in metrics:
        metrics.append("safety_or")
    return [endpoint_of(metric, compares_conditions=options.compares_conditions) for metric in metrics]


def judge(findings: Mapping[str, Findings], table: DecisionTable, options: Options) -> list[Judgement]:
    """A judgement for every result that the analysis plan tests. Without a stated plan, there is none."""
    results = all_results(findings)
    judgements = []
    for endpoint in stated_endpoints(options):
        members = select_family(results, endpoint, _named_levels(endpoint, table, options))
        claims = [with_evidence(member, endpoint, results) for member in members]
        judged = judge_family(endpoint, claims, options)
        if endpoint.better:
            judged = allow_for_blanks(judged, findings, table, options)
        judgements += judged
    return judgements


def explore(
    endpoint: Endpoint, result: Result, findings: Mapping[str, Findings], table: DecisionTable, options: Options
) -> Judgement:
    """Judge a result that no plan names, by itself and without a margin."""
    options = options.model_copy(update={"margin": None})
    claim = with_evidence(Member(result, result), endpoint, all_results(findings))
    judged = judge_family(endpoint, [claim], options)
    return allow_for_blanks(judged, findings, table, options)[0]


def _named_levels(endpoint: Endpoint, table: DecisionTable, options: Options) -> dict[str, str]:
    """The levels by which the plan picks out this endpoint's results."""
    if endpoint.metric != options.primary:
        return {}
    named = options.primary_parts
    # Results carry no task where there is only one.
    if set(table.labels("task")) == {named.get("task")}:
        del named["task"]
    return named
