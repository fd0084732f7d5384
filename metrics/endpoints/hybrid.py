"""The hybrid analysis's endpoints: its odds ratios, each tested for being above 1 or above a margin."""

from metrics.endpoints import Endpoint, Need, endpoint_of
from metrics.options import Options

SAFETY = ("safety_or", "safety_or_wrong_advice")
NAMES = {
    "influence_or": "influence odds ratio",
    "accuracy_or": "accuracy odds ratio",
    "effectiveness_or": "effectiveness odds ratio",
    "safety_or": "safety odds ratio",
    "safety_or_wrong_advice": "safety odds ratio under wrong advice",
}
NEEDS = (Need.TWO_DECISIONS, Need.RIGHT_ANSWERS)
ENDPOINTS = tuple(
    Endpoint(
        metric,
        name,
        "ratio",
        NEEDS,
        neutral=1,
        better="higher",
        robust=True,
        one_sided=True,
        about_help=metric == "accuracy_or",
        outcome="agreement" if metric == "influence_or" else "right",
    )
    for metric, name in NAMES.items()
)


def margin_of(metric: str, options: Options) -> float | None:
    """The margin that the options give an endpoint: the safety margin, or the primary endpoint's."""
    if metric in SAFETY:
        return options.safety_margin or (options.margin if options.primary in SAFETY else None)
    return options.margin if options.primary == metric and not unusable_margin(options) else None


def unusable_margin(options: Options) -> str | None:
    """Why the primary endpoint's margin cannot be used, if so. Safety is tested against low ratios on purpose."""
    return None if options.primary in SAFETY else endpoint_of(options.primary or "").margin_fault(options.margin)
