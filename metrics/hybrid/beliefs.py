"""What the scores show: shifts towards the advice, and ROC areas (the paper's sections B.5, C.3 and C.5)."""

from collections.abc import Iterator

import numpy as np

from metrics.endpoints import ROBUST
from metrics.hybrid.reads import READS, Reads
from metrics.results import Result
from metrics.statistics import NoEstimate, codes, exact, roc
from metrics.statistics.intervals import clustered_mean, t_result
from metrics.statistics.linear import paired_shift

MODEL = "linear model, case random and reader fixed; REML, Wald"


def shifts(reads: Reads, everyone: Reads) -> Iterator[Result]:
    span = float(np.nanmax(everyone.score) - np.nanmin(everyone.score))
    for side, said in (("positive", reads.advice_positive), ("negative", ~reads.advice_positive)):
        metric, rows = f"score_shift_{side}", reads.scored & reads.recommended & said
        (before, after), reader, n = reads.score[:, rows], codes(reads.reader[rows]), int(rows.sum())
        robust = clustered_mean(f"{metric}{ROBUST}", after - before, reader, reads.unit[rows], (-span, span), test=True)
        try:
            if not n:
                raise NoEstimate("no such advice")
            shift, error = paired_shift(before, after, reader, codes(reads.case[rows]))
            yield t_result(metric, shift, error**2, np.inf, n, MODEL, (-span, span))
        except NoEstimate as reason:
            yield Result(metric, robust.estimate, n=n, note=f"{'no interval' if n else 'undefined'}: {reason}")
        yield robust


def pooled_areas(reads: Reads) -> Iterator[Result]:
    """Descriptions only: the `mrmc` analysis gives the interval of the readers' mean area."""
    reads = reads.take(reads.scored)
    if reads.positive.all() or not reads.positive.any():
        for metric in ("pooled_auc_initial", "pooled_auc_final", "auc_sign_test"):
            yield Result(metric, n=len(reads), note="undefined: the cases are of one class")
        return
    for read, score in zip(READS, reads.score, strict=True):
        area = roc.areas(score, reads.positive, np.zeros(len(reads), dtype=np.intp))[0]
        yield Result(f"pooled_auc_{read}", area, n=len(reads), method="empirical, over all readers' scores together")
    before, after = (roc.areas(score, reads.positive, reads.reader) for score in reads.score)
    better, worse = int((after > before).sum()), int((after < before).sum())
    yield Result(
        "auc_sign_test",
        better,
        p_value=float(exact.binomial_tail(better, worse)) if better + worse else None,
        n=better + worse,
        method="readers whose area rose, of those whose area changed; one-sided sign test",
        note="for these cases only",
    )
