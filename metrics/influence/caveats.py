"""What must be said beside a profile's figures, so that they do not mislead."""

from dataclasses import replace

from metrics.caveats import BIASED_SPLIT, POOLED_WAYS, Caveat
from metrics.influence.details import Profile

SEPARATE = Caveat(
    "separate_sittings",
    "separate sittings: a change may be the reader's own variability, so this is no verdict on bias",
    bars_verdict=True,
)
IMPUTED = Caveat("imputed", "imputed")
NO_COUNT = Caveat("no_count", "an effect size on another scale, not a count of errors")
ON_CONFIDENCE = ("appropriate_reliance", "appropriate_influence")
BIASES = ("automation_bias", "self_anchoring_bias")

# A few missing confidences on both sides do not make two values incomparable.
IMPUTED_ALIKE = 0.1


def annotated(profile: Profile, split: str) -> Profile:
    """The profile with each result's caveats completed, and without the p-values that would mislead."""
    explaining = _explaining(profile)
    results = {}
    for name, result in profile.results.items():
        result = result.with_caveats(
            explaining.get(name) if result.estimate is not None else None,
            SEPARATE if profile.separate and name in BIASES else None,
            POOLED_WAYS if 0 < profile.separate < profile.n else None,
            BIASED_SPLIT if split == "biased" else None,
        )
        misleading = result.has(SEPARATE) or result.has(BIASED_SPLIT)
        results[name] = replace(result, p_value=None) if misleading else result
    return replace(profile, results=results)


def _explaining(profile: Profile) -> dict[str, Caveat]:
    """By metric."""
    found = {"nnd": NO_COUNT}
    if profile.at_risk:
        lost = f"{profile.lost} of {profile.at_risk} right answers were lost to wrong advice"
        if profile.strayed:
            lost += f", and {profile.strayed} others became wrong without reaching it"
        found["automation_bias"] = Caveat("lost", lost, footnote=False)
    if profile.correctable:
        ignored = f"right advice was ignored for {profile.ignored} of {profile.correctable} wrong answers"
        found["self_anchoring_bias"] = Caveat("ignored", ignored, footnote=False)
    if profile.imputed:
        text = f"imputed: {profile.imputed:.1%} of the 111 and unchanged 000 lack a confidence and count one half"
        found |= dict.fromkeys(ON_CONFIDENCE, replace(IMPUTED, text=text))
    return found


def incomparable(one: Profile, other: Profile) -> dict[str, str]:
    """The metrics in which two profiles must not be compared, and why."""
    if (one.imputed > 0) == (other.imputed > 0) and abs(one.imputed - other.imputed) <= IMPUTED_ALIKE:
        return {}
    return dict.fromkeys(ON_CONFIDENCE, "not compared: one value is imputed where the other is measured")
