"""Plain rates and medians over decisions (the paper's sections C.1, C.4 and C.5). They carry no intervals."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from metrics.hybrid.reads import READS, UP_TO, Reads
from metrics.results import Result
from metrics.statistics import Floats, Mask, place_in_group
from metrics.table.cells import natural_sort_key

UNRATED = "(none)"


def share(metric: str, hits: Mask, rows: Mask) -> Result:
    n = int(rows.sum())
    if not n:
        return Result(metric, n=0, note="undefined: no such decisions")
    return Result(metric, (hits & rows).sum() / n, n=n, method="share of decisions")


def median(metric: str, values: Floats) -> Result:
    values = values[~np.isnan(values)]
    if not len(values):
        return Result(metric, n=0, note="undefined: no such decisions")
    low, middle, high = np.quantile(values, [0.25, 0.5, 0.75])
    return Result(metric, middle, n=len(values), method="median", note=f"quartiles {low:.3g} and {high:.3g}")


def accuracies(reads: Reads, *, by_class: bool) -> Iterator[Result]:
    """`_advice` leaves abstentions out, as the field does; `_advice_strict` counts them as wrong."""
    kinds = {"accuracy": np.ones(len(reads), dtype=bool)}
    kinds |= {"sensitivity": reads.positive, "specificity": ~reads.positive} if by_class else {}
    for kind, rows in kinds.items():
        for read, right in zip(READS, reads.right, strict=True):
            yield share(f"pooled_{kind}_{read}", right, rows)
        yield share(f"pooled_{kind}_advice", reads.advice_right, rows & reads.recommended)
        yield share(f"pooled_{kind}_advice_strict", reads.advice_right, rows)


def confidence_levels(reads: Reads) -> list[float]:
    return [float(level) for level in np.unique(reads.confidence) if not np.isnan(level)]


def advice_levels(reads: Reads) -> list[str]:
    levels = set(pd.unique(reads.advice_confidence)) - {""}
    return sorted(levels, key=lambda level: natural_sort_key(level.removeprefix(UP_TO)))


def by_confidence(reads: Reads) -> Iterator[Result]:
    for level in confidence_levels(reads):
        found = [
            share(f"pooled_accuracy_{r}", reads.right[i], reads.confidence[i] == level) for i, r in enumerate(READS)
        ]
        yield from place_in_group({"confidence": f"{level:g}"}, found)
    for name in advice_levels(reads):
        right = share("pooled_accuracy_advice", reads.advice_right, reads.advice_confidence == name)
        yield from place_in_group({"advice_confidence": name}, [right])


def rows_by_agreement(reads: Reads) -> dict[str, Mask]:
    """Both reads are split by the aided answer, so the unaided times show how hard those cases were anyway."""
    return {"agreed": reads.agrees[1], "disagreed": reads.recommended & ~reads.agrees[1]}


def within_limit(seconds: Floats, limit: float | None) -> Mask:
    return np.asarray(seconds <= (np.inf if limit is None else limit))


def times(reads: Reads, limit: float | None) -> Iterator[Result]:
    """In one sitting, `seconds_final` is the time that the advice added, and `seconds_whole` all the time on a case."""
    in_one_sitting = ~reads.separate & within_limit(reads.seconds, limit).all(axis=0)
    if in_one_sitting.any():
        yield median("seconds_whole", reads.seconds.sum(axis=0)[in_one_sitting])
    for read, seconds, confidence in zip(READS, reads.seconds, reads.confidence, strict=True):
        if np.isnan(seconds).all():
            continue
        metric, kept = f"seconds_{read}", within_limit(seconds, limit)
        yield median(metric, seconds[kept])
        timed = int((~np.isnan(seconds)).sum())
        method = "count: there is no limit" if limit is None else f"count over {limit:g} s"
        yield Result(f"{metric}_over_limit", timed - kept.sum(), n=timed, method=method)
        for level in confidence_levels(reads):
            yield from place_in_group(
                {"confidence": f"{level:g}"}, [median(metric, seconds[kept & (confidence == level)])]
            )
        for name, rows in rows_by_agreement(reads).items():
            yield from place_in_group({"agreement": name}, [median(metric, seconds[kept & rows])])


def rows_by_advice_confidence(reads: Reads) -> dict[str, Mask]:
    levels = {name or UNRATED: reads.advice_confidence == name for name in (*advice_levels(reads), "")}
    return {name: rows for name, rows in levels.items() if rows.any()}


def steadiness(reads: Reads) -> Iterator[Result]:
    if np.isnan(reads.persistence).all():
        return
    for metric, values in (("persistence", reads.persistence), ("low_confidence_frames", reads.low_confidence)):
        yield median(metric, values)
        for name, rows in rows_by_advice_confidence(reads).items():
            yield from place_in_group({"advice_confidence": name}, [median(metric, values[rows])])
