"""An odds ratio of the paper's model again, with an interval over readers and cases."""

import math
from dataclasses import replace

import numpy as np

from metrics.hybrid.reads import Reads
from metrics.results import Result
from metrics.statistics import Codes, codes, sum_by_group
from metrics.statistics.intervals import TOO_FEW, ratio_of_sums
from metrics.statistics.logistic import LogisticFit
from metrics.statistics.resampling.limits import student_limits, wider_limits
from metrics.statistics.resampling.unseen import Unseen, unseen_cases, unseen_limits, unseen_readers

# An interval from a thousandth of the estimate to a thousand times it says nothing.
WIDEST = math.log(1e6)


def over_readers_and_cases(
    metric: str, fit: LogisticFit, reader: Codes, unit: Codes, null: float, unseen: list[Unseen]
) -> Result:
    """With a one-sided p-value against `null`. It reaches at least as far as what is `unseen` could move β."""
    beta, tested = fit.log_odds_ratio, math.log(null)
    # Leaving rows out moves β by their influence over the information that remains: a one-step jackknife.
    found, spread = ratio_of_sums(
        metric, fit.influence + (beta - fit.influence.sum()) * fit.share, fit.share, reader, unit
    )
    result = replace(found, estimate=math.exp(beta), low=None, high=None, p_value=None)
    if found.low is None:
        return result
    ends = wider_limits(
        student_limits(beta, spread.variance[0], spread.df[0], tested), unseen_limits(beta, unseen, tested)
    )
    if ends.high - ends.low > WIDEST:
        return replace(result, note=TOO_FEW)
    p_value = ends.p_value / 2 if beta > tested else 1 - ends.p_value / 2
    method = f"{found.method}; one-sided p against {null:g}"
    return replace(result, low=math.exp(ends.low), high=math.exp(ends.high), p_value=p_value, method=method)


def unseen_in_accuracy(reads: Reads, fit: LogisticFit) -> list[Unseen]:
    """What the gain in accuracy may have missed, in log odds. The two are 0 together, and taken as proportional."""
    before, after = reads.right.astype(float)
    unit, gain = codes(reads.unit), float(np.mean(after - before))
    changes = sum_by_group(unit, after - before) / np.bincount(unit)
    # Where the AI abstained, there is nothing to take.
    advice = np.where(reads.recommended, reads.advice_right, after)
    kinds = (
        unseen_cases(len(changes), gain, changes, (float(after.mean()), float(before.mean()))),
        unseen_readers(len(np.unique(reads.reader)), len(reads), advice.sum(), after.sum(), advice @ after),
    )
    # With no gain to divide by, the model's information gives the slope.
    slope = len(reads) * fit.standard_error**2 / 2
    if gain * fit.log_odds_ratio > 0:
        slope = fit.log_odds_ratio / gain
    return [Unseen(kind.units, slope * kind.below, slope * kind.above) for kind in kinds]
