"""The odds ratios: the paper's model and ordered tests, each beside its reader-and-case interval."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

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
from metrics.statistics.logistic import LogisticFit, fit_logistic
from metrics.statistics.resampling.limits import Z

ALPHA = 0.05
PAPERS_MARGIN = 0.3
MODEL = "logistic model, case random and reader fixed; Laplace, Wald"
EXACT = "exact ratio of discordant pairs"
NO_MODEL = Caveat("no_model", "no model", bars_verdict=True)
# A reader's own effect is estimated from their few decisions, which pushes the odds ratio away from 1.
FEW_CASES = 10


@dataclass(frozen=True)
class OddsRatio:
    """The odds of an outcome with the AI over its odds without, on some of the rows."""

    metric: str
    rows: Callable[[Reads], Mask]
    why_no_rows: str
    on_agreement: bool = False
    """Whether the outcome is agreeing with the advice. Otherwise it is being right."""

    def outcomes(self, reads: Reads) -> Mask:
        """The unaided decision's outcome above the aided one's."""
        return reads.agrees if self.on_agreement else reads.right


class Estimates(NamedTuple):
    """The three results of one odds ratio. Their p-values are one-sided."""

    model: Result
    lower_bound: Result
    """The model's one-sided 95% bound."""
    robust: Result
    """The model's estimate, with an interval over readers and cases."""


INFLUENCE = OddsRatio(
    "influence_or",
    rows=lambda reads: reads.recommended,
    why_no_rows="the AI made no recommendation",
    on_agreement=True,
)
ACCURACY = OddsRatio(
    "accuracy_or",
    rows=lambda reads: np.ones(len(reads), dtype=bool),
    why_no_rows="no decisions",
)
EFFECTIVENESS = OddsRatio(
    "effectiveness_or",
    rows=lambda reads: reads.advice_right,
    why_no_rows="the advice was never right",
)
WITHOUT_RIGHT_ADVICE = OddsRatio(
    "safety_or",
    rows=lambda reads: ~reads.advice_right,
    why_no_rows="the advice was always right",
)
WRONG_ADVICE = OddsRatio(
    "safety_or_wrong_advice",
    rows=lambda reads: reads.recommended & ~reads.advice_right,
    why_no_rows="no advice was wrong",
)
POSITIVE_ADVICE = OddsRatio(
    "agreement_or_positive",
    rows=lambda reads: reads.recommended & reads.advice_positive,
    why_no_rows="no such advice",
    on_agreement=True,
)
NEGATIVE_ADVICE = OddsRatio(
    "agreement_or_negative",
    rows=lambda reads: reads.recommended & ~reads.advice_positive,
    why_no_rows="no such advice",
    on_agreement=True,
)
ORDERED = (INFLUENCE, ACCURACY, EFFECTIVENESS, WITHOUT_RIGHT_ADVICE)
BY_ADVICE = (POSITIVE_ADVICE, NEGATIVE_ADVICE)


def ordered_tests(reads: Reads, options: Options) -> Iterator[Result]:
    """The four odds ratios in the paper's fixed order. After the first that fails, the rest count as not tested."""
    not_tested = None
    for ratio in ORDERED:
        estimates = odds_ratio(reads, ratio, options)
        yield estimates.model.with_caveats(not_tested)
        yield estimates.lower_bound
        yield estimates.robust
        if not_tested is None and not passes_ordered_test(estimates.model):
            not_tested = replace(NOT_TESTED, text=f"not tested: the sequence stopped at {ratio.metric}")


def passes_ordered_test(model: Result) -> bool:
    """The paper's own test. A conclusion also needs the interval over readers and cases."""
    return model.p_value is not None and model.p_value < ALPHA and not model.has(NOT_TESTED)


def null_odds_ratio(metric: str, options: Options) -> float:
    """What the odds ratio is tested against: its margin, or else 1. Safety always has a margin."""
    margin = margin_of(metric, options)
    if margin:
        return abs(margin)
    if metric in SAFETY:
        return PAPERS_MARGIN
    return 1.0


def odds_ratio(reads: Reads, ratio: OddsRatio, options: Options) -> Estimates:
    """From the paper's model or, where that cannot be fitted, from the decisions whose outcome changed."""
    metric = ratio.metric
    null = null_odds_ratio(metric, options)
    rows = ratio.rows(reads)
    n = int(rows.sum())
    before, after = ratio.outcomes(reads)[:, rows]
    gained = int((after & ~before).sum())
    lost = int((before & ~after).sum())
    if not n:
        return _no_estimates(metric, n, ratio.why_no_rows)
    if not gained and not lost:
        return _no_estimates(metric, n, "no outcome changed")

    reader = codes(reads.reader[rows])
    readers = int(reader.max()) + 1
    if readers == 1:
        return _exact_estimates(metric, gained, lost, n, null, "there is one reader")
    try:
        fit = fit_logistic(before, after, reader, codes(reads.case[rows]))
    except NoEstimate as reason:
        return _exact_estimates(metric, gained, lost, n, null, str(reason))

    note = _note_on_fit(fit, n, readers)
    # Only accuracy weighs right advice against wrong, and so turns on how many of the AI's errors the sample has.
    unseen = unseen_in_accuracy(reads, fit) if ratio is ACCURACY else []
    robust = over_readers_and_cases(metric + ROBUST, fit, reader, reads.unit[rows], null, unseen)
    return Estimates(
        model=_wald_result(metric, fit, n, null, note),
        lower_bound=_wald_lower_bound(metric, fit, n),
        robust=replace(robust, note=join_notes(robust.note, note)),
    )


def _no_estimates(metric: str, n: int, reason: str) -> Estimates:
    return Estimates(
        model=Result.undefined(metric, reason, n=n),
        lower_bound=Result.undefined(f"{metric}_lower_bound", reason, n=n),
        robust=Result.undefined(metric + ROBUST, reason, n=n),
    )


def _exact_estimates(metric: str, gained: int, lost: int, n: int, null: float, reason: str) -> Estimates:
    """The ratio of the changes for to the changes against, with exact limits. `reason` is why there is no model."""
    text = f"no model, because {reason}: exact limits from {gained} changes for and {lost} against, as if independent"
    caveats = (replace(NO_MODEL, text=text),)
    estimate, low, high = exact.discordant_ratio(gained, lost)
    _, lower_bound, _ = exact.discordant_ratio(gained, lost, 1 - 2 * ALPHA)
    model = Result(
        metric,
        estimate=float(estimate) if gained and lost else None,
        low=float(low),
        high=finite_or_none(float(high)),
        p_value=float(exact.binomial_tail(gained, lost, null)),
        n=n,
        method=f"{EXACT}; one-sided p against {null:g}",
        caveats=caveats,
    )
    return Estimates(
        model=model,
        lower_bound=Result(f"{metric}_lower_bound", float(lower_bound), n=n, method=EXACT, caveats=caveats),
        robust=Result.undefined(metric + ROBUST, reason, n=n),
    )


def _note_on_fit(fit: LogisticFit, n: int, readers: int) -> str:
    notes = []
    if fit.case_variance == 0:
        notes.append("cases vary no more than chance: their variance is zero")
    if n < FEW_CASES * readers:
        notes.append(f"under {FEW_CASES} cases a reader: the model overstates the effect")
    return join_notes(*notes)


def _wald_result(metric: str, fit: LogisticFit, n: int, null: float, note: str) -> Result:
    beta = fit.log_odds_ratio
    error = fit.standard_error
    low, high = np.exp([beta - Z * error, beta + Z * error])
    p_value = ndtr((math.log(null) - beta) / error)
    return Result(metric, math.exp(beta), low, high, p_value, n, f"{MODEL}; one-sided p against {null:g}", note)


def _wald_lower_bound(metric: str, fit: LogisticFit, n: int) -> Result:
    bound = math.exp(fit.log_odds_ratio + ndtri(ALPHA) * fit.standard_error)
    return Result(f"{metric}_lower_bound", bound, n=n, method=f"{MODEL}; one-sided 95%")
