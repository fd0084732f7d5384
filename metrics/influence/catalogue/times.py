"""How long a case took. These are given for arms, on the totals of `final_decisions`."""

import numpy as np

from metrics.influence.metric import POSITIVE_NUMBERS, Metric

SECONDS = Metric(
    id="seconds",
    name="Time on a case",
    kind="seconds",
    formula="mean of the visible seconds on all of a case's steps, in the sitting of its final decision",
    reading="Given for each arm, with no time left out.",
    value=lambda totals: totals.seconds / totals.timed,
    decisions=lambda totals: totals.timed,
    undefined="no times were recorded",
    bounds=POSITIVE_NUMBERS,
)

TYPICAL_SECONDS = Metric(
    id="seconds_geometric",
    name="Geometric mean time",
    kind="ratio",
    formula="geometric mean of the same, over times above 0",
    reading="A few very long times move it less than the mean. Two arms' are compared as `seconds_ratio`.",
    value=lambda totals: np.exp(totals.log_seconds / totals.logged),
    decisions=lambda totals: totals.logged,
    undefined="no times were recorded",
    bounds=POSITIVE_NUMBERS,
    interval="jackknife",
)
