"""The checks that go with the model of weight of advice."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy import stats

from metrics.advice.model import METHOD, Decisions
from metrics.results import Result
from metrics.statistics import Mask, NoEstimate, arms
from metrics.statistics.linear import LinearModel


def check_model(decisions: Decisions, model: LinearModel) -> Iterator[Result]:
    n = len(decisions.weight)
    readers = len(model.sizes)
    # With one decision a reader, the two variances cannot be told apart.
    if n > readers:
        yield Result("woa_reader_sd", np.sqrt(model.group_variance), n=readers, method=METHOD)
    yield Result("woa_residual_sd", np.sqrt(model.residual_variance), n=n, method=METHOD)

    if decisions.both_directions:
        yield _test_of_direction(decisions)
    rows_by_arm = [decisions.arm == arm for arm in arms.ordered(decisions.arm)]
    if len(rows_by_arm) > 1:
        yield _levene_test(model, rows_by_arm)
        if decisions.both_directions:
            yield _variance_inflation(decisions.down, rows_by_arm)


def _test_of_direction(decisions: Decisions) -> Result:
    """A likelihood-ratio test. Models with different fixed terms compare only by their full likelihoods, not REML."""
    metric = "woa_direction_chi2"
    n = len(decisions.weight)
    try:
        without_direction = decisions.fit(direction=False, restricted=False)
        with_direction = decisions.fit(direction=True, restricted=False)
    except NoEstimate as reason:
        return Result.undefined(metric, reason, n=n)
    chi_squared = max(without_direction.deviance - with_direction.deviance, 0)
    p_value = float(stats.chi2.sf(chi_squared, 1))
    return Result(metric, chi_squared, p_value=p_value, n=n, method="likelihood-ratio test, 1 df")


def _levene_test(model: LinearModel, rows_by_arm: list[Mask]) -> Result:
    """Whether the residuals vary more in some arms than in others."""
    metric = "woa_levene_f"
    n = len(model.residuals)
    residuals_by_arm = [model.residuals[rows] for rows in rows_by_arm]
    # Arms whose residuals do not vary give NaN, with a warning.
    with warnings.catch_warnings(action="ignore"):
        test = stats.levene(*residuals_by_arm)
    if not np.isfinite(test.statistic):
        return Result.undefined(metric, "too few decisions", n=n)
    method = f"Levene's test on the residuals, about the median; {len(rows_by_arm) - 1} and {n - len(rows_by_arm)} df"
    return Result(metric, float(test.statistic), p_value=float(test.pvalue), n=n, method=method)


def _variance_inflation(down: Mask, rows_by_arm: list[Mask]) -> Result:
    """The direction's total sum of squares, over what is left of it within arms."""
    n = len(down)
    within_arms = sum(down[rows].var() * rows.sum() for rows in rows_by_arm)
    method = "variance inflation of direction, given arm"
    return Result("woa_direction_vif", down.var() * n / within_arms, n=n, method=method)
