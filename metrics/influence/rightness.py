"""The figures that say whether answers got better, and what the sample behind each may have missed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from metrics.influence import formulas
from metrics.influence.metric import Metric
from metrics.statistics.resampling.limits import Limits, wider_limits
from metrics.statistics.resampling.rows import Array
from metrics.statistics.resampling.unseen import Unseen, unseen_cases, unseen_limits, unseen_readers

if TYPE_CHECKING:
    from metrics.influence.estimates import Estimates


class Counts(NamedTuple):
    """From totals to the right answers that a figure counts, and to those that it takes off."""

    right: Callable[[Any], Any]
    less: Callable[[Any], Any] = lambda totals: 0


GUESSING = 0.5  # the accuracy of the worst reader that a group may have, unseen
GAINS = ("accuracy_gain", "decision_impact")
COMPARED = {
    "accuracy_gain": Counts(lambda totals: totals.final, lambda totals: totals.initial),
    "accuracy_final": Counts(lambda totals: totals.final),
    "sensitivity_final": Counts(lambda totals: totals.final_hits),
    "specificity_final": Counts(lambda totals: totals.final_passes),
}


def unseen_in_gain(metric: Metric, found: "Estimates") -> Limits:
    """How far unseen cases and readers could move one of the `GAINS`, on the scale on which it is resampled."""
    totals, scheme = found.totals, found.sample.scheme
    gain, initial = float(formulas.gain(totals)), float(formulas.accuracy(totals))
    kinds = []
    if scheme != "readers":
        cases, changes = _by_case("accuracy_gain", found.case_totals.n, found)
        kinds.append(unseen_cases(len(cases), gain, changes, (initial + gain, initial)))
    if scheme != "cases":
        both = totals.final_and_advice
        kinds.append(unseen_readers(found.readers, totals.n, totals.advice, totals.final, both))
    ends = unseen_limits(gain, kinds)
    if metric.id == "accuracy_gain":
        return ends
    low, high = (metric.working(formulas.impact(totals, end)) for end in (ends.low, ends.high))
    return Limits(low, high, ends.p_value)


def unseen_in_difference(
    metric: Metric, difference: float, noise: float, one: "Estimates", other: "Estimates"
) -> Limits:
    """How far unseen cases and readers could move the difference between two groups in one of the `COMPARED`.

    Final answers are not paired read by read, as a gain is. So the `noise` of single decisions can hide a harmed
    case, and is added.
    """
    if one.sample.scheme == "readers":
        return unseen_limits(difference, [])
    cases, values = _by_case(metric.id, metric.base(one.case_totals), one)
    other_cases, other_values = _by_case(metric.id, metric.base(other.case_totals), other)
    _, here, there = np.intersect1d(cases, other_cases, assume_unique=True, return_indices=True)
    rate, other_rate = (COMPARED[metric.id].right(each.totals) / metric.base(each.totals) for each in (one, other))
    units, changes = min(len(cases), len(other_cases)), values[here] - other_values[there]
    unseen = unseen_cases(units, difference, changes, (rate, other_rate))
    if metric.id in GAINS:
        return unseen_limits(difference, [unseen])
    guessers = []
    if not one.shares_readers_with(other):
        guessers = [Unseen(one.readers, rate - GUESSING, 0), Unseen(other.readers, 0, other_rate - GUESSING)]
    return wider_limits(unseen_limits(difference, [unseen], noise=noise), unseen_limits(difference, guessers))


def _by_case(name: str, decisions: Array, found: "Estimates") -> tuple[Array, Array]:
    """The cases that have any of these decisions, and the figure in each."""
    counts, bearing = COMPARED[name], decisions > 0
    net = counts.right(found.case_totals) - counts.less(found.case_totals)
    return found.sample.cases[bearing], net[bearing] / decisions[bearing]
