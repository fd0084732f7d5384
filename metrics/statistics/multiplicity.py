"""Adjusting p-values for the number of tests."""

from collections.abc import Sequence

import numpy as np


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given.

    Of m p-values, the smallest is multiplied by m, the next by m − 1, and so on. None may fall below the one before.
    """
    order = np.argsort(p_values)
    ascending = np.asarray(p_values)[order]
    multipliers = np.arange(len(order), 0, -1)
    adjusted = np.maximum.accumulate(ascending * multipliers).clip(max=1)
    return [float(p_value) for p_value in adjusted[np.argsort(order)]]
