"""What must be said beside a figure, so that it does not mislead."""

from dataclasses import replace

from metrics.influence.details import Profile
from metrics.influence.estimates import joined

BIASED = "biased: readers were classed on the very decisions that are measured"
SEPARATE = "separate sittings: a change may be the reader's own variability, so this is no verdict on bias"
IMPUTED = "imputed"
ON_CONFIDENCE = ("appropriate_reliance", "appropriate_influence")
BIASES = ("automation_bias", "self_anchoring_bias")

# A few missing confidences on both sides do not make two values incomparable.
IMPUTED_ALIKE = 0.1


def annotated(profile: Profile, split: str) -> Profile:
    """The profile with each result's note completed, and without the p-values that would mislead."""
    p = profile
    imputed = f"{IMPUTED}: {p.imputed:.1%} of the 111 and unchanged 000 lack a confidence and count one half"
    strayed = f", and {p.strayed} others became wrong without reaching it" * (p.strayed > 0)
    notes = {
        "automation_bias": f"{p.lost} of {p.at_risk} right answers were lost to wrong advice{strayed}"
        * (p.at_risk > 0),
        "self_anchoring_bias": f"right advice was ignored for {p.ignored} of {p.correctable} wrong answers"
        * (p.correctable > 0),
        "nnd": "an effect size on another scale, not a count of errors",
        **dict.fromkeys(ON_CONFIDENCE, imputed if p.imputed else ""),
    }
    results = {}
    for name, result in p.results.items():
        no_verdict = p.separate and name in BIASES
        note = joined(
            result.note,
            notes.get(name, "") if result.estimate is not None else "",
            SEPARATE if no_verdict else "",
            BIASED if split == "biased" else "",
        )
        results[name] = replace(result, note=note, p_value=None if no_verdict or split == "biased" else result.p_value)
    return replace(profile, results=results)


def incomparable(one: Profile, other: Profile) -> dict[str, str]:
    """The metrics in which two profiles must not be compared, and why."""
    if (one.imputed > 0) == (other.imputed > 0) and abs(one.imputed - other.imputed) <= IMPUTED_ALIKE:
        return {}
    return dict.fromkeys(ON_CONFIDENCE, "not compared: one value is imputed where the other is measured")
