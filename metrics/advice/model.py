"""WoA ~ arm + direction + (1 | reader), with its contrasts and checks."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from metrics.advice.weights import HIGHEST, LOWEST
from metrics.caveats import Caveat
from metrics.endpoints import ROBUST
from metrics.results import Contrast, Result
from metrics.sizes import FEW_READERS
from metrics.statistics import Codes, Floats, Mask, NoEstimate, arms, codes
from metrics.statistics.intervals import t_result
from metrics.statistics.linear import LinearModel
from metrics.statistics.resampling.rows import Rows, Statistic
from metrics.statistics.resampling.sample import RESAMPLED, SCHEME_CAVEATS, Sample, Scheme
from metrics.statistics.resampling.spread import jackknife_spread

METHOD = "linear model, reader random; REML, Satterthwaite"
METRIC = "woa_difference"
DOWN_UP = Contrast("direction", "down", "up")
SPAN = (LOWEST - HIGHEST, HIGHEST - LOWEST)
READERS_ALIKE = Caveat("readers_alike", "readers vary no more than chance: their variance is zero")
FEW_ON_A_SIDE = Caveat("few_on_a_side", "no interval: a side has fewer than five readers", bars_verdict=True)


@dataclass(frozen=True)
class Decisions:
    weight: Floats
    reader: Codes
    arm: NDArray[Any]
    down: Mask
    unit: Codes | None
    """The patient or else the case, where the table has cases."""

    def take(self, rows: Codes | Mask) -> Self:
        unit = None if self.unit is None else self.unit[rows]
        return type(self)(self.weight[rows], codes(self.reader[rows]), self.arm[rows], self.down[rows], unit)

    def sides(self, contrast: Contrast) -> tuple[Mask, Mask]:
        if contrast == DOWN_UP:
            return self.down, ~self.down
        return self.arm == contrast.first, self.arm == contrast.second

    @property
    def both_directions(self) -> bool:
        return bool(self.down.any() and not self.down.all())

    def fit(self, *, direction: bool = True, restricted: bool = True) -> LinearModel:
        """A column for each arm's mean, then one for advice to go down."""
        levels = arms.ordered(self.arm)
        if len(levels) > arms.MOST_ARMS:
            raise NoEstimate(f"more than {arms.MOST_ARMS} arms")
        columns = [self.arm == arm for arm in levels] + [self.down] * (direction and self.both_directions)
        return LinearModel(self.weight, np.column_stack(columns).astype(float), self.reader, restricted=restricted)


def contrasts(decisions: Decisions) -> tuple[list[Result], LinearModel | None]:
    """Each pair of arms, and down against up where both occur: in the model, and again over readers and cases."""
    levels, n = arms.ordered(decisions.arm), len(decisions.weight)
    if len(levels) > arms.MOST_ARMS:
        return [Result(METRIC, n=n, note=f"undefined: more than {arms.MOST_ARMS} arms")], None
    terms = np.eye(len(levels) + decisions.both_directions)
    wanted = {Contrast("arm", a, b): terms[levels.index(a)] - terms[levels.index(b)] for a, b in arms.pairs(levels)}
    if decisions.both_directions:
        wanted[DOWN_UP] = terms[-1]
    try:
        model = decisions.fit()
        found = {contrast: model.contrast(weights) for contrast, weights in wanted.items()}
    except NoEstimate as reason:
        empty = Result(METRIC, n=n, note=f"undefined: {reason}")
        metrics = METRIC, METRIC + ROBUST
        return [replace(empty, metric=metric, contrast=contrast) for contrast in wanted for metric in metrics], None
    readers_alike = not model.ratio and n > len(model.sizes)
    results = []
    for contrast, (estimate, error, df) in found.items():
        method = f"{METHOD}, |t| = {abs(estimate) / error:.2f}, {df:.1f} df"
        result = t_result(METRIC, estimate, error**2, df, n, method, SPAN)
        results.append(replace(result, contrast=contrast).with_caveats(READERS_ALIKE if readers_alike else None))
        results.append(replace(robust(decisions, model, contrast, wanted[contrast]), contrast=contrast))
    return results, model


def robust(decisions: Decisions, model: LinearModel, contrast: Contrast, weights: Floats) -> Result:
    """The model's estimate, with an interval that lets the contrast differ from reader to reader and case to case.

    The estimate is the difference of two weighted means, so the jackknives of any other comparison serve here too.
    """
    estimate, n = float(weights @ model.coefficients), len(decisions.weight)
    weight, influence = model.influence(weights)
    sides = decisions.sides(contrast)
    if min(len(np.unique(decisions.reader[side])) for side in sides) < FEW_READERS:
        return Result(METRIC + ROBUST, estimate, n=n).with_caveats(FEW_ON_A_SIDE)
    # Rows of further arms have a little weight too, through the direction of the advice.
    first = sides[0] | (~sides[1] & (weight > 0))
    unit = np.arange(n) if decisions.unit is None else decisions.unit
    scheme: Scheme = "readers" if decisions.unit is None else "both"

    def sample(rows: Mask, sign: int) -> Sample:
        share = np.abs(weight[rows]) / np.abs(weight[rows]).sum()
        values = np.column_stack([sign * influence[rows], share])
        mean = Statistic(lambda sums: sums[:1] / sums[1], sizes=lambda sums: sums[1:])
        return Sample(Rows(values, decisions.reader[rows], unit[rows]), mean, scheme)

    one, other = sample(first, 1), sample(~first, -1)
    apart, method = jackknife_spread(one, other), f"jackknife t over {RESAMPLED[one.scheme]}"
    result = t_result(METRIC + ROBUST, estimate, apart.variance[0], apart.df[0], n, method, SPAN)
    return result.with_caveats(SCHEME_CAVEATS[one.scheme], SCHEME_CAVEATS[other.scheme])


def checks(decisions: Decisions, model: LinearModel) -> Iterator[Result]:
    n, levels = len(decisions.weight), arms.ordered(decisions.arm)
    if n > len(model.sizes):
        yield Result("woa_reader_sd", np.sqrt(model.group_variance), n=len(model.sizes), method=METHOD)
    yield Result("woa_residual_sd", np.sqrt(model.residual_variance), n=n, method=METHOD)
    if decisions.both_directions:
        yield direction_test(decisions)
    if len(levels) > 1:
        with warnings.catch_warnings(action="ignore"):  # arms without spread give NaN, which is an empty result
            found = stats.levene(*(model.residuals[decisions.arm == arm] for arm in levels))
        method = f"Levene's test on the residuals, about the median; {len(levels) - 1} and {n - len(levels)} df"
        if np.isfinite(found.statistic):
            yield Result("woa_levene_f", float(found.statistic), p_value=float(found.pvalue), n=n, method=method)
        else:
            yield Result("woa_levene_f", n=n, note="undefined: too few decisions")
    if decisions.both_directions and len(levels) > 1:
        unexplained = sum(decisions.down[rows].var() * rows.sum() for rows in (decisions.arm == arm for arm in levels))
        method = "variance inflation of direction, given arm"
        yield Result("woa_direction_vif", decisions.down.var() * n / unexplained, n=n, method=method)


def direction_test(decisions: Decisions) -> Result:
    """Models with different fixed terms compare only by their full likelihoods."""
    metric, n = "woa_direction_chi2", len(decisions.weight)
    try:
        without, with_it = (decisions.fit(direction=direction, restricted=False) for direction in (False, True))
    except NoEstimate as reason:
        return Result(metric, n=n, note=f"undefined: {reason}")
    gain = max(without.deviance - with_it.deviance, 0)
    return Result(metric, gain, p_value=float(stats.chi2.sf(gain, 1)), n=n, method="likelihood-ratio test, 1 df")
