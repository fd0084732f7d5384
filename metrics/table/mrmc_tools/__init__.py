"""The input files of other programs for multi-reader, multi-case studies. Each is read into a grid of ratings."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

import pandas as pd

from metrics.table import limits

NEGATIVE = "0"
POSITIVE = "1"


class Rating(NamedTuple):
    """A row of the decision table. What these programs call a modality is a condition."""

    reader: str
    case: str
    condition: str
    truth: str
    final_score: str


def ratings_grid(ratings: Mapping[Hashable, Rating]) -> pd.DataFrame:
    """Each rating's key says where it stands in the file, for messages."""
    limits.check_size(len(ratings), len(Rating._fields))
    grid = pd.DataFrame(list(ratings.values()), index=list(ratings), columns=list(Rating._fields), dtype=object)
    grid.attrs["positive_class"] = POSITIVE
    return grid
