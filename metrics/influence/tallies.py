"""What is counted for each decision and for each reader. Every metric is a function of these totals."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from metrics.statistics.resampling.rows import Array

# Whether the initial answer, the advice and the final answer were right.
PATTERNS = ("000", "001", "010", "011", "100", "101", "110", "111")


class Totals(NamedTuple):
    """Sums over decisions, then sums over readers. Each is a number, or an array with one for each resample.

    The order of the fields is part of each decision's hash, so changing it moves the resampled intervals.
    """

    n: Any
    # Right answers.
    initial: Any
    final: Any
    advice: Any
    initial_and_advice: Any
    final_and_advice: Any
    # The patterns.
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
    switched: Any  # ... and was changed to it
    disagreed_right: Any  # ... and the final answer is right
    lost: Any  # 100, changed to the AI's answer
    ignored: Any  # 010, unchanged
    appropriate_halves: Any  # appropriate reliance, counted in halves so that it is a whole number

    positives: Any
    negatives: Any
    initial_true_positives: Any
    advice_true_positives: Any
    final_true_positives: Any
    initial_true_negatives: Any
    advice_true_negatives: Any
    final_true_negatives: Any

    # Sums over readers, from `reader_terms`.
    readers: Any = 0
    accuracies: Any = 0  # initial
    squared_accuracies: Any = 0
    gains: Any = 0
    mixed_readers: Any = 0  # those who met both right and wrong advice
    agreement_gains: Any = 0


READER_COLUMNS = Totals._fields.index("p000")  # the leading columns, from which `reader_terms` works
DECISION_COLUMNS = Totals._fields.index("readers")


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
    """A row of counts for each decision, with the columns of `Totals`.

    `right` holds three masks: for the initial answer, the advice and the final answer. So does `passed`, which marks
    the answers that rule out the positive class. `confidence_change` is NaN where a confidence is missing.
    """
    initial, advice, final = right
    pattern_number = 4 * initial + 2 * advice + final
    pattern = {name: pattern_number == number for number, name in enumerate(PATTERNS)}
    improvement = final.astype(np.int8) - initial
    deferred = changed & agreed
    disagreed = ~agreed_before

    if positive is None:
        positive = negative = np.zeros(len(final), dtype=bool)
    else:
        negative = ~positive
    initial_passed, advice_passed, final_passed = passed or right

    counts = Totals(
        n=np.ones(len(final), dtype=bool),
        initial=initial,
        final=final,
        advice=advice,
        initial_and_advice=initial & advice,
        final_and_advice=final & advice,
        **{f"p{name}": rows for name, rows in pattern.items()},
        agreed=agreed,
        agreed_wrongly=agreed & ~final,
        agreed_with_right=agreed & advice,
        changed=changed,
        changed_net=improvement * changed,
        deferred=deferred,
        deferred_net=improvement * deferred,
        disagreed=disagreed,
        switched=disagreed & deferred,
        disagreed_right=disagreed & final,
        lost=pattern["100"] & agreed,
        ignored=pattern["010"] & ~changed,
        appropriate_halves=_appropriate_halves(pattern, changed, confidence_change),
        positives=positive,
        negatives=negative,
        initial_true_positives=positive & initial,
        advice_true_positives=positive & advice,
        final_true_positives=positive & final,
        initial_true_negatives=negative & initial_passed,
        advice_true_negatives=negative & advice_passed,
        final_true_negatives=negative & final_passed,
    )
    columns = np.array(counts[:DECISION_COLUMNS], dtype=np.int8)
    return np.ascontiguousarray(columns.T)


def _appropriate_halves(pattern: dict[str, Array], changed: Array, confidence_change: Array) -> Array:
    """2 where reliance was appropriate, 0 where it was not, and 1 where that turns on a confidence that is missing."""
    kept_right = pattern["111"]
    kept_wrong = pattern["000"] & ~changed
    by_answer = pattern["011"] | pattern["101"] | pattern["001"]
    more_sure_of_right = kept_right & (confidence_change > 0)
    less_sure_of_wrong = kept_wrong & (confidence_change < 0)
    appropriate = by_answer | more_sure_of_right | less_sure_of_wrong
    unknown = (kept_right | kept_wrong) & np.isnan(confidence_change)
    return np.asarray(2 * appropriate + unknown)


def reader_terms(sums: Array, agreement: str = "kappa") -> list[Array]:
    """From each reader's own sums to their terms in the sums over readers, in the order of `Totals`."""
    n, initial, final, advice, initial_and_advice, final_and_advice = sums
    has_decisions = np.minimum(n, 1)
    per_decision = 1 / np.maximum(n, 1)
    accuracy = initial * per_decision
    gain = (final - initial) * per_decision

    met_mixed_advice = np.minimum(advice * (n - advice), 1)
    agreement_with_ai = _cohens_kappa if agreement == "kappa" else _krippendorffs_alpha
    after = agreement_with_ai(n, advice, final, final_and_advice)
    before = agreement_with_ai(n, advice, initial, initial_and_advice)
    agreement_gain = (after - before) * met_mixed_advice
    return [has_decisions, accuracy, accuracy * accuracy, gain, met_mixed_advice, agreement_gain]


def _cohens_kappa(n: Array, advice_right: Array, reader_right: Array, both_right: Array) -> Any:
    """Agreement between a reader's and the AI's right and wrong."""
    by_chance = reader_right * advice_right
    most_possible = n * (reader_right + advice_right) / 2
    return (n * both_right - by_chance) / np.maximum(most_possible - by_chance, 0.5)


def _krippendorffs_alpha(n: Array, advice_right: Array, reader_right: Array, both_right: Array) -> Any:
    right = reader_right + advice_right
    wrong = 2 * n - right
    disagreements = right - 2 * both_right
    return 1 - disagreements * (2 * n - 1) / np.maximum(right * wrong, 1)
