"""Which support suits a profile, by the rule of Table 5 in Campagner et al.

A support is what the reader was given: advice (AI), or advice with an explanation (XAI).
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from metrics.influence.caveats import incomparable_metrics
from metrics.influence.details import Comparison, Group, Grouping, Profile, Recommendation
from metrics.influence.profiles import StrataProfiles
from metrics.results import Result
from metrics.statistics.groups import EMPTY
from metrics.verdicts import interval_side, obstacles

DECIDING_METRICS = ("appropriate_influence", "accuracy_gain")
FOR_THE_WORSE = "Changes of answer are significantly for the worse."


def recommend_among_supports(task: Group, grouping: Grouping) -> Iterator[Recommendation]:
    """For a grouping by `support` and other attributes: a recommendation for each combination of the others."""
    supports_by_levels: dict[tuple[tuple[str, str], ...], dict[str, Profile]] = defaultdict(dict)
    for profile in grouping.profiles:
        other_levels = dict(profile.levels)
        support = other_levels.pop("support")
        if support != EMPTY:
            supports_by_levels[tuple(other_levels.items())][support] = profile

    for key, supports in supports_by_levels.items():
        levels = dict(key)
        comparisons = _comparisons_within(grouping.comparisons, "support", levels)
        yield _recommend(task, levels, supports, comparisons, biased=grouping.split == "biased")


def recommend_with_one_support(task: Group, profiles: StrataProfiles, support: str) -> Iterator[Recommendation]:
    """A recommendation for each group, where all were given the same support.

    With an intermediate decision there are two after all: the advice alone, and the advice with its explanation.
    """
    overall = profiles.by_transition["overall"]
    biased = overall.split == "biased"
    after_advice = {}
    if "advice" in profiles.by_transition:
        for profile in profiles.by_transition["advice"].profiles:
            after_advice[tuple(profile.levels.items())] = profile

    for profile in overall.profiles:
        advice_alone = after_advice.get(tuple(profile.levels.items()))
        if advice_alone is None:
            yield _recommend(task, profile.levels, {support: profile}, biased=biased)
        else:
            supports = {"AI": advice_alone, "XAI": profile}
            comparisons = _comparisons_within(profiles.between_transitions, "step", profile.levels)
            yield _recommend(task, profile.levels, supports, comparisons, third_look=True, biased=biased)


def _comparisons_within(comparisons: list[Comparison], attribute: str, levels: Group) -> list[Comparison]:
    """The comparisons of this attribute in which both sides have these levels."""
    return [
        comparison
        for comparison in comparisons
        if comparison.attribute == attribute and levels.items() <= comparison.shared.items()
    ]


def _recommend(
    task: Group,
    levels: Group,
    supports: Mapping[str, Profile],
    comparisons: Sequence[Comparison] = (),
    *,
    third_look: bool = False,
    biased: bool = False,
) -> Recommendation:
    """`comparisons` are those between these supports. With `third_look` they compare transitions."""
    undecided = Recommendation(
        task=task,
        levels=levels,
        verdict="no recommendation",
        choice=None,
        strength="",
        reasons=[],
        supports=supports,
        comparisons=[comparison for comparison in comparisons if comparison.metric in DECIDING_METRICS],
        third_look=third_look,
    )
    obstacle = _reason_not_to_recommend(supports, biased)
    if obstacle is not None:
        return replace(undecided, reasons=[obstacle])

    decided = _choose_support(undecided)
    concerned = list(supports.values())
    if decided.choice is not None and decided.choice in supports:
        concerned = [supports[decided.choice]]
    reasons = list(decided.reasons)
    if third_look:
        reasons.append("The explanation came with a third look at the case, which may itself change answers.")
    if any(profile.separate for profile in concerned):
        reasons.append("In separate sittings a change may be the reader's own variability, so no bias is named.")
        return replace(decided, reasons=reasons)
    return replace(decided, reasons=reasons, reduce=_biases_to_reduce(concerned))


def _reason_not_to_recommend(supports: Mapping[str, Profile], biased: bool) -> str | None:
    if any(profile.few_readers for profile in supports.values()):
        return "There are fewer than five readers."
    if biased:
        return "Readers were classed on the very decisions that are measured."
    for profile in supports.values():
        for caveat in obstacles(profile.results["decision_impact"]):
            # A caveat with a scope only narrows for whom the result holds.
            if not caveat.scope:
                return f"No conclusion is drawn: {caveat.text}."
    return None


def _judge_only_support(undecided: Recommendation) -> Recommendation:
    """A single support was compared with no other, so none is chosen: it did better than no support, or did not."""
    [profile] = undecided.supports.values()
    if _does_harm(profile):
        return replace(undecided, verdict="worse than no support", strength="significant", reasons=[FOR_THE_WORSE])
    if _does_help(profile):
        reason = "The decision impact is significantly above 1."
        return replace(undecided, verdict="better than no support", strength="significant", reasons=[reason])
    reason = "The decision impact is not significantly above 1."
    return replace(undecided, verdict="not shown to be better than no support", reasons=[reason])


def _choose_support(undecided: Recommendation) -> Recommendation:
    supports = undecided.supports
    if len(supports) == 1:
        return _judge_only_support(undecided)

    profiles = supports.values()
    if all(_does_harm(profile) for profile in profiles):
        return _choose_none(undecided)
    if any(profile.results["appropriate_influence"].estimate is None for profile in profiles):
        return replace(undecided, reasons=["Appropriate influence is undefined for a support."])
    if any(incomparable_metrics(one, other) for one, other in combinations(profiles, 2)):
        reason = "Appropriate influence is imputed for one support and measured for another."
        return replace(undecided, reasons=[reason])

    # Figures are rounded so that equal ones tie. The gain breaks a tie in influence, and the other way round.
    influence = _estimates_by_support(supports, "appropriate_influence")
    gain = _estimates_by_support(supports, "accuracy_gain")
    best = max(supports, key=lambda name: (round(influence[name], 12), gain[name]))
    most_accurate = max(supports, key=lambda name: (round(gain[name], 12), name == best))
    if most_accurate != best:
        reason = f"Appropriate influence is higher with {best}, but the accuracy gain is higher with {most_accurate}."
        return replace(undecided, verdict="neither", conflict=True, reasons=[reason])
    if _does_harm(supports[best]):
        return _choose_none(undecided)
    return _choose_best(undecided, best)


def _estimates_by_support(supports: Mapping[str, Profile], metric_id: str) -> dict[str, float]:
    return {name: profile.results[metric_id].estimate or 0 for name, profile in supports.items()}


def _choose_best(undecided: Recommendation, best: str) -> Recommendation:
    if _beats_every_other(undecided, best):
        chosen = replace(undecided, choice=best, strength="significant")
        reasons = [f"Appropriate influence is significantly higher with {best}."]
    else:
        chosen = replace(undecided, choice=best, strength="suggestive")
        reasons = [f"Appropriate influence is higher with {best}."]

    verdict = f"{best} ({chosen.strength})"
    if _does_help(undecided.supports[best]):
        return replace(chosen, verdict=verdict, reasons=reasons)
    reasons.append("Its decision impact is not significantly above 1.")
    return replace(chosen, verdict=f"{verdict} or none (suggestive)", or_none=True, reasons=reasons)


def _beats_every_other(undecided: Recommendation, best: str) -> bool:
    """Whether this support's appropriate influence differs significantly from that of each other one."""
    group = undecided.supports[best].group
    tests = []
    for comparison in undecided.comparisons:
        involves_best = group[comparison.attribute] in (comparison.first, comparison.second)
        if involves_best and comparison.metric == "appropriate_influence":
            tests.append(comparison)
    return len(tests) == len(undecided.supports) - 1 and all(test.significant for test in tests)


def _choose_none(undecided: Recommendation) -> Recommendation:
    return replace(
        undecided, verdict="none (significant)", choice="none", strength="significant", reasons=[FOR_THE_WORSE]
    )


def _does_help(profile: Profile) -> bool:
    return interval_side(profile.results["decision_impact"], 1) > 0


def _does_harm(profile: Profile) -> bool:
    return interval_side(profile.results["dominance_orientation"]) < 0


def _biases_to_reduce(profiles: Sequence[Profile]) -> list[str]:
    # A bias is named only where it cost an answer.
    results_by_bias: dict[str, list[Result]] = {
        "automation bias": [profile.results["automation_bias"] for profile in profiles if profile.lost],
        "self-anchoring bias": [profile.results["self_anchoring_bias"] for profile in profiles if profile.ignored],
    }
    advice = []
    for bias, results in results_by_bias.items():
        if any(result.low is not None and result.low > 1 for result in results):
            advice.append(f"reduce {bias}")
        elif any(result.high is None or result.high > 1 for result in results):
            advice.append(f"slightly reduce {bias}")
    if any(_shows_extreme_aversion(profile) for profile in profiles):
        advice.append("reduce extreme algorithmic aversion")
    return advice


def _shows_extreme_aversion(profile: Profile) -> bool:
    """Accuracy fell, and more right answers were given up against right advice than under wrong advice."""
    gain = profile.results["accuracy_gain"].estimate or 0
    return gain < 0 and profile.patterns["110"] > profile.patterns["100"]
