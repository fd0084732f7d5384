"""Each decision's weight of advice, and which ones count."""

from dataclasses import dataclass

import numpy as np

from metrics.options import Options
from metrics.statistics import Floats, Mask, codes, sum_by_group
from metrics.table import DecisionTable

LOWEST, HIGHEST, SLACK = -1.0, 2.0, 1e-9


@dataclass(frozen=True)
class Weights:
    """Each row is `kept`, or in one of the masks that say why not."""

    value: Floats
    kept: Mask
    no_advice: Mask
    undefined: Mask
    extreme: Mask
    of_extreme_readers: Mask


def weights(table: DecisionTable, options: Options) -> Weights:
    """(final − initial) / (advice − initial): 0 keeps one's own estimate and 1 takes the advice."""
    initial, advice, final = (table.numbers(column) for column in ("initial", "advice", "final"))
    advised = table.recommended() & np.isfinite(initial + advice + final)
    undefined = advised & (advice == initial)
    value = (final - initial) / np.where(advised & ~undefined, advice - initial, np.nan)
    extreme = (value <= LOWEST + SLACK) | (value >= HIGHEST - SLACK)
    usable, reader = advised & ~undefined & ~extreme, codes(table.labels("reader"))
    with_them = usable & (sum_by_group(reader, extreme) > 0)[reader] & (options.extreme_woa == "reader")
    return Weights(value, usable & ~with_them, ~advised, undefined, extreme, with_them)
