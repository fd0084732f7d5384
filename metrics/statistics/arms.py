"""Arms in a fixed order, so that a contrast has the same name and sign whatever the order of the rows."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from metrics.table.cells import natural_sort_key

REFERENCES = {"control", "baseline", "none"}
MOST_ARMS = 20


def ordered(labels: NDArray[Any]) -> list[str]:
    """A control arm first, then the others by name."""
    return sorted(pd.unique(labels), key=lambda arm: (arm.casefold() not in REFERENCES, natural_sort_key(arm)))


def pairs(arms: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each later arm with each earlier one."""
    return ((later, earlier) for earlier, later in combinations(arms, 2))
