"""The influence analysis's endpoints: every metric of its catalogue, and the differences between arms."""

import re

from metrics.endpoints import Endpoint, Need, Unit
from metrics.influence.catalogue import METRICS, PROFILE_METRICS, RELIANCE_RATE, SECONDS
from metrics.influence.metric import Kind, Metric

UNITS: dict[Kind, Unit] = {
    "proportion": "share",
    "difference": "points",
    "score": "score",
    "ratio": "ratio",
    "count": "count",
    "seconds": "seconds",
}
# The other metrics describe reliance, of which more is not always better.
GAINS = ("accuracy_gain", "decision_impact")
# Every way of reading ends in a final decision.
FINAL = (METRICS["accuracy_final"], METRICS["sensitivity_final"], METRICS["specificity_final"])


def _name(metric: Metric) -> str:
    """In lower case, unless it begins with an abbreviation."""
    return re.sub("^[A-Z](?=[a-z])", lambda first: first[0].lower(), metric.name)


def _needs(metric: Metric) -> tuple[Need, ...]:
    return (Need.RIGHT_ANSWERS, Need.POSITIVE_CLASS) if metric.needs_positive else (Need.RIGHT_ANSWERS,)


def _of_a_profile(metric: Metric) -> Endpoint:
    needs = _needs(metric) if metric in FINAL else (Need.TWO_DECISIONS, *_needs(metric))
    better = metric.id in GAINS
    return Endpoint(metric.id, _name(metric), UNITS[metric.kind], needs, metric.neutral, "higher" if better else None)


def _between_arms(metric: Metric) -> Endpoint:
    return Endpoint(
        f"{metric.id}_difference",
        f"difference in {_name(metric)}",
        "seconds" if metric is SECONDS else "points",
        (Need.TWO_CONDITIONS, *_needs(metric)),
        neutral=0,
        better="lower" if metric is SECONDS else "higher",
        between_arms=True,
        outcome="seconds" if metric is SECONDS else "right",
    )


BETWEEN_ARMS = tuple(_between_arms(metric) for metric in (*FINAL, SECONDS))
ENDPOINTS = (
    *(_of_a_profile(metric) for metric in (*PROFILE_METRICS, RELIANCE_RATE)),
    Endpoint(SECONDS.id, _name(SECONDS), "seconds", (Need.RIGHT_ANSWERS,)),
    *BETWEEN_ARMS,
)
