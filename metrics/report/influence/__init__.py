"""The influence analysis in words, tables and figures."""

from collections.abc import Iterator, Sequence

from metrics.analyses import Analysis
from metrics.influence.catalogue import FRAMEWORK, METRICS, RELATED, TYPICAL_SECONDS
from metrics.influence.conditions import WHOLE_ARM, WITHHELD
from metrics.influence.details import ArmGrouping, Details, Group, Grouping, Profile, Recommendation, TransitionDetails
from metrics.report import answer, wording
from metrics.report.blocks import EXCLUSIONS, OPENING, Block, Bullets, Heading, Paragraph, Section
from metrics.report.influence import flow, methods, opening, plots, tables
from metrics.report.influence.forest import Results, forest
from metrics.report.phrases import STEPS, by_name, in_points, levels_name, overall_step
from metrics.results import Findings
from metrics.verdicts import side
from metrics.ways import AI_FIRST, UNAIDED

MOST_ROWS = 24  # in a forest plot
MOST_PROFILES = 9  # with every metric in the report
RULE = (
    "This applies the rule of Table 5 in Campagner et al. It prefers the support with the higher appropriate "
    "influence, which follows confidence more than accuracy, so the accuracy gain stands beside each choice. "
    "“AI” is advice alone, “XAI” is advice with an explanation, and “none” is no support. "
    "A choice is “significant” where its interval excludes the value of no difference, "
    "and otherwise only “suggestive”."
)
ONE_SUPPORT = (
    "Readers had one kind of support, so none can be recommended over another. By the rule of Table 5 in Campagner "
    "et al., it did better than no support where the interval of the decision impact lies above 1."
)


def sections(findings: Findings, analysis: Analysis) -> list[Section]:
    table, options = analysis.table, analysis.options
    details: Details = findings.details
    brief: list[Block] = []
    found = []
    for task, rows in table.tasks():
        parts = [part for part in details.parts if part.task == task]
        arms = [each for each in details.arms if each.task == task]
        said = list(opening.sentences(parts, arms, analysis, task, rows))
        brief += [Heading(f"Task: {task['task']}"), *said] if task and said else said
        for title, blocks in chapters(task, parts, arms, details, analysis):
            found.append(Section(f"{title} ({task['task']})" if task else title, list(blocks)))
    return [
        Section(OPENING, brief, methods.paragraph(details, table, options)),
        *found,
        Section(EXCLUSIONS, [Paragraph(text) for text in left_out(details)]),
    ]


def chapters(
    task: Group, parts: list[TransitionDetails], arms: list[ArmGrouping], details: Details, analysis: Analysis
) -> Iterator[tuple[str, Iterator[Block]]]:
    if (part := overall_step(parts)) and part.overall:
        # Only the primary endpoint answers that question.
        answers = not answer.has_primary(analysis) or analysis.options.primary == "accuracy_gain"
        yield "Did the AI help?" if answers else "Accuracy before and after the advice", accuracy(part, part.overall)
        yield "How readers relied on the AI", reliance(part, part.overall, parts)
        if len(parts) > 1:
            yield "Advice and explanation", steps(parts, details)
        yield (
            "Profiles",
            (block for place in range(len(part.groupings)) for block in profiles(part, parts, place, analysis)),
        )
        found = [each for each in details.recommendations if each.task == task]
        yield "Which support for whom", support(found, analysis)
        yield "Learning and fatigue", order(part)
    readings_of = {arm.levels["reading"] for each in arms for arm in each.arms}
    title = (
        "Unaided and aided reading" if readings_of & {UNAIDED, AI_FIRST, WITHHELD} else "Final decisions in each arm"
    )
    yield title, (block for each in arms for block in readings(each, analysis))


def accuracy(part: TransitionDetails, everyone: Profile) -> Iterator[Block]:
    gain, rate = everyone.results["accuracy_gain"], everyone.results["decisions_per_error_avoided"]
    text = f"The accuracy gain was {in_points(gain)}"
    text += "." if gain.p_value is None else f", {wording.p_equals(gain.p_value)}."
    if side(gain) == 1:
        text += f" On balance, one error was avoided in every {wording.interval(rate, wording.whole)} aided decisions."
    yield Paragraph(f"{text} {wording.sentence(gain.notes)}".strip())
    yield tables.accuracy(everyone)
    yield flow.flow(everyone)
    yield plots.readers(part)
    if len(part.readers) > 1:
        yield plots.benefit(part)
    yield tables.readers(part)


def reliance(part: TransitionDetails, everyone: Profile, parts: list[TransitionDetails]) -> Iterator[Block]:
    yield Paragraph(opening.losses(everyone))
    yield flow.patterns(everyone)
    by_step = {STEPS[each.step.name]: each.overall for each in parts if each.overall}
    yield tables.patterns(by_step if len(by_step) > 1 else {"Decisions": everyone})
    yield tables.explained("The 14 metrics of the influence framework, for all readers.", FRAMEWORK, everyone)
    if not part.groupings and len(parts) == 1:
        yield forest("forest", "The main metrics for all readers.", ["All readers"], {"": [everyone.results]})
    related = [METRICS["decisions_per_error_avoided"], *RELATED]
    yield tables.explained("Related measures of reliance.", related, everyone)
    if part.misleading:
        yield plots.misleading(part.misleading)
        yield tables.misleading(part)


def steps(parts: list[TransitionDetails], details: Details) -> Iterator[Block]:
    yield Paragraph(
        "Readers answered three times: alone, after the advice, and after the explanation. The explanation came with "
        "a third look at the case, which may itself change answers. In the explanation step, the “initial” answer is "
        "the one given after the advice."
    )
    shown = [(STEPS[part.step.name], part.overall) for part in parts if part.overall]
    labels, results = [label for label, _ in shown], [profile.results for _, profile in shown]
    yield forest("forest-by-step", "The main metrics at each step.", labels, {"": results})
    yield from tables.side_by_side("The framework’s metrics at each step.", shown)
    found = [each for each in details.step_comparisons if each.shared.get("task") == parts[0].task.get("task")]
    yield from tables.comparisons("Advice with explanation (overall) against advice alone.", found)


def profiles(
    part: TransitionDetails, parts: list[TransitionDetails], place: int, analysis: Analysis
) -> Iterator[Block]:
    grouping, by = part.groupings[place], by_name(part.groupings[place].by)
    if not grouping.profiles:
        yield Paragraph(f"There are no groups by {by}. {wording.sentence(grouping.note)}", "warning")
        return
    yield Heading(f"By {by}")
    yield from cautions(grouping, analysis)
    labels = [levels_name(profile.levels) for profile in grouping.profiles]
    if len(labels) <= MOST_ROWS:
        series = {
            STEPS[each.step.name]: aligned(each.groupings[place], grouping)
            for each in parts
            if each.groupings and (each is part or len(labels) <= MOST_PROFILES)
        }
        yield forest(f"forest-by-{by}", f"The main metrics by {by}.", labels, series)
    caption = f"Results by {by}, from initial to final answer." if len(parts) > 1 else f"Results by {by}."
    if len(labels) <= MOST_PROFILES:
        yield from tables.side_by_side(caption, list(zip(labels, grouping.profiles, strict=True)))
    else:
        yield tables.one_row_each(caption, grouping.profiles)
    metrics = tables.COMPARED if len(labels) <= 4 else ["accuracy_gain"]
    yield from tables.comparisons(f"Comparisons by {by}.", grouping.comparisons, metrics)


def aligned(grouping: Grouping, like: Grouping) -> list[Results | None]:
    found = {tuple(profile.levels.items()): profile.results for profile in grouping.profiles}
    return [found.get(tuple(profile.levels.items())) for profile in like.profiles]


def cautions(grouping: Grouping, analysis: Analysis) -> Iterator[Block]:
    if len(grouping.profiles) > 1:
        yield Paragraph(
            " ".join(opening.between_groups(grouping, analysis)), "warning" if grouping.split == "biased" else "plain"
        )
    if grouping.split == "cross-fitted":
        yield Paragraph(f"{methods.CROSS_FITTED} A reader may therefore count in both groups.", "note")
    if grouping.note:
        yield Paragraph(wording.sentence(grouping.note), "note")


def support(found: Sequence[Recommendation], analysis: Analysis) -> Iterator[Block]:
    if not found:
        return
    if analysis.options.interim:
        yield Paragraph("No support is recommended from an interim look. These are the figures so far.")
        yield tables.recommendations(found)
        return
    yield Paragraph(RULE if any(len(each.supports) > 1 for each in found) else ONE_SUPPORT)
    yield Bullets([advice_line(each) for each in found[:MOST_ROWS]])
    if len(found) > MOST_ROWS:
        yield Paragraph(f"The rule’s verdict is listed for the first {MOST_ROWS} of {len(found):,} profiles.", "note")
    yield tables.recommendations(found)


def advice_line(found: Recommendation) -> str:
    gains = (f"{wording.points(p.results['accuracy_gain'].estimate)} with {name}" for name, p in found.supports.items())
    said = [f"{levels_name(found.levels)}: {found.verdict}.", f"The gain in points was {wording.listed(gains)}."]
    design = [f"For the designer: {wording.listed(found.reduce)}."] if found.reduce else []
    return " ".join([*said, *found.reasons, *design])


def order(part: TransitionDetails) -> Iterator[Block]:
    path = part.trajectory
    if not path or len(path.stretches) < 2:
        return
    first, *_, last = (stretch.results["accuracy_gain"] for stretch in path.stretches)
    yield Paragraph(
        f"The gain was {in_points(first)} in the first stretch of cases, and {in_points(last)} in the last."
    )
    yield plots.trajectory(path)
    metrics = list(path.stretches[0].results)
    yield from tables.comparisons("The last stretch of cases against the first.", path.trend, metrics)


def readings(found: ArmGrouping, analysis: Analysis) -> Iterator[Block]:
    if not found.arms:
        return
    by = f" by {by_name(found.by)}" if found.by else ""
    if not found.by:
        kinds = {arm.levels["reading"] for arm in found.arms}
        why = "Unaided and AI-first reading have no change of mind to measure, so final decisions are compared. "
        yield Paragraph(
            (why if kinds & {UNAIDED, AI_FIRST} else "") + "Cases on which the AI abstained count as aided here."
        )
        if WITHHELD in kinds:
            yield Paragraph(
                "Cases with advice withheld are described apart, and are compared with the aided reads of the same "
                "cases in their own arm."
            )
        if WHOLE_ARM in kinds:
            yield Paragraph("“Whole arm” has both kinds of case. It is what the arms are compared on.")
    metrics, labels = list(found.arms[0].results), [levels_name(arm.levels) for arm in found.arms]
    described = [metric for metric in metrics if metric != TYPICAL_SECONDS.id]
    if 1 < len(labels) <= MOST_ROWS:
        series = {"": [arm.results for arm in found.arms]}
        yield forest(f"arms{by}", f"Final decisions in each way of reading{by}.", labels, series, described)
    yield tables.arms(f"Final decisions in each way of reading{by}.", found, described)
    yield from tables.comparisons(f"Comparisons between the ways of reading{by}.", found.comparisons, metrics)
    yield from tables.comparisons(f"Advice shown against advice withheld{by}.", found.withholding, metrics)
    judged = {id(each.source) for each in analysis.judgements}
    if any(id(each.result) in judged for each in (*found.comparisons, *found.withholding)):
        text = "The primary endpoint is judged under “The stated plan”, corrected for the plan’s own results alone."
        yield Paragraph(text, "note")


def left_out(details: Details) -> Iterator[str]:
    for part in details.parts:
        if part.left_out:
            where = f" ({wording.group_label(part.group)})" if part.group else ""
            reasons = wording.listed(f"{wording.count(n, 'row')} because {why}" for why, n in part.left_out.items())
            yield f"The influence metrics{where} leave out {reasons}."
    for task in details.unscored:
        yield (
            f"{'The task ' + task['task'] if task else 'The table'} has no influence metrics: they need final answers, "
            "a truth and, for numbers, a tolerance or a cut."
        )
