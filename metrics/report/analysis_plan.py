"""What the study stated before launch, and its verdicts in words. `metrics.verdicts` does the judging."""

from collections.abc import Iterator, Sequence

from metrics.analyses import Analysis
from metrics.endpoints import ROBUST, Endpoint, endpoint_of
from metrics.endpoints.hybrid import unusable_margin
from metrics.family import ALWAYS_APART, in_strata, select_family
from metrics.report import phrases, wording
from metrics.report.blocks import Block, Cell, Paragraph, Table
from metrics.results import Result, group_name
from metrics.table.errors import short_list
from metrics.verdicts import DESCRIPTIVE, INTERIM, Judgement, Verdict, interval_side, stated_endpoints

# How an endpoint of each unit is printed, and what follows the number.
FORMS: dict[str, tuple[wording.Format, str]] = {
    "share": (wording.percent, ""),
    "points": (wording.points, " percentage points"),
    "seconds": (phrases.FORMATS["seconds"], " seconds"),
    "count": (wording.whole, ""),
    "ratio": (phrases.FORMATS["ratio"], ""),
    "area": (lambda value: wording.number(value, 3), ""),
    "score": (lambda value: wording.number(value, 3), ""),
}
BLANKS_RULE = "Estimates leave out decisions with a blank. A claim must also hold with every blank counted against it."


def standing(analysis: Analysis) -> str:
    if analysis.options.departs_from_plan:
        return "This is a sensitivity analysis, so every result here counts as exploratory."
    if analysis.options.stated:
        return "Only what stands under “The stated plan” was fixed before launch. Everything else is exploratory."
    return "These data came with no frozen analysis plan, so every result here counts as exploratory."


def blocks(analysis: Analysis) -> list[Block]:
    options = analysis.options
    if not options.stated:
        return []
    said = ["The plan names no primary endpoint."]
    if options.primary:
        endpoint = endpoint_of(options.primary)
        where = f" ({wording.group_label(options.primary_parts)})" if options.primary_parts else ""
        margin = ""
        if options.margin is not None and not unusable_margin(options):
            margin = f", with a non-inferiority margin of {margin_name(endpoint, options.margin)}"
        said = [f"The primary endpoint is the {endpoint.name}{where}{margin}."]
    if options.safety_margin is not None:
        said.append(f"The safety odds ratio is tested against a margin of {options.safety_margin:g}.")
    if options.stated_by:
        said.append(f"Results are stratified by {phrases.by_name(tuple(options.stated_by))}.")
    found = [block for endpoint in stated_endpoints(options) for block in endpoint_blocks(analysis, endpoint)]
    return [Paragraph(" ".join(said)), *(Paragraph(text, "warning") for text in margin_warnings(analysis)), *found]


def plan_warnings(analysis: Analysis) -> list[str]:
    """What of the plan could not be carried out, for whoever has not yet opened the report."""
    given = {each.endpoint for each in analysis.judgements}
    absent = [missing(analysis, endpoint) for endpoint in stated_endpoints(analysis.options) if endpoint not in given]
    return [*absent, *margin_warnings(analysis)]


def margin_warnings(analysis: Analysis) -> list[str]:
    fault = unusable_margin(analysis.options)
    return [f"Non-inferiority is not tested: {fault}."] if fault else []


def margin_name(endpoint: Endpoint, margin: float) -> str:
    scale = 100 if endpoint.unit == "points" else 1
    return f"{abs(margin) * scale:g}{FORMS[endpoint.unit][1]}"


def label(result: Result) -> str:
    group = {column: level for column, level in result.group.items() if (column, level) != ("step", "overall")}
    if result.contrast:
        group |= result.contrast.group
    if "task" not in group:
        return phrases.levels_name(group)
    task = f"Task {group.pop('task')}"
    return f"{task}, {phrases.levels_name(group)}" if group else task


def endpoint_blocks(analysis: Analysis, endpoint: Endpoint) -> Iterator[Block]:
    judgements = [each for each in analysis.judgements if each.endpoint == endpoint]
    if not judgements:
        yield Paragraph(missing(analysis, endpoint), "warning")
        return
    if len(judgements) > 1:
        yield Paragraph(rule(judgements))
    if any(each.blanks for each in judgements):
        yield Paragraph(BLANKS_RULE)
    for each in judgements:
        said = [figure(each), basis(analysis, each), phrases.said(each.blanks), verdict(each)]
        yield Paragraph(" ".join(filter(None, said)), "lead", f"{label(each.result)}.")
    yield from strata_table(analysis, judgements[0])


def figure(judgement: Judgement) -> str:
    """A paper's model is shown with its interval over readers and cases."""
    endpoint, result = judgement.endpoint, judgement.evidence
    if result.estimate is None:
        return f"The {endpoint.name} could not be estimated."
    show, unit = FORMS[endpoint.unit]
    said = f"The {endpoint.name} is {show(result.estimate)}{unit}"
    if ends := wording.limits(result, show):
        said += f" (95% interval {ends})"
    if judgement.family_size > 1 and judgement.side is not None and judgement.holm_p is not None:
        said += f", Holm {wording.p_equals(judgement.holm_p)}"
    return f"{said}."


def basis(analysis: Analysis, judgement: Judgement) -> str:
    """What the figure rests on, where that is not everything."""
    result = judgement.evidence
    if judgement.endpoint.between_arms:
        return wording.sentence("; ".join(c.text for c in result.caveats if c.footnote and not c.bars_verdict))
    if set(result.group) - {"task", "step"}:
        return ""
    task = next((table for group, table in analysis.table.tasks() if group.items() <= result.group.items()), None)
    return "" if task is None else phrases.who_counts(task)


def strata_table(analysis: Analysis, first: Judgement) -> Iterator[Table]:
    endpoint, contrast = first.endpoint, first.source.contrast
    strata = set(analysis.options.stated_by) - ALWAYS_APART - {contrast.attribute if contrast else ""}
    metric = endpoint.metric + ROBUST if endpoint.robust else endpoint.metric
    results = [
        result
        for found in analysis.findings.values()
        for result in found.results
        if result.metric == metric and _compares(result) == _compares(first.source)
    ]
    if not strata or not (within := in_strata(results, strata)):
        return
    (show, unit), notes = FORMS[endpoint.unit], phrases.Footnotes()
    rows: list[list[Cell]] = [[label(r), notes.cell(r, show), r.n] for r in (*in_strata(results, ()), *within)]
    header = ["Group", f"Estimate{unit.replace(' percentage', '').replace(' ', ', ')} (95% interval)", "n"]
    note = "The intervals are not corrected for the number of strata, and no verdict is drawn from them."
    yield Table(f"The {endpoint.name} in the stated strata.", header, rows, notes.text(note))


def _compares(result: Result) -> tuple[str, bool] | None:
    return (result.contrast.attribute, result.contrast.conditions is not None) if result.contrast else None


def missing(analysis: Analysis, endpoint: Endpoint) -> str:
    options = analysis.options
    results = [result for found in analysis.findings.values() for result in found.results]
    in_named_strata = [each for each in in_strata(results, options.primary_parts) if each.metric == endpoint.metric]
    others = [result for result, _ in select_family(results, endpoint, {})] + [
        r for r in in_named_strata if not r.contrast
    ]
    if endpoint.metric != options.primary or not others:
        return f"These data do not give the {endpoint.name}, so the plan could not be carried out."
    groups = [group_name({**r.stratum, **(r.contrast.group if r.contrast else {})}) or "all readers" for r in others]
    return (
        f"No result of the {endpoint.name} matches the plan’s primary_group, “{options.primary_group}”, so the plan "
        f"could not be carried out and no verdict is drawn. There are results for {short_list(dict.fromkeys(groups))}."
    )


def rule(judgements: Sequence[Judgement]) -> str:
    """How several results of one endpoint are judged."""
    endpoint, margin = judgements[0].endpoint, judgements[0].margin
    said = f"The plan leaves {len(judgements)} results for the {endpoint.name}"
    if endpoint.one_sided:
        return f"{said}, so that endpoint is met only if every one passes its test."
    if endpoint.neutral is None:
        return f"{said}. Their intervals are not corrected for their number."
    claim = "superiority" if endpoint.better else "a difference"
    said += f", so {claim} needs a p-value below 0.05 after Holm’s correction over all of them"
    if margin is not None:
        said += ", and non-inferiority needs every one of the intervals to lie within the margin"
    return f"{said}. The intervals themselves are not corrected."


def verdict(judgement: Judgement) -> str:
    if judgement.verdict is Verdict.NONE:
        return no_verdict(judgement)
    if judgement.endpoint.one_sided:
        return one_sided(judgement)
    if judgement.verdict is Verdict.SUPERIOR:
        return "Superiority is shown."
    if judgement.verdict is Verdict.NON_INFERIOR:
        rest = "though the result is significantly worse" if judgement.side else "but not superiority"
        return f"Non-inferiority is shown, {rest}."
    worse, endpoint = judgement.verdict is Verdict.WORSE, judgement.endpoint
    lost_to_correction = interval_side(judgement.evidence, endpoint.neutral or 0) == endpoint.good_side
    not_superior = f"Superiority is not shown{' after the correction' if lost_to_correction else ''}."
    if judgement.margin is None:
        return "The result is significantly worse." if worse else not_superior
    said = "Non-inferiority is not shown"
    if judgement.within_margin:
        said = "This interval lies within the margin, but not all are shown to, so non-inferiority is not shown"
    if worse:
        return f"{said}, and the result is significantly worse."
    return f"{said}. {not_superior}" if lost_to_correction else f"{said}."


def no_verdict(judgement: Judgement) -> str:
    if INTERIM in judgement.obstacles:
        return wording.INTERIM
    if DESCRIPTIVE not in judgement.obstacles:
        return f"{phrases.why_not(judgement.evidence, judgement.obstacles)} No verdict is drawn."
    if judgement.side is None or not judgement.endpoint.between_arms:
        return ""
    return "A difference is shown." if judgement.side else "No difference is shown."


def one_sided(judgement: Judgement) -> str:
    if judgement.verdict in (Verdict.SUPERIOR, Verdict.NON_INFERIOR):
        return "Its one-sided test passes, also with readers and cases both random."
    if judgement.within_margin or interval_side(judgement.evidence, 1) > 0:
        return "Its interval lies above what it is tested against, but another test that it depends on does not pass."
    tested_against = "1" if judgement.margin is None else "the margin"
    said = f"With readers and cases both random, it is not shown to be above {tested_against}"
    return f"{said}, and it is significantly below 1." if judgement.verdict is Verdict.WORSE else f"{said}."
