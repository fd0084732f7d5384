"""Arms in a fixed order, so that a contrast has the same name and sign whatever the order of the rows."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from metrics.table.cells import natural_sort_key

CONTROL_NAMES = {"control", "baseline", "none"}
MOST_ARMS = 20


def ordered(labels: NDArray[Any]) -> list[str]:
    """The arms that occur: a control arm first, then the others by name."""
    return sorted(pd.unique(labels), key=_control_first)


def _control_first(arm: str) -> tuple[bool, Any]:
    is_control = arm.casefold() in CONTROL_NAMES
    return not is_control, natural_sort_key(arm)


def pairs(arms: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Every two arms, the later one first."""
    for earlier, later in combinations(arms, 2):
        yield later, earlier
