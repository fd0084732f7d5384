"""Which support suits a profile, by the rule of Table 5 in Campagner et al."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from metrics.influence.caveats import incomparable
from metrics.influence.details import Comparison, Group, Profile, Recommendation
from metrics.verdicts import interval_side, obstacles

FOR_THE_WORSE = "Changes of answer are significantly for the worse."


def recommend(
    task: Group,
    levels: Group,
    supports: Mapping[str, Profile],
    comparisons: Sequence[Comparison] = (),
    *,
    third_look: bool = False,
    biased: bool = False,
) -> Recommendation:
    """`comparisons` are those between these supports. With `third_look` they are of steps, not of supports."""
    behind = [each for each in comparisons if each.metric in ("appropriate_influence", "accuracy_gain")]
    blank = Recommendation(task, levels, "no recommendation", None, "", [], supports, behind, third_look=third_look)
    if any(profile.few_readers for profile in supports.values()):
        return replace(blank, reasons=["There are fewer than five readers."])
    if biased:
        return replace(blank, reasons=["Readers were classed on the very decisions that are measured."])
    impacts = [profile.results["decision_impact"] for profile in supports.values()]
    if barring := [caveat for impact in impacts for caveat in obstacles(impact) if not caveat.scope]:
        return replace(blank, reasons=[f"No conclusion is drawn: {barring[0].text}."])
    found = _one(blank) if len(supports) == 1 else _several(blank)
    concerned = [supports[found.choice]] if found.choice and found.choice in supports else list(supports.values())
    reasons = list(found.reasons)
    if third_look:
        reasons.append("The explanation came with a third look at the case, which may itself change answers.")
    if any(profile.separate for profile in concerned):
        reasons.append("In separate sittings a change may be the reader's own variability, so no bias is named.")
        return replace(found, reasons=reasons)
    return replace(found, reasons=reasons, reduce=_to_reduce(concerned))


def _one(blank: Recommendation) -> Recommendation:
    """A single support was compared with no other, so none is chosen: it did better than no support, or did not."""
    [profile] = blank.supports.values()
    if _harms(profile):
        return replace(blank, verdict="worse than no support", strength="significant", reasons=[FOR_THE_WORSE])
    if _helps(profile):
        reason = "The decision impact is significantly above 1."
        return replace(blank, verdict="better than no support", strength="significant", reasons=[reason])
    reason = "The decision impact is not significantly above 1."
    return replace(blank, verdict="not shown to be better than no support", reasons=[reason])


def _several(blank: Recommendation) -> Recommendation:
    supports = blank.supports
    if all(_harms(profile) for profile in supports.values()):
        return _harmful(blank)
    influence, gain = (
        {name: profile.results[metric].estimate for name, profile in supports.items()}
        for metric in ("appropriate_influence", "accuracy_gain")
    )
    if None in influence.values():
        return replace(blank, reasons=["Appropriate influence is undefined for a support."])
    if any(incomparable(one, other) for one in supports.values() for other in supports.values()):
        return replace(blank, reasons=["Appropriate influence is imputed for one support and measured for another."])
    name = max(supports, key=lambda each: (round(influence[each] or 0, 12), gain[each]))
    accurate = max(supports, key=lambda each: (round(gain[each] or 0, 12), each == name))
    best = supports[name]
    if accurate != name:
        reason = f"Appropriate influence is higher with {name}, but the accuracy gain is higher with {accurate}."
        return replace(blank, verdict="neither", conflict=True, reasons=[reason])
    if _harms(best):
        return _harmful(blank)
    tests = [
        each
        for each in blank.comparisons
        if each.metric == "appropriate_influence" and best.group[each.attribute] in (each.first, each.second)
    ]
    clear = len(tests) == len(supports) - 1 and all(each.significant for each in tests)
    reasons = [f"Appropriate influence is {'significantly ' if clear else ''}higher with {name}."]
    found = replace(blank, choice=name, strength="significant" if clear else "suggestive")
    verdict = f"{name} ({found.strength})"
    if _helps(best):
        return replace(found, verdict=verdict, reasons=reasons)
    reasons.append("Its decision impact is not significantly above 1.")
    return replace(found, verdict=f"{verdict} or none (suggestive)", or_none=True, reasons=reasons)


def _harmful(blank: Recommendation) -> Recommendation:
    return replace(blank, verdict="none (significant)", choice="none", strength="significant", reasons=[FOR_THE_WORSE])


def _helps(profile: Profile) -> bool:
    return interval_side(profile.results["decision_impact"], 1) > 0


def _harms(profile: Profile) -> bool:
    return interval_side(profile.results["dominance_orientation"]) < 0


def _to_reduce(profiles: Sequence[Profile]) -> list[str]:
    found = []
    for name, results in (
        ("automation bias", [profile.results["automation_bias"] for profile in profiles if profile.lost]),
        ("self-anchoring bias", [profile.results["self_anchoring_bias"] for profile in profiles if profile.ignored]),
    ):
        if any((result.low or 0) > 1 for result in results):
            found.append(f"reduce {name}")
        elif any(result.high is None or result.high > 1 for result in results):
            found.append(f"slightly reduce {name}")
    for profile in profiles:
        if (profile.results["accuracy_gain"].estimate or 0) < 0 and profile.patterns["110"] > profile.patterns["100"]:
            return [*found, "reduce extreme algorithmic aversion"]
    return found
