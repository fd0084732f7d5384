"""The framework's 14 metrics as a careful NumPy user would write them for SciPy: one count, then arithmetic.

A decision's pattern is three bits, which say whether the initial answer, the advice and the final answer were right.
`p011` is the count of decisions that began wrong, had right advice and ended right. `docs/metrics.md` has the formulas.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

Array = NDArray[Any]
Statistic = Callable[[Array], Array]

PATTERNS = np.arange(8)
INITIAL_RIGHT = PATTERNS & 4 > 0
ADVICE_RIGHT = PATTERNS & 2 > 0
FINAL_RIGHT = PATTERNS & 1 > 0


def numpy_statistic(frame: pd.DataFrame) -> Statistic:
    """The function from some row numbers of this table to their 14 metrics."""
    reader, reader_names = pd.factorize(frame.reader)
    pattern = 4 * (frame.initial == frame.truth) + 2 * (frame.advice == frame.truth) + (frame.final == frame.truth)
    reader_and_pattern = np.asarray(8 * reader + pattern)
    confidence_change = frame.final_confidence - frame.initial_confidence
    surer_when_right = (pattern == 7) & (confidence_change > 0)
    less_sure_when_wrong = (pattern == 0) & (confidence_change < 0)
    apt_confidence = np.asarray(surer_when_right | less_sure_when_wrong)

    def statistic(rows: Array) -> Array:
        counts = np.bincount(reader_and_pattern[rows], minlength=8 * len(reader_names)).reshape(-1, 8)
        return _fourteen_metrics(counts, len(rows), apt_confidence[rows].sum())

    return statistic


def _fourteen_metrics(counts: Array, n: int, apt_confidence_changes: int) -> Array:
    """`counts` has a row for each reader and a column for each pattern, and `n` is their total."""
    p000, p001, p010, p011, p100, p101, p110, p111 = counts.sum(axis=0)
    shares = counts / counts.sum(axis=1, keepdims=True)
    initial_accuracies = shares @ INITIAL_RIGHT
    advice_accuracies = shares @ ADVICE_RIGHT
    final_accuracies = shares @ FINAL_RIGHT

    def odds(count: float) -> float:
        return (count + 0.5) / (n - count + 0.5)

    def kappa_with_advice(accuracies: Array, is_right: Array) -> Any:
        expected = accuracies * advice_accuracies + (1 - accuracies) * (1 - advice_accuracies)
        observed = shares @ (is_right == ADVICE_RIGHT)
        return (observed - expected) / (1 - expected)

    # h and u are the readers' unaided accuracy and error rate, and a is the accuracy of the advice.
    h = initial_accuracies.mean()
    u = 1 - h
    a = (p010 + p011 + p110 + p111) / n
    aided_error_rate = 1 - final_accuracies.mean()
    agreed = p000 + p011 + p100 + p111
    changed = p001 + p011 + p100 + p110
    team_effect = (u - aided_error_rate) / initial_accuracies.std(ddof=1)
    appropriate_reliance = (p011 + p101 + p001 + apt_confidence_changes) / n
    reliance_by_chance = u * a * h + h * a * h / 2 + u * (1 - a) * u / 2 + h * (1 - a) * h + u * (1 - a) * h
    kappa_before = kappa_with_advice(initial_accuracies, INITIAL_RIGHT)
    kappa_after = kappa_with_advice(final_accuracies, FINAL_RIGHT)
    return np.array(
        [
            agreed / n,
            (p000 + p100) / agreed,
            changed / n,
            (p011 + p001 - p100 - p110) / changed,
            (p011 + p100) / n,
            (p011 - p100) / (p011 + p100),
            odds(n * u) / odds(n * aided_error_rate),
            team_effect,
            np.ceil(1 / (ndtr(team_effect - ndtri(u)) - h)),
            appropriate_reliance,
            odds(p100) / odds(p101),
            odds(p010) / odds(p011),
            1 - (1 - appropriate_reliance) / (1 - reliance_by_chance),
            np.mean(kappa_after - kappa_before),
        ]
    )
