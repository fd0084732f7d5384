"""The plain sentences that open the report: did the AI help, whom, and where was benefit lost.

They rest on the accuracy gain and on counts alone. The framework's other metrics are easily misread without the
notes that stand beside them further down.
"""

from collections.abc import Iterator

from metrics.analyses import Analysis
from metrics.caveats import POOLED_WAYS, Caveat
from metrics.endpoints import endpoint_of
from metrics.influence.arms import advice_unrecorded
from metrics.influence.conditions import WHOLE_ARM, WITHHELD
from metrics.influence.details import Arm, ArmGrouping, Comparison, Group, Grouping, Profile, TransitionDetails
from metrics.report import answer, wording
from metrics.report.blocks import Paragraph
from metrics.report.phrases import by_name, in_points, levels_name, overall_step, versus, who_counts, why_not
from metrics.report.wording import count, percent
from metrics.table import DecisionTable
from metrics.verdicts import RESTS_ON_BLANKS, explore, obstacles
from metrics.ways import HUMAN_FIRST, SEPARATE

MOST_NAMED = 4
OWN_VARIABILITY = (
    "the two answers were given in separate sittings, so a change may be the reader’s own variability, "
    "and no verdict on bias can be drawn"
)
DIFFERENT_CASES = "The groups saw different cases, and may differ for that reason too."


def sentences(
    parts: list[TransitionDetails], arms: list[ArmGrouping], analysis: Analysis, group: Group, task: DecisionTable
) -> Iterator[Paragraph]:
    """One task's paragraphs."""
    if (part := overall_step(parts)) and part.overall:
        said = [*did_it_help(part, part.overall, analysis), *basis(part, task), *steps(parts)]
        yield Paragraph(" ".join(filter(None, said)), "lead", "Did the AI help?")
        yield Paragraph(" ".join(whom(part, analysis)), "lead", "Whom?")
        yield Paragraph(losses(part.overall), "lead", "Where was benefit lost?")
    elif parts and not arms:
        yield Paragraph(
            "No decision had a recommendation between two answers, so influence cannot be measured.", "lead"
        )
    elif advice_unrecorded(task):
        yield Paragraph("The table does not say what the AI advised, so influence cannot be measured.", "note")
    elif arms and answer.has_primary(analysis) and not analysis.options.interim:
        yield Paragraph(answer.by_the_plan(analysis, group), "lead", "Did the AI help?")
    for each in arms:
        if not each.by and (len(each.arms) > 1 or (each.arms and not part)):
            yield Paragraph(" ".join(between_arms(each, part, analysis)), "lead", "Which way of reading was best?")


def did_it_help(part: TransitionDetails, everyone: Profile, analysis: Analysis) -> Iterator[str]:
    """The answer, and the figures of each way of reading."""
    exploring = not analysis.options.interim and not answer.has_primary(analysis)
    if not exploring:
        yield wording.INTERIM if analysis.options.interim else answer.by_the_plan(analysis, part.task)
    if answer.has_primary(analysis) and analysis.options.primary != "accuracy_gain":
        yield "The figures that follow are exploratory."
    profiles = [everyone]
    if everyone.results["accuracy_gain"].has(POOLED_WAYS):
        profiles = next(grouping.profiles for grouping in part.groupings if grouping.by == ("design",))
    for profile in profiles:
        if profile.levels:
            yield "In separate sittings:" if profile.separate else "In sequential reading:"
        if exploring:
            yield answer.exploratory(profile.results["accuracy_gain"], analysis, part.task)
        yield headline(profile)


def changes(profile: Profile) -> tuple[int, int]:
    """How many answers were put right, and how many made wrong."""
    return profile.patterns["011"] + profile.patterns["001"], profile.patterns["100"] + profile.patterns["110"]


def headline(profile: Profile) -> str:
    results, (better, worse) = profile.results, changes(profile)
    initial, advice, final = (percent(results[f"accuracy_{read}"].estimate) for read in ("initial", "advice", "final"))
    return (
        f"The average reader was right in {initial} of cases before the advice "
        f"and {final} after it, a change of {in_points(results['accuracy_gain'])}. The AI was right in {advice}. "
        f"Of {count(profile.n, 'decision')} with a recommendation, {better:,} went from wrong to right and {worse:,} "
        "from right to wrong."
    )


def basis(part: TransitionDetails, task: DecisionTable) -> Iterator[str]:
    """Why the counts, or another figure for the same readers, need not give the same percentages."""
    yield who_counts(task)
    shown = task.given("initial") & task.given("advice") & (task.labels("support") != "none")
    if abstained := int((shown & ~task.recommended()).sum()):
        yield f"The figures leave out {count(abstained, 'decision')} on which the AI abstained."
    if len({reader.n for reader in part.readers}) > 1:
        yield "In the percentages each reader weighs the same, though some made more decisions than others."


def steps(parts: list[TransitionDetails]) -> Iterator[str]:
    gains = {part.step.name: part.overall.results["accuracy_gain"] for part in parts if part.overall}
    if len(gains) == 3:
        yield f"The advice alone changed accuracy by {in_points(gains['advice'])}."
        yield f"The explanation, with a third look at the case, changed it by {in_points(gains['explanation'])}."


def whom(part: TransitionDetails, analysis: Analysis) -> Iterator[str]:
    up = sum(reader.final > reader.initial for reader in part.readers)
    down = sum(reader.final < reader.initial for reader in part.readers)
    yield f"Accuracy rose for {up:,} of {count(len(part.readers), 'reader')} and fell for {down:,}."
    # The first grouping is the one that was asked for. The others, but for the arms, would drown it.
    groupings = [grouping for grouping in part.groupings if len(grouping.profiles) > 1]
    told = groupings[:1] + [grouping for grouping in groupings[1:] if grouping.by == ("arm",)]
    for grouping in told:
        yield from between_groups(grouping, analysis)
    if len(groupings) > len(told):
        yield "Further groupings are under “Profiles”."


def between_groups(grouping: Grouping, analysis: Analysis) -> Iterator[str]:
    by = by_name(grouping.by)
    if grouping.split == "biased":
        yield (
            f"The split by {by} classes readers on the very decisions that it measures. It is biased, since even "
            "identical readers would seem to differ, and nothing is concluded from it."
        )
        return
    if len(grouping.profiles) <= MOST_NAMED:
        gains = (
            f"{wording.points(p.results['accuracy_gain'].estimate)} ({levels_name(p.levels)})"
            for p in grouping.profiles
        )
        how = ", cross-fitted" if grouping.split else ""
        yield f"By {by}{how}, the gain in points was {wording.listed(gains)}."
    tests = [each for each in grouping.comparisons if each.metric == "accuracy_gain" and each.holm_p is not None]
    barred = [each.result for each in tests if obstacles(each.result)]
    clear = [each for each in tests if each.significant and not analysis.options.interim]
    if analysis.options.interim:
        yield f"No conclusion on differences by {by} is drawn from an interim look."
    elif not tests:
        why = (
            "a group has fewer than five readers"
            if any(p.few_readers for p in grouping.profiles)
            else "see the profiles"
        )
        yield f"The groups by {by} were not compared: {why}."
    elif len(barred) == len(tests):
        yield f"Nothing is concluded on differences by {by}. {why_not(barred[0], obstacles(barred[0]))}"
    elif not clear:
        yield f"No difference in gain by {by} was shown, which does not mean that there is none."
    for each in clear[:2]:
        yield f"The gain differed for {versus(each)}, by {in_points(each.result)}."
    if len(clear) > 2:
        yield f"It differed in {count(len(clear) - 2, 'further comparison')}."
    if grouping.different_cases:
        yield DIFFERENT_CASES


def losses(profile: Profile) -> str:
    """Always the counts: a bias ratio below 1 would read as no bias at all."""
    p = profile
    automation, anchoring = ("", "") if p.separate else (" (automation bias)", " (self-anchoring bias)")
    lost = f"{p.lost:,} of {p.at_risk:,} right answers were lost to wrong advice{automation}"
    if p.strayed:
        lost = (
            f"{p.patterns['100']:,} of {p.at_risk:,} right answers became wrong: {p.lost:,} by taking the advice"
            f"{automation}, and {p.strayed:,} by changing without reaching it"
        )
    kept = f"{p.ignored:,} of {p.correctable:,} wrong answers were kept against right advice"
    said = [
        f"Where the AI was wrong, {lost}."
        if p.at_risk
        else "The AI was never wrong where a reader was right, so automation bias could not be measured.",
        f"Where it was right, {kept}{anchoring}."
        if p.correctable
        else "The AI was never right where a reader was wrong, so self-anchoring bias could not be measured.",
    ]
    if p.separate:
        some = f"In {p.separate:,} of these {p.n:,} decisions, " if p.separate < p.n else ""
        said.append(wording.sentence(some + OWN_VARIABILITY))
    # No ranking where it would turn on how the answers that strayed are counted.
    elif not p.lost <= p.ignored <= p.lost + p.strayed and p.at_risk and p.correctable:
        worse = "following wrong advice" if p.lost > p.ignored else "ignoring right advice"
        said.append(f"In this study, more was lost by {worse}.")
    return " ".join(said)


def between_arms(arms: ArmGrouping, part: TransitionDetails | None, analysis: Analysis) -> Iterator[str]:
    main = [arm for arm in arms.arms if arm.levels["reading"] not in (WITHHELD, WHOLE_ARM)]
    if main:
        yield f"Final accuracy was {wording.listed(map(final_accuracy, main))}."
    if part and any(arm.abstained for arm in main if arm.levels["reading"] in (HUMAN_FIRST, SEPARATE)):
        yield "Unlike the figures under “Did the AI help?”, these include the cases on which the AI abstained."
    if without := [arm for arm in arms.arms if arm.levels["reading"] == WITHHELD]:
        yield f"Cases with advice withheld are kept apart: {wording.listed(map(final_accuracy, without))}."
    if whole := [arm for arm in arms.arms if arm.levels["reading"] == WHOLE_ARM]:
        yield f"Over all of an arm’s cases, with advice or not, it was {wording.listed(map(final_accuracy, whole))}."
        yield "Arms are compared on all of their cases, as they were allocated."
    # A study with one way of reading has only its withheld advice to compare with.
    compared = [each for each in arms.comparisons or arms.withholding if each.metric == "accuracy_final"]
    tests = [each for each in compared if each.result.estimate is not None]
    against_unaided = [each for each in tests if each.result.contrast and each.result.contrast.directed]
    for each in (against_unaided or tests)[:MOST_NAMED]:
        yield contrast(each, len(tests), analysis)
    if len(arms.arms) == 1:
        yield "There is no other way of reading to compare it with."
    elif compared and not tests:
        yield "The ways of reading were not compared, as a group has fewer than five readers."
    elif not tests:
        yield "The ways of reading were not compared."
    if any(each.different_cases for each in tests):
        yield DIFFERENT_CASES


def contrast(found: Comparison, size: int, analysis: Analysis) -> str:
    """A comparison that the plan tests is judged as the plan judges it, and in its order."""
    judged = next((each for each in analysis.judgements if each.source is found.result), None)
    result = judged.result if judged else found.result
    first, second = (found.second, found.first) if judged and judged.is_turned else (found.first, found.second)
    pair, value = f"For {first} against {second}", in_points(result)
    if analysis.options.interim:
        return f"{pair}, the difference so far is {value}."
    if barring := judged.obstacles if judged else unplanned_obstacles(found, analysis):
        return f"{pair}, the difference was {value}, from which nothing is concluded. {why_not(result, barring)}"
    shown, p, how = found.significant, found.holm_p, ""
    if judged:
        shown, p, how = bool(judged.side), judged.holm_p, ", the stated primary comparison"
        if judged.family_size > 1:
            how = f" after Holm’s correction for the stated plan’s {judged.family_size} results"
    elif size > 1:
        how = f" after Holm’s correction for {size} comparisons"
    return f"{pair}, {'a' if shown else 'no'} difference was shown: {value}, {wording.p_equals(p)}{how}."


def unplanned_obstacles(found: Comparison, analysis: Analysis) -> tuple[Caveat, ...]:
    """A difference needs no reference, but must survive the blanks."""
    if not found.significant:
        return obstacles(found.result)
    endpoint = endpoint_of(found.result.metric)
    judged = explore(endpoint, found.result, analysis.findings, analysis.table, analysis.options)
    return (judged.blanks, RESTS_ON_BLANKS) if judged.blanks and RESTS_ON_BLANKS in judged.obstacles else ()


def final_accuracy(found: Arm) -> str:
    arm, reading = found.levels.get("arm"), found.levels["reading"]
    way = {WITHHELD: "", WHOLE_ARM: "", SEPARATE: f" in {SEPARATE}"}.get(reading, f" for {reading} reading")
    where = "" if arm in (None, reading) else f" in the arm {arm}"
    return f"{percent(found.results['accuracy_final'].estimate)}{way}{where} ({count(found.n, 'decision')})"
