"""Groups of readers or cases: their profiles, how they differ, and which support suits each."""

from collections.abc import Iterator, Sequence

from metrics.influence.details import Grouping, Profile, Recommendation, TransitionDetails
from metrics.options import Options
from metrics.report import wording
from metrics.report.blocks import Block, Bullets, Heading, Paragraph
from metrics.report.phrases import column_names, group_title, why_no_conclusion
from metrics.report.sections.influence import tables
from metrics.report.sections.influence.forest import MOST_FOREST_ROWS, Results, forest_figure
from metrics.report.sections.influence.methods import CROSS_FITTED
from metrics.report.sections.influence.naming import comparison_title
from metrics.report.sections.influence.task import STEP_NAMES, InfluenceTask
from metrics.verdicts import obstacles

MOST_GROUPS_NAMED = 4  # in a sentence
MOST_DIFFERENCES_NAMED = 2
MOST_GROUPS_IN_FULL = 9  # with every metric, and at every step
MOST_GROUPS_COMPARED_IN_FULL = 4  # on more than the accuracy gain
MOST_RECOMMENDATIONS = 24

DIFFERENT_CASES = "The groups saw different cases, and may differ for that reason too."
RECOMMENDATION_RULE = (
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


def profile_blocks(task: InfluenceTask, part: TransitionDetails, options: Options) -> Iterator[Block]:
    """A figure and tables for each grouping of `part`, which is the task's overall step."""
    for index, grouping in enumerate(part.groupings):
        by = column_names(grouping.by)
        if not grouping.profiles:
            yield Paragraph(f"There are no groups by {by}. {wording.as_sentence(grouping.note)}", "warning")
            continue
        yield Heading(f"By {by}")
        yield from _grouping_paragraphs(grouping, options)
        titles = [group_title(profile.levels) for profile in grouping.profiles]
        if len(titles) <= MOST_FOREST_ROWS:
            parts = task.parts if len(titles) <= MOST_GROUPS_IN_FULL else [part]
            series = _results_by_step(parts, index, grouping.profiles)
            yield forest_figure(f"forest-by-{by}", f"The main metrics by {by}.", titles, series)
        yield from _grouping_tables(grouping, titles, has_steps=len(task.parts) > 1)


def _grouping_paragraphs(grouping: Grouping, options: Options) -> Iterator[Paragraph]:
    if len(grouping.profiles) > 1:
        text = compare_groups(grouping, options)
        yield Paragraph(text, "warning" if grouping.split == "biased" else "plain")
    if grouping.split == "cross-fitted":
        yield Paragraph(f"{CROSS_FITTED} A reader may therefore count in both groups.", "note")
    if grouping.note:
        yield Paragraph(wording.as_sentence(grouping.note), "note")


def _results_by_step(
    parts: list[TransitionDetails], grouping_index: int, rows: list[Profile]
) -> dict[str, list[Results | None]]:
    """For each step, the results of the same groups as in `rows`. A group that a step lacks has `None`."""
    series = {}
    for part in parts:
        if not part.groupings:
            continue
        profiles = part.groupings[grouping_index].profiles
        results = {tuple(profile.levels.items()): profile.results for profile in profiles}
        series[STEP_NAMES[part.step.name]] = [results.get(tuple(row.levels.items())) for row in rows]
    return series


def _grouping_tables(grouping: Grouping, titles: list[str], *, has_steps: bool) -> Iterator[Block]:
    by = column_names(grouping.by)
    caption = f"Results by {by}."
    if has_steps:
        caption = f"Results by {by}, from initial to final answer."
    if len(titles) <= MOST_GROUPS_IN_FULL:
        yield from tables.side_by_side_tables(caption, titles, grouping.profiles)
    else:
        yield tables.many_groups_table(caption, grouping.profiles)

    metrics: Sequence[str] = tables.COMPARED_METRICS
    if len(titles) > MOST_GROUPS_COMPARED_IN_FULL:
        metrics = ["accuracy_gain"]
    yield from tables.comparisons_table(f"Comparisons by {by}.", grouping.comparisons, metrics)


def compare_groups(grouping: Grouping, options: Options) -> str:
    """The groups' accuracy gains, and whether they differ."""
    by = column_names(grouping.by)
    if grouping.split == "biased":
        return (
            f"The split by {by} classes readers on the very decisions that it measures. It is biased, since even "
            "identical readers would seem to differ, and nothing is concluded from it."
        )
    sentences = []
    if len(grouping.profiles) <= MOST_GROUPS_NAMED:
        gains = [f"{_gain_in_points(profile)} ({group_title(profile.levels)})" for profile in grouping.profiles]
        split = ", cross-fitted" if grouping.split else ""
        sentences.append(f"By {by}{split}, the gain in points was {wording.join_with_and(gains)}.")
    if options.interim:
        sentences.append(f"No conclusion on differences by {by} is drawn from an interim look.")
    else:
        sentences.append(_conclude_on_gains(grouping))
    if grouping.different_cases:
        sentences.append(DIFFERENT_CASES)
    return " ".join(sentences)


def _gain_in_points(profile: Profile) -> str:
    return wording.points(profile.results["accuracy_gain"].estimate)


def _conclude_on_gains(grouping: Grouping) -> str:
    by = column_names(grouping.by)
    tests = [each for each in grouping.comparisons if each.metric == "accuracy_gain" and each.holm_p is not None]
    if not tests:
        if any(profile.few_readers for profile in grouping.profiles):
            return f"The groups by {by} were not compared: a group has fewer than five readers."
        return f"The groups by {by} were not compared: see the profiles."
    if all(obstacles(test.result) for test in tests):
        first = tests[0].result
        return f"Nothing is concluded on differences by {by}. {why_no_conclusion(first, obstacles(first))}"

    differences = [test for test in tests if test.significant]
    if not differences:
        return f"No difference in gain by {by} was shown, which does not mean that there is none."
    sentences = []
    for test in differences[:MOST_DIFFERENCES_NAMED]:
        sentences.append(f"The gain differed for {comparison_title(test)}, by {wording.in_points(test.result)}.")
    unnamed = len(differences) - MOST_DIFFERENCES_NAMED
    if unnamed > 0:
        sentences.append(f"It differed in {wording.count(unnamed, 'further comparison')}.")
    return " ".join(sentences)


def recommendation_blocks(recommendations: Sequence[Recommendation], options: Options) -> Iterator[Block]:
    if not recommendations:
        return
    if options.interim:
        yield Paragraph("No support is recommended from an interim look. These are the figures so far.")
        yield tables.recommendations_table(recommendations)
        return
    if any(len(each.supports) > 1 for each in recommendations):
        yield Paragraph(RECOMMENDATION_RULE)
    else:
        yield Paragraph(ONE_SUPPORT)
    listed = recommendations[:MOST_RECOMMENDATIONS]
    yield Bullets([_describe_recommendation(each) for each in listed])
    if len(listed) < len(recommendations):
        text = f"The rule’s verdict is listed for the first {len(listed)} of {len(recommendations):,} profiles."
        yield Paragraph(text, "note")
    yield tables.recommendations_table(recommendations)


def _describe_recommendation(recommendation: Recommendation) -> str:
    gains = [f"{_gain_in_points(profile)} with {support}" for support, profile in recommendation.supports.items()]
    sentences = [
        f"{group_title(recommendation.levels)}: {recommendation.verdict}.",
        f"The gain in points was {wording.join_with_and(gains)}.",
        *recommendation.reasons,
    ]
    if recommendation.reduce:
        sentences.append(f"For the designer: {wording.join_with_and(recommendation.reduce)}.")
    return " ".join(sentences)
