"""What the study stated before launch, and what came of it."""

import re
from collections.abc import Iterator, Sequence

from metrics.analyses import Analysis
from metrics.endpoints import ROBUST, endpoints
from metrics.influence.catalogue import METRICS
from metrics.influence.resampling.sample import CAVEATS
from metrics.mrmc.analysis import ONE_READER
from metrics.options import Options
from metrics.report import phrases, primary, wording
from metrics.report.blocks import Block, Cell, Paragraph, Table
from metrics.report.primary import ALWAYS, Test
from metrics.results import Result, group_name
from metrics.table.errors import some

BETWEEN_ARMS = [each.metric for each in endpoints().values() if each.between_arms and each.better]
GAINS = [each.metric for each in endpoints().values() if each.better == "higher" and not each.robust]


def standing(analysis: Analysis) -> str:
    if analysis.options.departs_from_plan:
        return "This is a sensitivity analysis, so every result here counts as exploratory."
    if analysis.options.stated:
        return "Only what stands under “The stated plan” was fixed before launch. Everything else is exploratory."
    return "These data came with no frozen analysis plan, so every result here counts as exploratory."


def results_of(analysis: Analysis, metric: str) -> list[Result]:
    """From the first analysis that gives the metric."""
    return next(filter(None, (primary.of_metric(each.results, metric) for each in analysis.findings.values())), [])


def blocks(analysis: Analysis) -> list[Block]:
    options = analysis.options
    if not options.stated:
        return []
    said = ["The plan names no primary endpoint."]
    if options.primary:
        where = f" ({wording.group_label(options.primary_parts)})" * bool(options.primary_parts)
        margin = "" if options.margin is None else f", with a non-inferiority margin of {margin_name(options)}"
        said = [f"The primary endpoint is {name(options.primary)}{where}{margin}."]
    if options.safety_margin is not None:
        said.append(f"The safety odds ratio is tested against a margin of {options.safety_margin:g}.")
    if options.stated_by:
        said.append(f"Results are stratified by {phrases.by_name(tuple(options.stated_by))}.")
    stated = dict.fromkeys(filter(None, [options.primary, "safety_or" if options.safety_margin else None]))
    return [Paragraph(" ".join(said)), *(block for metric in stated for block in endpoint(analysis, metric))]


def name(metric: str) -> str:
    if metric in METRICS:
        return "the " + re.sub("^[A-Z](?=[a-z])", lambda first: first[0].lower(), METRICS[metric].name)
    if metric in BETWEEN_ARMS:
        return "the difference in " + name(metric.removesuffix("_difference")).removeprefix("the ")
    words = {"or": "odds ratio", "auc": "AUC", "woa": "weight of advice"}
    return "the " + " ".join(words.get(word, word) for word in metric.split("_"))


def form(metric: str) -> tuple[wording.Format, str]:
    """How an endpoint is printed, and its unit."""
    if metric in METRICS:
        show = phrases.show(metric)
    elif metric in BETWEEN_ARMS:
        show = phrases.show_contrast(metric.removesuffix("_difference"))
    elif metric in GAINS and metric != "auc_difference":
        show = wording.points
    else:
        return lambda value: wording.number(value, 3), ""
    return show, " percentage points" if show is wording.points else " seconds" * metric.startswith("seconds")


def margin_name(options: Options) -> str:
    show, unit = form(options.primary or "")
    return f"{abs(options.margin or 0) * (100 if show is wording.points else 1):g}{unit}"


def label(result: Result, arms: str | None = None) -> str:
    """`arms` is the plan's own name for a pair of arms, whose sides may be in the other order."""
    group = {column: level for column, level in result.group.items() if (column, level) != ("step", "overall")}
    if pair := result.metric.partition(":")[2]:
        group["arms"] = arms or pair
    task = [f"Task {group.pop('task')}"] if "task" in group else []
    return ", ".join(task + [phrases.levels_name(group)] * bool(group or not task))


def endpoint(analysis: Analysis, metric: str) -> Iterator[Block]:
    options, results = analysis.options, results_of(analysis, metric)
    tests = primary.family(results, analysis.table, options, metric)
    if not tests:
        yield Paragraph(missing(metric, results, options), "warning")
        return
    # An odds ratio of the paper's model is shown with its interval over readers and cases.
    robust = {group_name(result.group): result for result in results_of(analysis, metric + ROBUST)}
    show, unit = form(metric)
    if len(tests) > 1:
        yield Paragraph(rule(metric, tests, robust, options))
    for test in tests:
        result = robust.get(group_name(test.source.group), test.result)
        ends = wording.limits(result, show)
        value = f"{show(result.estimate)}{unit}" + f" (95% interval {ends})" * bool(ends)
        if test.size > 1 and metric in GAINS and withheld(result, options) is None:
            value += f", Holm {wording.p_equals(test.holm_p)}"
        said = [
            wording.sentence(f"{name(metric)} is {'undefined' if result.estimate is None else value}"),
            "" if metric in BETWEEN_ARMS or metric.startswith("woa") else basis(analysis, result),
            tested(test.result, result, options) if robust else verdict(test, tests, options),
        ]
        yield Paragraph(" ".join(filter(None, said)), "lead", f"{label(result, options.primary_parts.get('arm'))}.")
    if set(options.stated_by) - ALWAYS and (strata := primary.within(results, options.stated_by)):
        shown = [robust.get(group_name(result.group), result) for result in (*primary.within(results), *strata)]
        notes = phrases.Footnotes()
        rows: list[list[Cell]] = [[label(result), notes.cell(result, show), result.n] for result in shown]
        header = ["Group", f"Estimate{unit.replace(' percentage', '').replace(' ', ', ')} (95% interval)", "n"]
        note = "The intervals are not corrected for the number of strata, and no verdict is drawn from them."
        yield Table(wording.sentence(f"{name(metric)} in the stated strata"), header, rows, notes.text(note))


def warnings(analysis: Analysis) -> list[str]:
    """What of the plan could not be carried out, for whoever has not yet opened the report."""
    return [block.text for block in blocks(analysis) if isinstance(block, Paragraph) and block.kind == "warning"]


def missing(metric: str, results: Sequence[Result], options: Options) -> str:
    if metric != options.primary or not options.primary_parts or not results:
        return f"These data do not give {name(metric)}, so the plan could not be carried out."
    groups = [group_name(r.group) or r.metric.partition(":")[2] or "all readers" for r in primary.within(results)]
    return (
        f"No result of {name(metric)} matches the plan’s primary_group, “{options.primary_group}”, so the plan could "
        "not be carried out and no verdict is drawn." + f" There are results for {some(groups)}." * bool(groups)
    )


def basis(analysis: Analysis, result: Result) -> str:
    if set(result.group) - ALWAYS:
        return ""
    task = next((table for group, table in analysis.table.tasks() if group.items() <= result.group.items()), None)
    return "" if task is None else phrases.who_counts(task)


def rule(metric: str, tests: Sequence[Test], robust: dict[str, Result], options: Options) -> str:
    """How several results of one endpoint are judged."""
    said = f"The plan leaves {len(tests)} results for {name(metric)}"
    if robust:
        from metrics.hybrid.odds import passes

        met = all(passes(test.source) and passes(robust[group_name(test.source.group)]) for test in tests)
        outcome = "" if options.interim else f" It is {'met' if met else 'not met'}."
        return f"{said}, so that endpoint is met only if every one passes its test.{outcome}"
    if metric not in GAINS:
        return f"{said}. Their intervals are not corrected for their number."
    return (
        f"{said}, so superiority needs a p-value below 0.05 after Holm’s correction over all of them"
        + ", and non-inferiority needs every one of the intervals to lie above the margin"
        * (options.margin is not None)
        + ". The intervals themselves are not corrected."
    )


def withheld(result: Result, options: Options) -> str | None:
    """Why no conclusion can be drawn, if none can."""
    if caveats := [caveat for caveat in (*CAVEATS.values(), ONE_READER) if caveat and caveat in result.notes]:
        return wording.sentence("; ".join(caveats)) + " No verdict is drawn."
    if result.low is None:
        return wording.sentence(result.notes)
    return wording.INTERIM if options.interim else None


def tested(model: Result, robust: Result, options: Options) -> str:
    from metrics.hybrid.odds import passes

    if (reason := withheld(robust, options)) is not None:
        return reason
    if not passes(model):
        return "Its one-sided test fails, or was not reached in the fixed order."
    if not passes(robust):
        return "Its one-sided test passes in the paper’s model, but not with readers and cases both random."
    return "Its one-sided test passes, also with readers and cases both random."


def above_margin(result: Result, options: Options) -> bool:
    if options.margin is None or result.low is None or withheld(result, options) is not None:
        return False
    return result.low > abs(options.margin) * (1 if result.metric == "decision_impact" else -1)


def verdict(test: Test, tests: Sequence[Test], options: Options) -> str:
    result = test.result
    if (reason := withheld(result, options)) is not None or result.low is None:
        return reason or ""
    if result.metric not in GAINS:
        return ""
    neutral = 1 if result.metric == "decision_impact" else 0
    if result.low > neutral and test.survives:
        return "Superiority is shown."
    worse = result.high is not None and result.high < neutral and test.survives
    not_superior = "Superiority is not shown" + " after the correction" * (result.low > neutral) + "."
    if options.margin is None:
        return "The result is significantly worse." if worse else not_superior
    if all(above_margin(each.result, options) for each in tests):
        return "Non-inferiority is shown, " + (
            "though the result is significantly worse." if worse else "but not superiority."
        )
    said = "Non-inferiority is not shown"
    if above_margin(result, options):
        said = "This interval lies above the margin, but not all are shown to, so non-inferiority is not shown"
    if worse:
        return f"{said}, and the result is significantly worse."
    return f"{said}." + f" {not_superior}" * (result.low > neutral)
