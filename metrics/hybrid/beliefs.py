"""What the scores show: shifts towards the advice, and ROC areas (the paper's sections B.5, C.3 and C.5)."""

from collections.abc import Iterator

import numpy as np

from metrics.endpoints import ROBUST
from metrics.hybrid.reads import READS, Reads
from metrics.results import Result
from metrics.statistics import Mask, NoEstimate, codes, exact, roc
from metrics.statistics.intervals import Bounds, clustered_mean, t_result
from metrics.statistics.linear import paired_shift

MODEL = "linear model, case random and reader fixed; REML, Wald"


def score_shifts(reads: Reads, all_reads: Reads) -> Iterator[Result]:
    """How far scores moved after positive advice, and after negative advice. `all_reads` gives the scale's range."""
    span = float(np.nanmax(all_reads.score) - np.nanmin(all_reads.score))
    counted = reads.scored & reads.recommended
    yield from _score_shift("score_shift_positive", reads, counted & reads.advice_positive, (-span, span))
    yield from _score_shift("score_shift_negative", reads, counted & ~reads.advice_positive, (-span, span))


def _score_shift(metric: str, reads: Reads, rows: Mask, bounds: Bounds) -> list[Result]:
    """The shift in the paper's model, and again over readers and cases."""
    before, after = reads.score[:, rows]
    reader = codes(reads.reader[rows])
    n = int(rows.sum())
    robust = clustered_mean(metric + ROBUST, after - before, reader, reads.unit[rows], bounds, test=True)
    if not n:
        return [Result.undefined(metric, "no such advice", n=0), robust]
    try:
        shift, error = paired_shift(before, after, reader, codes(reads.case[rows]))
    except NoEstimate as reason:
        return [Result(metric, robust.estimate, n=n, note=f"no interval: {reason}"), robust]
    return [t_result(metric, shift, error**2, np.inf, n, MODEL, bounds), robust]


def pooled_areas(reads: Reads) -> Iterator[Result]:
    """Descriptions only: the `mrmc` analysis gives the interval of the readers' mean area."""
    reads = reads.take(reads.scored)
    if reads.positive.all() or not reads.positive.any():
        for metric in ("pooled_auc_initial", "pooled_auc_final", "auc_sign_test"):
            yield Result.undefined(metric, "the cases are of one class", n=len(reads))
        return
    one_group = np.zeros(len(reads), dtype=np.intp)
    for read, score in zip(READS, reads.score, strict=True):
        area = roc.areas(score, reads.positive, one_group)[0]
        yield Result(f"pooled_auc_{read}", area, n=len(reads), method="empirical, over all readers' scores together")
    yield _sign_test_of_areas(reads)


def _sign_test_of_areas(reads: Reads) -> Result:
    initial_score, final_score = reads.score
    before = roc.areas(initial_score, reads.positive, reads.reader)
    after = roc.areas(final_score, reads.positive, reads.reader)
    rose = int((after > before).sum())
    fell = int((after < before).sum())
    p_value = None
    if rose or fell:
        p_value = float(exact.binomial_tail(rose, fell))
    return Result(
        "auc_sign_test",
        rose,
        p_value=p_value,
        n=rose + fell,
        method="readers whose area rose, of those whose area changed; one-sided sign test",
        note="for these cases only",
    )
