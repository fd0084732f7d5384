"""Each decision's weight of advice, and which ones count."""

from dataclasses import dataclass

import numpy as np

from metrics.options import Options
from metrics.statistics import Floats, Mask, codes
from metrics.table import DecisionTable

# A weight at or beyond these is extreme, and is left out.
LOWEST = -1.0
HIGHEST = 2.0
# A weight that is −1 or 2 on paper may miss it in binary.
SLACK = 1e-9


@dataclass(frozen=True)
class Weights:
    """Each row is `kept`, or in one of the masks that say why not."""

    value: Floats
    kept: Mask
    no_advice: Mask
    undefined: Mask
    """The advice equals the initial estimate."""
    extreme: Mask
    of_extreme_readers: Mask
    """The other rows of a reader with an extreme weight, where the options leave out such readers."""


def weights_of_advice(table: DecisionTable, options: Options) -> Weights:
    """WoA = (final − initial) / (advice − initial): 0 keeps one's own estimate and 1 takes the advice."""
    initial = table.numbers("initial")
    advice = table.numbers("advice")
    final = table.numbers("final")
    has_advice = table.recommended() & np.isfinite(initial + advice + final)
    undefined = has_advice & (advice == initial)
    defined = has_advice & ~undefined
    value = (final - initial) / np.where(defined, advice - initial, np.nan)
    extreme = (value <= LOWEST + SLACK) | (value >= HIGHEST - SLACK)
    usable = defined & ~extreme

    of_extreme_readers = np.zeros(len(table), dtype=bool)
    if options.extreme_woa == "reader":
        reader = codes(table.labels("reader"))
        of_extreme_readers = usable & np.isin(reader, reader[extreme])
    return Weights(
        value=value,
        kept=usable & ~of_extreme_readers,
        no_advice=~has_advice,
        undefined=undefined,
        extreme=extreme,
        of_extreme_readers=of_extreme_readers,
    )
