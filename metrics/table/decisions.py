"""The checked decision table, and which of its answers are right, the same, and changed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.options import Options, Scoring
from metrics.scoring import Value, are_same, is_high, is_right
from metrics.statistics import Codes, codes
from metrics.table.cells import as_numbers, canonical_number, natural_sort_key, tidy_text
from metrics.table.roles import ANSWERS, HIGH, LOW, UNCERTAIN

Mask = NDArray[np.bool_]
SIDES = {HIGH, LOW}


class DecisionPair(NamedTuple):
    """A transition between two reads."""

    name: str
    before: str
    after: str


OVERALL = DecisionPair("overall", "initial", "final")
THREE_STEPS = (
    DecisionPair("advice", "initial", "intermediate"),
    DecisionPair("explanation", "intermediate", "final"),
    OVERALL,
)


@dataclass(frozen=True, eq=False)
class DecisionTable:
    """One row for each reader, task and case.

    In `frame`, confidences, scores, seconds and `position` are floats with NaN where missing. Every other column is
    text with "" where missing, numeric answers included: see `numbers`.
    """

    frame: pd.DataFrame
    options: Options
    scoring: Scoring
    scored: bool = False
    """The answers are "1" for right and "0" for wrong, and `truth` is "1" throughout."""
    confidence_levels: float | None = None
    """The top of the confidence scale: as declared, or else the highest value seen."""
    task_confidence_levels: Mapping[str, float] = field(default_factory=dict)
    """The same for each task, since tasks may use different scales."""
    notes: tuple[str, ...] = ()
    """What reading the table left out or changed."""
    warnings: tuple[str, ...] = ()
    """What looks like a mistake."""
    whole_task: "DecisionTable | None" = None
    """Where this is part of a task. What a column holds is told from all of the task's rows."""

    def __len__(self) -> int:
        return len(self.frame)

    def has(self, *columns: str) -> bool:
        """Whether each of these columns exists and holds something."""
        return all(self.given(column).any() for column in columns)

    def given(self, column: str) -> Mask:
        """The rows that have a value in this column."""
        if column not in self.frame:
            return np.zeros(len(self), dtype=bool)
        cells = self.frame[column]
        return np.asarray(cells.notna() if cells.dtype.kind == "f" else np.asarray(cells) != "")

    def labels(self, column: str) -> NDArray[Any]:
        """A column as text, all empty if it is absent."""
        if column not in self.frame:
            return np.full(len(self), "", dtype=object)
        cells = self.frame[column]
        if cells.dtype.kind == "f":
            places, values = pd.factorize(cells)
            return np.array([*(canonical_number(str(value)) for value in values), ""], dtype=object)[places]
        return np.asarray(cells, dtype=object)

    def numbers(self, column: str) -> NDArray[np.float64]:
        """A column as numbers, NaN where it is empty, `uncertain` or absent."""
        if column not in self.frame:
            return np.full(len(self), np.nan)
        return as_numbers(self.frame[column])

    def known_truth(self) -> Mask:
        """The rows against whose truth an answer can be scored."""
        return np.asarray(self.given("truth") & (self.labels("truth") != UNCERTAIN))

    def units(self) -> Codes:
        """What is sampled as a case: each row's patient, or else its case, or else the row itself."""
        case = codes(self.labels("case")) if self.has("case") else np.arange(len(self))
        return codes(np.where(self.given("patient"), len(self) + codes(self.labels("patient")), case))

    def where(self, rows: Any) -> Self:
        """The table of some rows, given as a mask."""
        return replace(self, frame=self.frame[np.asarray(rows, dtype=bool)], whole_task=self)

    def groups(self, by: Sequence[str]) -> Iterator[tuple[dict[str, str], Self]]:
        """Each combination of levels that occurs, in natural order. An empty cell is the level `(empty)`."""
        if not by:
            yield {}, self
            return
        keys = pd.DataFrame({i: self.labels(column) for i, column in enumerate(by)}).replace("", "(empty)")
        found = keys.groupby(list(keys.columns), sort=False).indices
        rows = {key if isinstance(key, tuple) else (key,): where for key, where in found.items()}
        for levels in sorted(rows, key=lambda key: [natural_sort_key(level) for level in key]):
            yield dict(zip(by, levels, strict=True)), replace(self, frame=self.frame.iloc[rows[levels]])

    def tasks(self) -> Iterator[tuple[dict[str, str], Self]]:
        """Each task with its own scoring. The group is `{"task": name}`, or empty where there is only one."""
        parts = list(self.groups(["task"])) if self.has("task") else [({}, self)]
        for group, part in parts:
            scoring = self.options.scoring(group.get("task"))
            top = self.task_confidence_levels.get(group.get("task", ""), self.confidence_levels)
            yield group if len(parts) > 1 else {}, replace(part, scoring=scoring, confidence_levels=top)

    def steps(self) -> Iterator[tuple[dict[str, str], DecisionPair]]:
        """The transitions to analyse apart. The group is `{"step": name}`, or empty where there is only one."""
        if self.has("intermediate"):
            yield from (({"step": step.name}, step) for step in THREE_STEPS)
        else:
            yield {}, OVERALL

    @cached_property
    def numeric(self) -> bool:
        """Whether the answers are quantities: numbers with a tolerance or cut, or with more than ten values."""
        if self.scoring.tolerance is not None or self.scoring.cut is not None:
            return True
        columns = ("initial", "advice", "final")
        values = {value for column in columns for value in pd.unique(self.labels(column))} - {"", UNCERTAIN}
        return len(values) > 10 and not np.isnan(as_numbers(pd.Series(list(values)))).any()

    @property
    def scorable(self) -> bool:
        """Whether an answer can be called right: there is a truth, and quantities have a tolerance or cut."""
        ruled = self.scoring.tolerance is not None or self.scoring.cut is not None
        return self.has("truth") and (ruled or not self.numeric)

    @cached_property
    def positive(self) -> str | None:
        """The positive class among `classes`, if there is one."""
        if self.scored or self.scoring.tolerance is not None:
            return None
        if self.scoring.cut is not None:
            return LOW if (self.scoring.positive or "").casefold() == LOW else HIGH
        return self.spelt(self.scoring.positive)

    def spelt(self, label: str | None) -> str | None:
        """A label from the options as this table spells it."""
        if label is None:
            return None
        known = [value for column in ("truth", "final", "initial") for value in pd.unique(self.labels(column))]
        wanted = canonical_number(tidy_text(label))
        alike = (str(value) for value in known if value.casefold() == wanted.casefold())
        return wanted if wanted in known else next(alike, wanted)

    @property
    def simulated(self) -> bool:
        return bool((self.labels("simulated") == "true").any())

    @cached_property
    def class_columns(self) -> set[str]:
        """The columns that already hold a class, though ratings are cut: the truth, and any in the truth's labels."""
        if self.whole_task is not None:
            return self.whole_task.class_columns
        cut, positive = self.scoring.cut, self.scoring.positive
        if cut is None:
            return set()
        labels = {column: set(pd.unique(self.labels(column))) - {"", UNCERTAIN} for column in ANSWERS}
        found = {column for column in ANSWERS if labels[column] and set(map(str.casefold, labels[column])) <= SIDES}
        if positive is None or (positive.casefold() in SIDES and np.isfinite(self.numbers("truth")).any()):
            return found
        for column in ANSWERS:
            numbers = self.numbers(column)
            divided = len(labels["truth"]) > 2 and (numbers < cut).any() and is_high(numbers, cut).any()
            if labels[column] and labels[column] <= labels["truth"] and (column == "truth" or not divided):
                found.add(column)
        return found

    def classes(self, column: str) -> NDArray[Any]:
        """Answers as they are compared: labels as they stand, and `high` or `low` where there is a cut."""
        labels = self.labels(column)
        if self.scoring.cut is None:
            return labels
        if column in self.class_columns:
            places, names = pd.factorize(labels)
            return np.array([self._side_of(name) for name in names], dtype=object)[places]
        numbers = self.numbers(column)
        sides = np.array([LOW, HIGH], dtype=object)[is_high(numbers, self.scoring.cut).astype(int)]
        return np.where(np.isnan(numbers), labels, sides)

    def _side_of(self, label: str) -> str:
        """The side of the cut that a class stands for."""
        if label in ("", UNCERTAIN):
            return label
        if label.casefold() in SIDES and (self.scoring.positive or HIGH).casefold() in SIDES:
            return label.casefold()
        positive, other = (LOW, HIGH) if self.positive == LOW else (HIGH, LOW)
        return positive if label == self.spelt(self.scoring.positive) else other

    def _values(self, column: str) -> Value:
        return Value(self.classes(column), np.nan if self.scoring.tolerance is None else self.numbers(column))

    def same(self, first: str, second: str) -> Mask:
        """Where two columns hold the same answer, after the cut or within the tolerance. Empty equals nothing."""
        return np.asarray(are_same(self._values(first), self._values(second), self.scoring.tolerance))

    def right(self, column: str) -> Mask:
        """Where this column's answer is right. `uncertain` and empty are not."""
        return np.asarray(is_right(self._values(column), self._values("truth"), self.scoring.tolerance))

    def changed(self, before: str, after: str) -> Mask:
        """Where the answer changed. A move between right and wrong is a change, however far within the tolerance."""
        return np.asarray(~self.same(before, after) | (self.right(before) != self.right(after)))

    def recommended(self, column: str = "advice") -> Mask:
        """Where advice was shown and was no abstention."""
        shown = self.given(column) & (self.labels("support") != "none")
        return np.asarray(shown & (self.labels(column) != UNCERTAIN))
