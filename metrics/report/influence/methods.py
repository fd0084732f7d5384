"""The methods paragraph, written from what was done."""

from collections.abc import Iterator

from metrics.influence.arms import CASE_MIX, ORDER, SHARED_CASES
from metrics.influence.details import Details
from metrics.options import Options
from metrics.report.phrases import by_name
from metrics.results import Result
from metrics.statistics.resampling.sample import RESAMPLED, SCHEME_CAVEATS
from metrics.table import DecisionTable
from metrics.ways import AI_FIRST, UNAIDED

CROSS_FITTED = "Readers were classed on half of their cases and measured on the other, and the halves then swapped."


def paragraph(details: Details, table: DecisionTable, options: Options) -> str:
    return " ".join([*design(details, options), *intervals(details, table, options), *groups(details)])


def design(details: Details, options: Options) -> Iterator[str]:
    profiles = [part.overall for part in details.parts if part.overall]
    other_ways = any(arm.levels["reading"] in (UNAIDED, AI_FIRST) for arms in details.arms for arm in arms.arms)
    compared = [each for arms in details.arms for each in (*arms.comparisons, *arms.withholding)]
    if profiles:
        who = "In human-first reading, readers" if other_ways else "Readers"
        main = "The main measure" if options.primary in (None, "accuracy_gain") else "One measure"
        yield (
            f"{who} answered each case before and after the AI’s advice. {main} was the accuracy gain, the "
            "mean over readers of final minus initial accuracy. Reliance was described by the eight patterns and 14 "
            "metrics of Campagner, Fregosi, Natali and Cabitza (“Under what influence: Measuring AI influence to fit "
            "user profiles in decision-making”), with 0.5 added to each count in an odds ratio. Decisions without a "
            "recommendation were left out, and a reader’s “uncertain” counted as wrong."
        )
    if any(part.step.name == "explanation" for part in details.parts):
        yield "The advice, the explanation and the two together were analysed as three steps, and never pooled."
    if any(profile.separate for profile in profiles):
        some = " for some of the decisions" * any(profile.separate < profile.n for profile in profiles)
        yield f"Initial and final answers came from separate sittings{some}."
    if any(profile.imputed for profile in profiles):
        yield "Where appropriate reliance depended on a missing confidence, the decision counted one half."
    if other_ways:
        yield "Unaided and AI-first reading were compared on final decisions, and not pooled with human-first reading."
    if any(arms.comparisons for arms in details.arms):
        yield (
            "Arms were compared as allocated, on all their final decisions, whether the AI advised, abstained or gave "
            "nothing. Time was the whole time on a case in the sitting of its final decision, with none left out."
        )
    if any(each.result.has(CASE_MIX) or each.result.has(SHARED_CASES) for each in compared):
        yield "Each comparison used the cases that both groups read, adjusted by least squares for their mix."
    if any(each.result.has(ORDER) for each in compared):
        yield "Differences were adjusted for position in the order of reading, as a piecewise linear term."
    if any(arms.withholding for arms in details.arms):
        yield "Cases with advice withheld were kept out of aided results, and compared with them within each arm."


def intervals(details: Details, table: DecisionTable, options: Options) -> Iterator[str]:
    results = [result for part in details.parts if part.overall for result in part.overall.results.values()]
    results += [r for arms in details.arms if not arms.by for arm in arms.arms for r in arm.results.values()]
    schemes = {scheme_of(result) for result in results if result.low is not None}
    if not schemes:
        return
    if "decisions" in schemes:
        yield (
            f"The 95% intervals are bias-corrected and accelerated bootstrap intervals from {options.resamples:,} "
            "resamples of decisions. That treats decisions as independent, so these intervals are too narrow."
        )
        return
    units = ", or in small studies ".join(name for scheme, name in RESAMPLED.items() if scheme in schemes)
    yield (
        "For the accuracy gain, the decision impact and differences in final accuracy, sensitivity and "
        "specificity, the 95% intervals are t intervals on the jackknife variance, with Satterthwaite’s "
        "degrees of freedom, lengthened for skewness (Gart and Nam) and for harmful cases or readers too rare to have "
        "been seen. Mean times of different readers are compared as log-normal means, by Zou’s method."
    )
    yield (
        f"The others are bias-corrected and accelerated bootstrap intervals from {options.resamples:,} resamples of "
        f"{units}, calibrated to that variance. Where the bootstrap is unreliable, t, score or exact limits were used."
    )
    if table.has("patient"):
        yield "All of a patient’s cases were taken together."


def scheme_of(result: Result) -> str:
    """What its interval takes as random."""
    return next((scheme for scheme, caveat in SCHEME_CAVEATS.items() if caveat and result.has(caveat)), "both")


def groups(details: Details) -> Iterator[str]:
    groupings = [grouping for part in details.parts for grouping in part.groupings]
    if strata := list(dict.fromkeys(by_name(grouping.by) for grouping in groupings)):
        yield f"Results were grouped by {', and by '.join(strata)}."
    splits = {grouping.split for grouping in groupings}
    if "cross-fitted" in splits:
        yield f"The median split was cross-fitted. {CROSS_FITTED}"
    if "biased" in splits:
        yield "The median split classed readers on the decisions that it measured; it is biased and was not tested."
    if any(each.comparisons for each in groupings) or any(arms.comparisons for arms in details.arms):
        yield (
            "Groups were compared by the interval of their difference or ratio, paired where they shared readers or "
            "cases, and the p-value that inverts it, with Holm’s correction within each metric and grouping."
        )
