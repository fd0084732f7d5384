"""Models and tests that several analyses share. Arrays in, numbers out."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from metrics.results import Result

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]


class NoEstimate(Exception):
    """The data cannot give this figure. The message is the reason, fit for a result's note."""


def codes(labels: ArrayLike) -> Codes:
    """Number the labels that occur from 0, in sorted order, so that the order of the rows changes nothing."""
    return pd.factorize(np.asarray(labels), sort=True)[0]


def totals(group: Codes, values: NDArray[Any], groups: int = 0) -> Floats:
    """The sum of the values in each group."""
    return np.asarray(np.bincount(group, values, groups), dtype=float)


def within(group: Mapping[str, str], results: Iterable[Result]) -> list[Result]:
    """The results, each placed in this group as well as its own."""
    return [replace(result, group={**group, **result.group}) for result in results]


def distinct(results: Iterable[Result]) -> list[Result]:
    """One result for each metric and group: a stratum that was asked for may also be one that is always given."""
    first: dict[object, Result] = {}
    for result in results:
        first.setdefault((result.id, frozenset(result.group.items())), result)
    return list(first.values())
