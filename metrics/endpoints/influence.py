"""The influence analysis's endpoints: every metric of its catalogue, and the differences between arms."""

import re
from typing import Literal

from metrics.endpoints import Endpoint, Need, Outcome, Unit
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


def _lower_case_name(metric: Metric) -> str:
    """A name that begins with an abbreviation keeps its capitals."""
    if re.match("[A-Z][a-z]", metric.name):
        return metric.name[0].lower() + metric.name[1:]
    return metric.name


def _scoring_needs(metric: Metric) -> tuple[Need, ...]:
    if metric.needs_positive:
        return (Need.RIGHT_ANSWERS, Need.POSITIVE_CLASS)
    return (Need.RIGHT_ANSWERS,)


def _within_an_arm(metric: Metric) -> Endpoint:
    needs = _scoring_needs(metric)
    if metric not in FINAL:
        needs = (Need.TWO_DECISIONS, *needs)
    return Endpoint(
        metric=metric.id,
        name=_lower_case_name(metric),
        unit=UNITS[metric.kind],
        needs=needs,
        neutral=metric.neutral,
        better="higher" if metric.id in GAINS else None,
    )


def _between_arms(metric: Metric, unit: Unit, better: Literal["higher", "lower"], outcome: Outcome) -> Endpoint:
    return Endpoint(
        metric=f"{metric.id}_difference",
        name=f"difference in {_lower_case_name(metric)}",
        unit=unit,
        needs=(Need.TWO_CONDITIONS, *_scoring_needs(metric)),
        neutral=0,
        better=better,
        between_arms=True,
        outcome=outcome,
    )


BETWEEN_ARMS = (
    *(_between_arms(metric, unit="points", better="higher", outcome="right") for metric in FINAL),
    _between_arms(SECONDS, unit="seconds", better="lower", outcome="seconds"),
)
ENDPOINTS = (
    *(_within_an_arm(metric) for metric in PROFILE_METRICS),
    _within_an_arm(RELIANCE_RATE),
    Endpoint(metric=SECONDS.id, name=_lower_case_name(SECONDS), unit="seconds", needs=(Need.RIGHT_ANSWERS,)),
    *BETWEEN_ARMS,
)
