"""A table on its way to being checked, which still knows where each cell came from."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from metrics.table.errors import TableError, short_list


@dataclass
class Draft:
    frame: pd.DataFrame
    """Indexed by the row in the user's file."""
    origins: dict[str, str] = field(default_factory=dict)
    """What the user calls a column. `{case}` stands for the row's case."""
    codes: dict[str, str] = field(default_factory=dict)
    """The question's code, for each heading that also holds its text."""
    repeated: list[str] = field(default_factory=list)
    """Names that several columns had. Those columns are left out."""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def place(self, position: int, column: str) -> str:
        origin = self.origins.get(column, column)
        if "{case}" in origin:
            origin = origin.replace("{case}", str(self.frame["case"].iloc[position]))
        return f"Row {self.frame.index[position]}, column “{origin}”"

    def describe(self, rows: Any, column: str, cause: str) -> str:
        """A sentence on the first of these rows, in which `{}` is its cell."""
        first, *others = np.flatnonzero(rows).tolist()
        sentence = (
            f"{self.place(first, column)}: {cause.replace('{}', short_list([self.frame[column].iloc[first]]), 1)}"
        )
        if numbers := list(dict.fromkeys(self.frame.index[others])):
            sentence += f" The same goes for row{'s' * (len(numbers) > 1)} {short_list(numbers)}."
        return sentence

    def refuse(self, rows: Any, column: str, cause: str, option: str = "", example: str = "") -> None:
        if np.any(rows):
            raise TableError(self.describe(rows, column, cause), option, example)

    def leave_out(self, rows: Any, reason: str) -> None:
        rows = np.asarray(rows, dtype=bool)
        if rows.any():
            self.notes.append(f"Rows left out because {reason}: {rows.sum():,}.")
            self.frame = self.frame[~rows]
