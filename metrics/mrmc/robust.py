"""The interval that a conclusion needs: Obuchowski and Rockette's, with allowance for what is rare.

Theirs is symmetric, and takes the variance that the sample shows. That is too little where a few cases decide the
difference, as with few positive cases or few errors of the AI.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics.mrmc.obuchowski import Components, Design, Figures, hillis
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


def evidence(
    design: Design, before: Figures, after: Figures, found: Components, classes: Sequence[Mask], advice: Mask | None
) -> Evidence:
    """`classes` are the rows that count, and `advice` those that taking all advice would get right, if known."""
    change, unit = after - before, design.cell_unit[design.cell]
    # An area rests on both classes of case, and is as uncertain as the scarcer of them makes it.
    sizes = [sum_by_group(unit, rows, design.units) for rows in classes]
    case_df = min(float(effective_df(size)) for size in sizes)
    fewest = min(int(np.count_nonzero(size)) for size in sizes)

    decisions = np.sum(sizes, axis=0)
    changes = sum_by_group(unit, change.scores)[decisions > 0] / decisions[decisions > 0]
    rates = float(after.values.mean()), float(before.values.mean())
    unseen = [unseen_cases(fewest, found.estimate, changes, rates)]
    by_reader, by_unit = _moves(design, change)
    moves = np.concatenate([by_reader, by_unit])
    skew = float((moves**3).sum() / (moves @ moves)) if moves.any() else 0.0
    if design.readers == 1:
        return Evidence(found.estimate, found.variance, case_df, skew, unseen)
    if advice is not None:
        advised = advice & classes[0]
        counts = classes[0].sum(), advised.sum(), after.scores.sum(), after.scores[advised].sum()
        unseen.append(unseen_readers(design.readers, *counts))
    df = hillis(found.reader_variance / design.readers, design.readers - 1, max(found.covariance, 0), case_df)
    # Readers who happen to agree cannot make the difference surer than the cases alone allow.
    over_cases = float(by_unit @ by_unit) * (1 - 1 / design.units)
    if over_cases > found.variance:
        return Evidence(found.estimate, over_cases, min(df, case_df), skew, unseen)
    return Evidence(found.estimate, found.variance, df, skew, unseen)


def _moves(design: Design, change: Figures) -> tuple[Floats, Floats]:
    """How far each reader, and each unit, moves the mean difference."""
    by_unit = -sum_by_group(design.cell_unit, change.changes)
    return (change.values - change.values.mean()) / design.readers, (by_unit - by_unit.mean()) / design.readers
