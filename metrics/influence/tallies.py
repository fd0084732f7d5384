"""What is counted for each decision and for each reader. Every metric is a function of these totals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from metrics.statistics.resampling.rows import Array

PATTERNS = ("000", "001", "010", "011", "100", "101", "110", "111")


class Totals(NamedTuple):
    """Sums over decisions, then sums over readers. Each is a number, or an array with one for each resample."""

    n: Any
    initial: Any  # right
    final: Any
    advice: Any
    initial_and_advice: Any
    final_and_advice: Any
    p000: Any
    p001: Any
    p010: Any
    p011: Any
    p100: Any
    p101: Any
    p110: Any
    p111: Any
    agreed: Any  # the final answer is the AI's
    agreed_wrongly: Any
    agreed_with_right: Any  # ... and the AI was right
    changed: Any
    changed_net: Any  # changes for the better minus changes for the worse
    deferred: Any  # changed to the AI's answer
    deferred_net: Any
    disagreed: Any  # the initial answer is not the AI's
    switched: Any
    disagreed_right: Any
    lost: Any  # 100, to the AI's answer
    ignored: Any  # 010, unchanged
    appropriate_halves: Any
    positives: Any
    negatives: Any
    initial_hits: Any
    advice_hits: Any
    final_hits: Any
    initial_passes: Any
    advice_passes: Any
    final_passes: Any

    readers: Any = 0
    accuracies: Any = 0  # initial
    squared_accuracies: Any = 0
    gains: Any = 0
    mixed_readers: Any = 0  # those who met both right and wrong advice
    agreement_gains: Any = 0


READER_COLUMNS = 6  # the leading columns, from which `traits` works
COLUMNS = Totals._fields.index("readers")


def tally_decisions(
    *,
    right: Sequence[Array],
    agreed_before: Array,
    agreed: Array,
    changed: Array,
    confidence_change: Array,
    positive: Array | None = None,
    passed: Sequence[Array] = (),
) -> Array:
    """A row of counts for each recommendation.

    `right` and `passed` (an answer other than the positive class) hold a mask each for initial, advice and final.
    `confidence_change` is NaN where a confidence is missing.
    """
    initial, advice, final = right
    code = 4 * initial + 2 * advice + final
    p = {name: code == number for number, name in enumerate(PATTERNS)}
    net = final.astype(np.int8) - initial
    deferred = changed & agreed
    held_right, held_wrong = p["111"], p["000"] & ~changed
    earned = (
        p["011"] | p["101"] | p["001"] | held_right & (confidence_change > 0) | held_wrong & (confidence_change < 0)
    )
    nothing = np.zeros(len(code), dtype=bool)
    positives, negatives = (nothing, nothing) if positive is None else (positive, ~positive)
    hits = [positives & mask for mask in right]
    passes = [negatives & mask for mask in passed or right]
    counts = Totals(
        ~nothing,
        initial,
        final,
        advice,
        initial & advice,
        final & advice,
        **{f"p{name}": mask for name, mask in p.items()},
        agreed=agreed,
        agreed_wrongly=agreed & ~final,
        agreed_with_right=agreed & advice,
        changed=changed,
        changed_net=net * changed,
        deferred=deferred,
        deferred_net=net * deferred,
        disagreed=~agreed_before,
        switched=~agreed_before & deferred,
        disagreed_right=~agreed_before & final,
        lost=p["100"] & agreed,
        ignored=p["010"] & ~changed,
        appropriate_halves=2 * earned + ((held_right | held_wrong) & np.isnan(confidence_change)),
        positives=positives,
        negatives=negatives,
        initial_hits=hits[0],
        advice_hits=hits[1],
        final_hits=hits[2],
        initial_passes=passes[0],
        advice_passes=passes[1],
        final_passes=passes[2],
    )
    return np.ascontiguousarray(np.array(counts[:COLUMNS], dtype=np.int8).T)


def reader_terms(sums: Array, agreement: str = "kappa") -> list[Array]:
    """Each reader's terms of the sums over readers in `Totals`."""
    n, initial, final, advice, initial_and_advice, final_and_advice = sums
    each = 1 / np.maximum(n, 1)
    accuracy = initial * each
    mixed = np.minimum(advice * (n - advice), 1)
    score = _kappa if agreement == "kappa" else _alpha
    closer = (score(n, advice, final, final_and_advice) - score(n, advice, initial, initial_and_advice)) * mixed
    return [np.minimum(n, 1), accuracy, accuracy * accuracy, (final - initial) * each, mixed, closer]


def _kappa(n: Array, advice: Array, right: Array, both: Array) -> Any:
    """Cohen's κ between a reader's and the AI's right and wrong."""
    chance = right * advice
    return (n * both - chance) / np.maximum(n * (right + advice) / 2 - chance, 0.5)


def _alpha(n: Array, advice: Array, right: Array, both: Array) -> Any:
    """Krippendorff's α for the same."""
    ones = right + advice
    return 1 - (ones - 2 * both) * (2 * n - 1) / np.maximum(ones * (2 * n - ones), 1)
