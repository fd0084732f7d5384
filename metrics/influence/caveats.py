"""What must be said beside a profile's figures, so that they do not mislead."""

from dataclasses import replace

from metrics.caveats import BIASED_SPLIT, POOLED_WAYS, Caveat
from metrics.influence.details import Profile, Split

SEPARATE_SITTINGS = Caveat(
    "separate_sittings",
    "separate sittings: a change may be the reader's own variability, so this is no verdict on bias",
    bars_verdict=True,
)
IMPUTED = Caveat("imputed", "imputed")
NO_COUNT = Caveat("no_count", "an effect size on another scale, not a count of errors")
CONFIDENCE_METRICS = ("appropriate_reliance", "appropriate_influence")
BIAS_METRICS = ("automation_bias", "self_anchoring_bias")

# Two values can be compared if the shares of their confidences that are imputed differ by no more than this.
IMPUTED_ALIKE = 0.1


def add_caveats(profile: Profile, split: Split) -> Profile:
    """The profile with each result's caveats completed, and without the p-values that would mislead."""
    explanations = _explanations_by_metric(profile)
    results = {}
    for metric_id, result in profile.results.items():
        caveats = []
        if metric_id in explanations and result.estimate is not None:
            caveats.append(explanations[metric_id])
        if metric_id in BIAS_METRICS and profile.separate > 0:
            caveats.append(SEPARATE_SITTINGS)
        if 0 < profile.separate < profile.n:
            caveats.append(POOLED_WAYS)
        if split == "biased":
            caveats.append(BIASED_SPLIT)

        result = result.with_caveats(*caveats)
        if SEPARATE_SITTINGS in caveats or BIASED_SPLIT in caveats:
            result = replace(result, p_value=None)
        results[metric_id] = result
    return replace(profile, results=results)


def _explanations_by_metric(profile: Profile) -> dict[str, Caveat]:
    explanations = {"nnd": NO_COUNT}
    if profile.at_risk:
        text = f"{profile.lost} of {profile.at_risk} right answers were lost to wrong advice"
        if profile.strayed:
            text += f", and {profile.strayed} others became wrong without reaching it"
        explanations["automation_bias"] = Caveat("lost", text, footnote=False)
    if profile.correctable:
        text = f"right advice was ignored for {profile.ignored} of {profile.correctable} wrong answers"
        explanations["self_anchoring_bias"] = Caveat("ignored", text, footnote=False)
    if profile.imputed:
        text = f"imputed: {profile.imputed:.1%} of the 111 and unchanged 000 lack a confidence and count one half"
        for metric_id in CONFIDENCE_METRICS:
            explanations[metric_id] = replace(IMPUTED, text=text)
    return explanations


def incomparable_metrics(one: Profile, other: Profile) -> dict[str, str]:
    """The metrics in which two profiles must not be compared, each with the reason."""
    both_or_neither = (one.imputed > 0) == (other.imputed > 0)
    if both_or_neither and abs(one.imputed - other.imputed) <= IMPUTED_ALIKE:
        return {}
    return dict.fromkeys(CONFIDENCE_METRICS, "not compared: one value is imputed where the other is measured")
