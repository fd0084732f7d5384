"""Final decisions in each arm and way of reading: their paragraph in the opening, and their section."""

from collections.abc import Iterator, Sequence

from metrics.analysed import AnalysedTable
from metrics.caveats import Caveat
from metrics.endpoints import endpoint_of
from metrics.influence.catalogue import TYPICAL_SECONDS
from metrics.influence.conditions import WHOLE_ARM, WITHHELD
from metrics.influence.details import Arm, ArmGrouping, Comparison
from metrics.report import wording
from metrics.report.blocks import Block, Paragraph
from metrics.report.phrases import column_names, group_title, why_no_conclusion
from metrics.report.sections.influence import tables
from metrics.report.sections.influence.forest import MOST_FOREST_ROWS, forest_figure
from metrics.report.sections.influence.profiles import DIFFERENT_CASES
from metrics.report.sections.influence.task import InfluenceTask
from metrics.results import Result
from metrics.verdicts import RESTS_ON_BLANKS, Judgement, explore, obstacles
from metrics.ways import AI_FIRST, HUMAN_FIRST, SEPARATE, UNAIDED

MOST_COMPARISONS_NAMED = 4


def _way_of_reading(arm: Arm) -> str:
    return arm.levels["reading"]


def _judgement_of(comparison: Comparison, analysis: AnalysedTable) -> Judgement | None:
    """The plan's verdict on a comparison, if the plan tests it."""
    for judgement in analysis.judgements:
        if judgement.source is comparison.result:
            return judgement
    return None


def section_title(task: InfluenceTask) -> str:
    ways = {_way_of_reading(arm) for arms in task.arms for arm in arms.arms}
    if ways & {UNAIDED, AI_FIRST, WITHHELD}:
        return "Unaided and aided reading"
    return "Final decisions in each arm"


def arm_blocks(task: InfluenceTask, analysis: AnalysedTable) -> Iterator[Block]:
    """For all readers, and then by each grouping."""
    for arms in task.arms:
        if not arms.arms:
            continue
        if not arms.by:
            yield from _explain_ways_of_reading(arms)
        yield from _figure_and_tables(arms)
        if any(_judgement_of(comparison, analysis) for comparison in (*arms.comparisons, *arms.withholding)):
            text = "The primary endpoint is judged under “The stated plan”, corrected for the plan’s own results alone."
            yield Paragraph(text, "note")


def _explain_ways_of_reading(arms: ArmGrouping) -> Iterator[Paragraph]:
    ways = {_way_of_reading(arm) for arm in arms.arms}
    text = "Cases on which the AI abstained count as aided here."
    if ways & {UNAIDED, AI_FIRST}:
        text = (
            f"Unaided and AI-first reading have no change of mind to measure, so final decisions are compared. {text}"
        )
    yield Paragraph(text)
    if WITHHELD in ways:
        yield Paragraph(
            "Cases with advice withheld are described apart, and are compared with the aided reads of the same "
            "cases in their own arm."
        )
    if WHOLE_ARM in ways:
        yield Paragraph("“Whole arm” has both kinds of case. It is what the arms are compared on.")


def _figure_and_tables(arms: ArmGrouping) -> Iterator[Block]:
    by = ""
    if arms.by:
        by = f" by {column_names(arms.by)}"
    compared = list(arms.arms[0].results)
    described = [metric for metric in compared if metric != TYPICAL_SECONDS.id]

    caption = f"Final decisions in each way of reading{by}."
    if 1 < len(arms.arms) <= MOST_FOREST_ROWS:
        titles = [group_title(arm.levels) for arm in arms.arms]
        results = [arm.results for arm in arms.arms]
        yield forest_figure(f"arms{by}", caption, titles, {"": results}, described)
    yield tables.arms_table(caption, arms.arms, described)
    yield from tables.comparisons_table(f"Comparisons between the ways of reading{by}.", arms.comparisons, compared)
    yield from tables.comparisons_table(f"Advice shown against advice withheld{by}.", arms.withholding, compared)


def describe_arms(arms: ArmGrouping, analysis: AnalysedTable, *, follows_gain: bool) -> str:
    """The answer to "Which way of reading was best?". With `follows_gain`, the opening has given the accuracy gain."""
    sentences = [*_describe_accuracies(arms.arms, follows_gain=follows_gain), *_describe_comparisons(arms, analysis)]
    return " ".join(sentences)


def _describe_accuracies(arms: list[Arm], *, follows_gain: bool) -> Iterator[str]:
    withheld = [arm for arm in arms if _way_of_reading(arm) == WITHHELD]
    whole = [arm for arm in arms if _way_of_reading(arm) == WHOLE_ARM]
    others = [arm for arm in arms if _way_of_reading(arm) not in (WITHHELD, WHOLE_ARM)]
    answered_twice = [arm for arm in arms if _way_of_reading(arm) in (HUMAN_FIRST, SEPARATE)]
    if others:
        yield f"Final accuracy was {_list_accuracies(others)}."
    if follows_gain and any(arm.abstained for arm in answered_twice):
        yield "Unlike the figures under “Did the AI help?”, these include the cases on which the AI abstained."
    if withheld:
        yield f"Cases with advice withheld are kept apart: {_list_accuracies(withheld)}."
    if whole:
        yield f"Over all of an arm’s cases, with advice or not, it was {_list_accuracies(whole)}."
        yield "Arms are compared on all of their cases, as they were allocated."


def _list_accuracies(arms: list[Arm]) -> str:
    return wording.join_with_and(_describe_accuracy(arm) for arm in arms)


def _describe_accuracy(arm: Arm) -> str:
    """`87.5% for human-first reading in the arm B (96 decisions)`."""
    text = wording.percent(arm.results["accuracy_final"].estimate)
    way = _way_of_reading(arm)
    if way == SEPARATE:
        text += f" in {way}"
    elif way not in (WITHHELD, WHOLE_ARM):
        text += f" for {way} reading"
    name = arm.levels.get("arm")
    if name is not None and name != way:
        text += f" in the arm {name}"
    return f"{text} ({wording.count(arm.n, 'decision')})"


def _describe_comparisons(arms: ArmGrouping, analysis: AnalysedTable) -> Iterator[str]:
    # A study with one way of reading has only its withheld advice to compare with.
    comparisons = arms.comparisons or arms.withholding
    on_accuracy = [each for each in comparisons if each.metric == "accuracy_final"]
    tests = [each for each in on_accuracy if each.result.estimate is not None]
    against_unaided = [each for each in tests if each.result.contrast and each.result.contrast.directed]
    named = against_unaided or tests
    for comparison in named[:MOST_COMPARISONS_NAMED]:
        judgement = _judgement_of(comparison, analysis)
        if judgement:
            yield _describe_planned_comparison(comparison, judgement, analysis)
        else:
            yield _describe_unplanned_comparison(comparison, len(tests), analysis)

    if len(arms.arms) == 1:
        yield "There is no other way of reading to compare it with."
    elif on_accuracy and not tests:
        yield "The ways of reading were not compared, as a group has fewer than five readers."
    elif not tests:
        yield "The ways of reading were not compared."
    if any(test.different_cases for test in tests):
        yield DIFFERENT_CASES


def _describe_planned_comparison(comparison: Comparison, judgement: Judgement, analysis: AnalysedTable) -> str:
    """It is judged as the plan judges it, with its sides in the plan's order."""
    pair = f"For {comparison.first} against {comparison.second}"
    if judgement.is_turned:
        pair = f"For {comparison.second} against {comparison.first}"
    if analysis.options.interim:
        return _difference_so_far(pair, judgement.result)
    if judgement.obstacles:
        return _inconclusive_difference(pair, judgement.result, judgement.obstacles)
    text = _tested_difference(pair, judgement.result, judgement.holm_p, shown=bool(judgement.side))
    if judgement.family_size > 1:
        return f"{text} after Holm’s correction for the stated plan’s {judgement.family_size} results."
    return f"{text}, the stated primary comparison."


def _describe_unplanned_comparison(comparison: Comparison, family_size: int, analysis: AnalysedTable) -> str:
    pair = f"For {comparison.first} against {comparison.second}"
    if analysis.options.interim:
        return _difference_so_far(pair, comparison.result)
    caveats = _unplanned_obstacles(comparison, analysis)
    if caveats:
        return _inconclusive_difference(pair, comparison.result, caveats)
    text = _tested_difference(pair, comparison.result, comparison.holm_p, shown=comparison.significant)
    if family_size > 1:
        return f"{text} after Holm’s correction for {family_size} comparisons."
    return f"{text}."


def _unplanned_obstacles(comparison: Comparison, analysis: AnalysedTable) -> tuple[Caveat, ...]:
    """Unlike a verdict, a mere difference needs no reference arm. But it too must hold whatever the blanks were."""
    result = comparison.result
    if not comparison.significant:
        return obstacles(result)
    judgement = explore(endpoint_of(result.metric), result, analysis.findings, analysis.table, analysis.options)
    if judgement.blanks and RESTS_ON_BLANKS in judgement.obstacles:
        return judgement.blanks, RESTS_ON_BLANKS
    return ()


def _difference_so_far(pair: str, result: Result) -> str:
    return f"{pair}, the difference so far is {wording.in_points(result)}."


def _inconclusive_difference(pair: str, result: Result, caveats: Sequence[Caveat]) -> str:
    why = why_no_conclusion(result, caveats)
    return f"{pair}, the difference was {wording.in_points(result)}, from which nothing is concluded. {why}"


def _tested_difference(pair: str, result: Result, p_value: float | None, *, shown: bool) -> str:
    """Without its full stop."""
    finding = "a difference was shown" if shown else "no difference was shown"
    return f"{pair}, {finding}: {wording.in_points(result)}, {wording.p_equals(p_value)}"
