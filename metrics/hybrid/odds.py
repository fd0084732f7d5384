"""The odds ratios: the paper's model and ordered tests, each beside its reader-and-case interval."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from metrics.caveats import NOT_TESTED, Caveat
from metrics.endpoints import ROBUST
from metrics.endpoints.hybrid import SAFETY, margin_of
from metrics.hybrid.reads import Reads
from metrics.hybrid.robust import over_readers_and_cases, unseen_in_accuracy
from metrics.options import Options
from metrics.results import Result
from metrics.statistics import Mask, NoEstimate, codes, exact, finite_or_none, join_notes
from metrics.statistics.logistic import fit_logistic
from metrics.statistics.resampling.limits import Z

ALPHA = 0.05
PAPERS_MARGIN = 0.3
MODEL = "logistic model, case random and reader fixed; Laplace, Wald"
EXACT = "exact ratio of discordant pairs"
NO_MODEL = Caveat("no_model", "no model", bars_verdict=True)
# A reader's own effect is estimated from their few decisions, which pushes the odds ratio away from 1.
FEW_CASES = 10


@dataclass(frozen=True)
class Endpoint:
    metric: str
    rows: Callable[[Reads], Mask]
    lacking: str
    on_agreement: bool = False

    def outcomes(self, reads: Reads) -> Mask:
        return reads.agrees if self.on_agreement else reads.right


# The only one that weighs right advice against wrong, and so turns on how many of the AI's errors the sample has.
ACCURACY = Endpoint("accuracy_or", lambda r: np.ones(len(r), dtype=bool), "no decisions")
ORDERED = (
    Endpoint("influence_or", lambda r: r.recommended, "the AI made no recommendation", on_agreement=True),
    ACCURACY,
    Endpoint("effectiveness_or", lambda r: r.advice_right, "the advice was never right"),
    Endpoint("safety_or", lambda r: ~r.advice_right, "the advice was always right"),
)
WRONG_ADVICE = Endpoint("safety_or_wrong_advice", lambda r: r.recommended & ~r.advice_right, "no advice was wrong")
BY_ADVICE = (
    Endpoint("agreement_or_positive", lambda r: r.recommended & r.advice_positive, "no such advice", True),
    Endpoint("agreement_or_negative", lambda r: r.recommended & ~r.advice_positive, "no such advice", True),
)


def null_odds_ratio(metric: str, options: Options) -> float:
    """What the odds ratio is tested against."""
    return abs(margin_of(metric, options) or (PAPERS_MARGIN if metric in SAFETY else 1.0))


def odds_ratio(reads: Reads, endpoint: Endpoint, options: Options) -> tuple[Result, Result, Result]:
    """The model's result, its one-sided lower bound, and the reader-and-case result. P-values are one-sided."""
    metric, rows, null = endpoint.metric, endpoint.rows(reads), null_odds_ratio(endpoint.metric, options)
    (before, after), reader, n = endpoint.outcomes(reads)[:, rows], codes(reads.reader[rows]), int(rows.sum())
    bound, robust = f"{metric}_lower_bound", f"{metric}{ROBUST}"
    gained, lost = int((after & ~before).sum()), int((before & ~after).sum())
    test = f"one-sided p against {null:g}"
    if not gained + lost:
        note = f"undefined: {'no outcome changed' if n else endpoint.lacking}"
        return Result(metric, n=n, note=note), Result(bound, n=n, note=note), Result(robust, n=n, note=note)
    try:
        if not reader.any():
            raise NoEstimate("there is one reader")
        fit = fit_logistic(before, after, reader, codes(reads.case[rows]))
    except NoEstimate as reason:
        ratio, low, high = (float(value) for value in exact.discordant_ratio(gained, lost))
        note = (
            f"no model, because {reason}: exact limits from {gained} changes for and {lost} against, as if independent"
        )
        why = (replace(NO_MODEL, text=note),)
        p_value, how = float(exact.binomial_tail(gained, lost, null)), f"{EXACT}; {test}"
        return (
            Result(metric, ratio if gained and lost else None, low, finite_or_none(high), p_value, n, how, caveats=why),
            Result(
                bound, float(exact.discordant_ratio(gained, lost, 1 - 2 * ALPHA)[1]), n=n, method=EXACT, caveats=why
            ),
            Result(robust, n=n, note=f"undefined: {reason}"),
        )

    beta, error = fit.log_odds_ratio, fit.standard_error
    note = join_notes(
        "cases vary no more than chance: their variance is zero" * (fit.case_variance == 0),
        f"under {FEW_CASES} cases a reader: the model overstates the effect" * bool(n < FEW_CASES * (reader.max() + 1)),
    )
    p_value = ndtr((math.log(null) - beta) / error)
    low, high = np.exp([beta - Z * error, beta + Z * error])
    model = Result(metric, math.exp(beta), low, high, p_value, n, f"{MODEL}; {test}", note)

    unseen = unseen_in_accuracy(reads, fit) if endpoint is ACCURACY else []
    over = over_readers_and_cases(robust, fit, reader, reads.unit[rows], null, unseen)
    over = replace(over, note=join_notes(over.note, note))
    return model, Result(bound, math.exp(beta + ndtri(ALPHA) * error), n=n, method=f"{MODEL}; one-sided 95%"), over


def ordered_tests(reads: Reads, options: Options) -> Iterator[Result]:
    """The four in the paper's fixed order. After the first that fails, the rest count as not tested."""
    stopped = None
    for endpoint in ORDERED:
        model, bound, robust = odds_ratio(reads, endpoint, options)
        yield from (model.with_caveats(stopped), bound, robust)
        if not stopped and not passes_ordered_test(model):
            stopped = replace(NOT_TESTED, text=f"not tested: the sequence stopped at {endpoint.metric}")


def passes_ordered_test(model: Result) -> bool:
    """The paper's own test. A conclusion also needs the interval over readers and cases."""
    return model.p_value is not None and model.p_value < ALPHA and not model.has(NOT_TESTED)
