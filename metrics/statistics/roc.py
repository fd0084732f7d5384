"""Empirical ROC curves and their areas. A tie counts one half."""

import numpy as np

from metrics.statistics import Codes, Floats, Mask, codes, sum_by_group


def concordant_pairs(score: Floats, positive: Mask, group: Codes) -> Floats:
    """For each row, how many rows of the other class in its group it is rightly ranked against."""
    rank = codes(score)
    levels, level = np.unique(group * (rank.max() + 1) + rank, return_inverse=True)
    owner = levels // (rank.max() + 1)
    first = np.searchsorted(owner, owner)

    def below(rows: Mask) -> Floats:
        tied = sum_by_group(level, rows)
        before = np.cumsum(tied) - tied
        return np.asarray((before - before[first] + tied / 2)[level])

    return np.where(positive, below(~positive), sum_by_group(group, positive)[group] - below(positive))


def areas(score: Floats, positive: Mask, group: Codes) -> Floats:
    """Each group's area under the curve; NaN where it has one class only."""
    pairs = sum_by_group(group, positive) * sum_by_group(group, ~positive)
    return sum_by_group(group, concordant_pairs(score, positive, group) * positive) / np.where(pairs > 0, pairs, np.nan)


def curve(score: Floats, positive: Mask) -> Floats:
    """The false and the true positive rate at each threshold, from (0, 0) to (1, 1), as two rows."""
    level = np.unique(-score, return_inverse=True)[1]
    called = np.array([np.append(0, np.cumsum(sum_by_group(level, rows))) for rows in (~positive, positive)])
    return np.asarray(called / called[:, -1:])
