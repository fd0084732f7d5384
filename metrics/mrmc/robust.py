"""The interval that a conclusion needs: Obuchowski and Rockette's, with allowance for what is rare.

Theirs is symmetric, and takes the variance that the sample shows. That is too little where a few cases decide the
difference, as with few positive cases or few errors of the AI.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics.mrmc.obuchowski import Components, Design, Figures, hillis_df
from metrics.statistics import Floats, Mask, sum_by_group
from metrics.statistics.resampling.limits import Limits, skew_corrected_limits, wider_limits
from metrics.statistics.resampling.spread import effective_df
from metrics.statistics.resampling.unseen import Unseen, unseen_cases, unseen_limits, unseen_readers


@dataclass(frozen=True)
class Evidence:
    """What the sample says of a difference, and what it may have missed."""

    estimate: float
    variance: float
    df: float
    skew: float
    unseen: list[Unseen]

    def limits(self, null: float = 0) -> Limits:
        """With the two-sided p-value against `null`."""
        seen = skew_corrected_limits(self.estimate, self.variance, self.df, self.skew, null)
        return wider_limits(seen, unseen_limits(self.estimate, self.unseen, null))


def weigh_evidence(
    design: Design,
    before: Figures,
    after: Figures,
    difference: Components,
    classes: Sequence[Mask],
    advice: Mask | None,
) -> Evidence:
    """`classes` are the rows that count, and `advice` those that taking all advice would get right, if known."""
    change = after - before
    unit = design.cell_unit[design.cell]
    # An area rests on both classes of case, and is as uncertain as the scarcer of them makes it.
    unit_sizes_by_class = [sum_by_group(unit, rows, design.units) for rows in classes]
    case_df = min(float(effective_df(sizes)) for sizes in unit_sizes_by_class)
    fewest_units = min(int(np.count_nonzero(sizes)) for sizes in unit_sizes_by_class)

    unit_sizes = np.sum(unit_sizes_by_class, axis=0)
    counted = unit_sizes > 0
    change_by_unit = sum_by_group(unit, change.scores)[counted] / unit_sizes[counted]
    means = (float(after.values.mean()), float(before.values.mean()))
    unseen = [unseen_cases(fewest_units, difference.estimate, change_by_unit, means)]

    reader_influence, unit_influence = _influence_on_difference(design, change)
    skew = _skew(np.concatenate([reader_influence, unit_influence]))
    if design.readers == 1:
        return Evidence(difference.estimate, difference.variance, case_df, skew, unseen)
    if advice is not None:
        unseen.append(_unseen_followers(design, after, classes[0], advice))

    from_readers = difference.reader_variance / design.readers
    from_cases = max(difference.covariance, 0)
    df = hillis_df(from_readers, design.readers - 1, from_cases, case_df)
    # Readers who happen to agree cannot make the difference surer than the cases alone allow.
    over_cases_alone = float(unit_influence @ unit_influence) * (1 - 1 / design.units)
    if over_cases_alone > difference.variance:
        return Evidence(difference.estimate, over_cases_alone, min(df, case_df), skew, unseen)
    return Evidence(difference.estimate, difference.variance, df, skew, unseen)


def _influence_on_difference(design: Design, change: Figures) -> tuple[Floats, Floats]:
    """How far each reader, and each unit, moves the mean difference."""
    of_readers = (change.values - change.values.mean()) / design.readers
    by_unit = -sum_by_group(design.cell_unit, change.changes)
    of_units = (by_unit - by_unit.mean()) / design.readers
    return of_readers, of_units


def _skew(influence: Floats) -> float:
    """The estimate's third moment over its second."""
    if not influence.any():
        return 0.0
    return float((influence**3).sum() / (influence @ influence))


def _unseen_followers(design: Design, after: Figures, counted: Mask, advice: Mask) -> Unseen:
    """What readers who take all advice would change, if the sample has missed them."""
    advice_right = advice & counted
    final_right = after.scores.sum()
    both_right = after.scores[advice_right].sum()
    return unseen_readers(design.readers, counted.sum(), advice_right.sum(), final_right, both_right)
