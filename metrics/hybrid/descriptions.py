"""Plain rates and medians over decisions (the paper's sections C.1, C.4 and C.5). They carry no intervals."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from metrics.hybrid.reads import READS, UP_TO, Reads
from metrics.results import Result
from metrics.statistics import Floats, Mask
from metrics.table.cells import natural_sort_key

UNRATED = "(none)"


def describe_reads(reads: Reads, time_limit: float | None, *, by_class: bool) -> Iterator[Result]:
    """With `by_class`, sensitivity and specificity are given beside accuracy."""
    yield from _pooled_rates("accuracy", reads, np.ones(len(reads), dtype=bool))
    if by_class:
        yield from _pooled_rates("sensitivity", reads, reads.positive)
        yield from _pooled_rates("specificity", reads, ~reads.positive)
    yield from _accuracy_by_confidence(reads)
    yield from _decision_times(reads, time_limit)
    yield from _advice_steadiness(reads)


def confidence_levels(reads: Reads) -> list[float]:
    """The levels of confidence that readers used, from the lowest."""
    return [float(level) for level in np.unique(reads.confidence) if not np.isnan(level)]


def advice_levels(reads: Reads) -> list[str]:
    """The levels of the AI's confidence, from the lowest."""
    levels = set(pd.unique(reads.advice_confidence)) - {""}
    return sorted(levels, key=lambda level: natural_sort_key(level.removeprefix(UP_TO)))


def rows_by_agreement(reads: Reads) -> dict[str, Mask]:
    """The rows whose final answer agreed with the advice, and those where it did not.

    Both decisions' times are split by this, so the unaided times show how hard those cases were anyway.
    """
    _, final_agrees = reads.agrees
    return {"agreed": final_agrees, "disagreed": reads.recommended & ~final_agrees}


def rows_by_advice_confidence(reads: Reads) -> dict[str, Mask]:
    """The rows at each level of the AI's confidence, and last those without one."""
    rows_by_level = {}
    for level in [*advice_levels(reads), ""]:
        rows = reads.advice_confidence == level
        if rows.any():
            rows_by_level[level or UNRATED] = rows
    return rows_by_level


def within_limit(seconds: Floats, limit: float | None) -> Mask:
    """Which times count. A missing one never does."""
    if limit is None:
        limit = np.inf
    return np.asarray(seconds <= limit)


def _share(metric: str, hits: Mask, rows: Mask) -> Result:
    n = int(rows.sum())
    if not n:
        return Result.undefined(metric, "no such decisions", n=0)
    return Result(metric, (hits & rows).sum() / n, n=n, method="share of decisions")


def _median(metric: str, values: Floats) -> Result:
    values = values[~np.isnan(values)]
    if not len(values):
        return Result.undefined(metric, "no such decisions", n=0)
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    return Result(metric, middle, n=len(values), method="median", note=f"quartiles {low:.3g} and {high:.3g}")


def _pooled_rates(name: str, reads: Reads, rows: Mask) -> Iterator[Result]:
    """`_advice` leaves abstentions out, as the field does; `_advice_strict` counts them as wrong."""
    for read, right in zip(READS, reads.right, strict=True):
        yield _share(f"pooled_{name}_{read}", right, rows)
    yield _share(f"pooled_{name}_advice", reads.advice_right, rows & reads.recommended)
    yield _share(f"pooled_{name}_advice_strict", reads.advice_right, rows)


def _accuracy_by_confidence(reads: Reads) -> Iterator[Result]:
    for level in confidence_levels(reads):
        for read, right, confidence in zip(READS, reads.right, reads.confidence, strict=True):
            accuracy = _share(f"pooled_accuracy_{read}", right, confidence == level)
            yield replace(accuracy, group={"confidence": f"{level:g}"})
    for name in advice_levels(reads):
        accuracy = _share("pooled_accuracy_advice", reads.advice_right, reads.advice_confidence == name)
        yield replace(accuracy, group={"advice_confidence": name})


def _decision_times(reads: Reads, limit: float | None) -> Iterator[Result]:
    """In one sitting, `seconds_final` is the time that the advice added, and `seconds_whole` all the time on a case."""
    both_count = within_limit(reads.seconds, limit).all(axis=0)
    in_one_sitting = both_count & ~reads.separate
    if in_one_sitting.any():
        yield _median("seconds_whole", reads.seconds.sum(axis=0)[in_one_sitting])

    for read, seconds, confidence in zip(READS, reads.seconds, reads.confidence, strict=True):
        timed = int((~np.isnan(seconds)).sum())
        if not timed:
            continue
        metric = f"seconds_{read}"
        kept = within_limit(seconds, limit)
        yield _median(metric, seconds[kept])
        method = "count: there is no limit" if limit is None else f"count over {limit:g} s"
        yield Result(f"{metric}_over_limit", timed - kept.sum(), n=timed, method=method)
        for level in confidence_levels(reads):
            at_level = kept & (confidence == level)
            yield replace(_median(metric, seconds[at_level]), group={"confidence": f"{level:g}"})
        for name, rows in rows_by_agreement(reads).items():
            yield replace(_median(metric, seconds[kept & rows]), group={"agreement": name})


def _advice_steadiness(reads: Reads) -> Iterator[Result]:
    if np.isnan(reads.persistence).all():
        return
    values_by_metric = {"persistence": reads.persistence, "low_confidence_frames": reads.low_confidence}
    for metric, values in values_by_metric.items():
        yield _median(metric, values)
        for level, rows in rows_by_advice_confidence(reads).items():
            yield replace(_median(metric, values[rows]), group={"advice_confidence": level})
