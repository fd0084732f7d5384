"""The model WoA ~ arm + direction + (1 | reader), and its contrasts."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from metrics.advice.weights import HIGHEST, LOWEST
from metrics.caveats import Caveat
from metrics.endpoints import ROBUST
from metrics.results import Contrast, Result
from metrics.sizes import FEW_READERS
from metrics.statistics import Codes, Floats, Mask, NoEstimate, arms, codes
from metrics.statistics.intervals import t_result
from metrics.statistics.linear import LinearModel
from metrics.statistics.resampling.rows import Rows, Statistic
from metrics.statistics.resampling.sample import RESAMPLED, SCHEME_CAVEATS, Sample
from metrics.statistics.resampling.spread import jackknife_spread

METHOD = "linear model, reader random; REML, Satterthwaite"
METRIC = "woa_difference"
DOWN_UP = Contrast("direction", "down", "up")
SPAN = (LOWEST - HIGHEST, HIGHEST - LOWEST)
READERS_ALIKE = Caveat("readers_alike", "readers vary no more than chance: their variance is zero")
FEW_ON_A_SIDE = Caveat("few_on_a_side", "no interval: a side has fewer than five readers", bars_verdict=True)


@dataclass(frozen=True)
class Decisions:
    """What the model needs of each decision."""

    weight: Floats
    reader: Codes
    arm: NDArray[Any]
    down: Mask
    """Whether the advice was below the initial estimate."""
    unit: Codes | None
    """The patient or else the case, where the table has cases."""

    def take(self, rows: Codes | Mask) -> Self:
        unit = None if self.unit is None else self.unit[rows]
        return type(self)(
            weight=self.weight[rows],
            reader=codes(self.reader[rows]),
            arm=self.arm[rows],
            down=self.down[rows],
            unit=unit,
        )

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
        columns = [self.arm == arm for arm in levels]
        if direction and self.both_directions:
            columns.append(self.down)
        design = np.column_stack(columns).astype(float)
        return LinearModel(self.weight, design, self.reader, restricted=restricted)


def fit_contrasts(decisions: Decisions) -> tuple[list[Result], LinearModel | None]:
    """Each contrast in the model and again over readers and cases, and the model if it could be fitted."""
    n = len(decisions.weight)
    if len(arms.ordered(decisions.arm)) > arms.MOST_ARMS:
        return [Result.undefined(METRIC, f"more than {arms.MOST_ARMS} arms", n=n)], None

    vectors = _contrast_vectors(decisions)
    results = []
    try:
        model = decisions.fit()
        fitted = {contrast: model.contrast(vector) for contrast, vector in vectors.items()}
    except NoEstimate as reason:
        for contrast in vectors:
            for metric in (METRIC, METRIC + ROBUST):
                results.append(Result.undefined(metric, reason, n=n, contrast=contrast))
        return results, None

    readers_alike = not model.ratio and n > len(model.sizes)
    for contrast, (estimate, error, df) in fitted.items():
        method = f"{METHOD}, |t| = {abs(estimate) / error:.2f}, {df:.1f} df"
        in_model = t_result(METRIC, estimate, error**2, df, n, method, SPAN)
        if readers_alike:
            in_model = in_model.with_caveats(READERS_ALIKE)
        robust = _over_readers_and_cases(decisions, model, contrast, vectors[contrast])
        results.append(replace(in_model, contrast=contrast))
        results.append(replace(robust, contrast=contrast))
    return results, model


def _contrast_vectors(decisions: Decisions) -> dict[Contrast, Floats]:
    """The multipliers of the model's coefficients for each pair of arms, and for down against up where both occur."""
    levels = arms.ordered(decisions.arm)
    coefficients = len(levels)
    if decisions.both_directions:
        coefficients += 1
    unit_vectors = np.eye(coefficients)

    vectors = {}
    for first, second in arms.pairs(levels):
        vectors[Contrast("arm", first, second)] = unit_vectors[levels.index(first)] - unit_vectors[levels.index(second)]
    if decisions.both_directions:
        vectors[DOWN_UP] = unit_vectors[-1]
    return vectors


def _over_readers_and_cases(decisions: Decisions, model: LinearModel, contrast: Contrast, vector: Floats) -> Result:
    """The model's estimate, with an interval that lets the contrast differ from reader to reader and case to case.

    The estimate is the difference of two weighted means, so the jackknives of any other comparison serve here too.
    """
    metric = METRIC + ROBUST
    estimate = float(vector @ model.coefficients)
    n = len(decisions.weight)
    first_side, second_side = decisions.sides(contrast)
    readers_by_side = [len(np.unique(decisions.reader[side])) for side in (first_side, second_side)]
    if min(readers_by_side) < FEW_READERS:
        return Result(metric, estimate, n=n).with_caveats(FEW_ON_A_SIDE)

    row_weights, influence = model.influence(vector)
    # Rows of further arms have a little weight too, through the direction of the advice.
    in_first_mean = first_side | (~second_side & (row_weights > 0))
    first = _weighted_mean_sample(decisions, in_first_mean, influence, row_weights)
    second = _weighted_mean_sample(decisions, ~in_first_mean, -influence, row_weights)
    jackknife = jackknife_spread(first, second)
    method = f"jackknife t over {RESAMPLED[first.scheme]}"
    result = t_result(metric, estimate, jackknife.variance[0], jackknife.df[0], n, method, SPAN)
    return result.with_caveats(SCHEME_CAVEATS[first.scheme], SCHEME_CAVEATS[second.scheme])


def _weighted_mean_sample(decisions: Decisions, rows: Mask, influence: Floats, row_weights: Floats) -> Sample:
    """One side of a contrast, as the sum of its rows' influence over the sum of their shares of the weight."""
    magnitudes = np.abs(row_weights[rows])
    values = np.column_stack([influence[rows], magnitudes / magnitudes.sum()])
    weighted_mean = Statistic(lambda sums: sums[:1] / sums[1], sizes=lambda sums: sums[1:])
    reader = decisions.reader[rows]
    if decisions.unit is None:
        return Sample(Rows(values, reader, np.flatnonzero(rows)), weighted_mean, "readers")
    return Sample(Rows(values, reader, decisions.unit[rows]), weighted_mean, "both")
