"""The decision that a task asks for, and what counts as right."""

import math
from functools import cached_property
from typing import Literal

from pydantic import Field

from metrics import scoring

from .base import UNCERTAIN, Code, Line, Part
from .questions import Option, Options, class_of

YES_NO = [Option(value="yes"), Option(value="no")]


class Answer(Part):
    """The form of the decision."""

    type: Literal["yes_no", "choice", "ordinal", "number", "rating"] = "yes_no"
    """`ordinal` options run from lowest to highest. A `rating` from 0 to 100 counts as `yes` from `cut` on."""
    options: Options = Field([], max_length=100)
    """For `choice` and `ordinal`."""
    uncertain: bool = False
    """Also offer "Uncertain". It counts as wrong, and no confidence is asked with it."""
    positive: Code | None = None
    """The class that sensitivity refers to. For `yes_no` and `rating` it is `yes`."""
    unit: Line = ""
    """For `number`."""
    min: float | None = None
    """The lowest number accepted."""
    max: float | None = None
    """The highest number accepted."""
    low: Line = ""
    """What 0 means in a rating."""
    high: Line = ""
    """What 100 means in a rating."""
    tolerance: float | None = Field(None, ge=0)
    """A number or ordinal score is right within this distance of the truth."""
    cut: float | None = None
    """Or: it is right on the same side of this value as the truth. Values at or above it are positive."""

    @property
    def choices(self) -> list[Option]:
        return YES_NO if self.type == "yes_no" else self.options

    @cached_property
    def classes(self) -> list[str]:
        """What the truth and the advice can be. Empty for a number."""
        options = YES_NO if self.type == "rating" else self.choices
        found = dict.fromkeys(option.counts_as or option.value for option in options)
        return [name for name in found if name != UNCERTAIN]

    @property
    def positive_class(self) -> str | None:
        if self.numeric_cut is not None:
            return None  # All from the cut on are positive.
        return self.positive or ("yes" if self.type in ("yes_no", "rating") else None)

    @property
    def numeric_cut(self) -> float | None:
        """The cut that applies to classified values. A rating's is spent on classifying it."""
        return None if self.type == "rating" else self.cut

    def classify(self, value: str | float) -> str:
        """A reader's answer as it is analysed."""
        if isinstance(value, str):
            return class_of(self.choices, value)
        if self.type == "rating":
            return "yes" if scoring.is_high(value, 50 if self.cut is None else self.cut) else "no"
        return f"{value:.15g}"

    @property
    def scorable(self) -> bool:
        """Whether an answer can be called right or wrong."""
        return bool(self.classes) or self.tolerance is not None or self.cut is not None

    @property
    def has_score(self) -> bool:
        """Whether an answer also tells how strongly the reader holds the case to be positive."""
        return self.type == "rating" or self.cut is not None or (self.type == "ordinal" and self.positive is not None)

    def score(self, value: str | float) -> float | None:
        if not isinstance(value, str):
            return value
        values = [option.value for option in self.options]
        if self.positive_class in self.classes[:1]:
            values.reverse()
        return values.index(value) + 1 if value in values else None

    def is_positive(self, label: str) -> bool:
        if self.numeric_cut is None:
            return label == self.positive_class
        return bool(scoring.is_high(float(label), self.numeric_cut))

    def is_right(self, label: str, truth: str) -> bool:
        return bool(scoring.is_right(self._value(label), self._value(truth), self.tolerance))

    def _value(self, label: str) -> scoring.Value:
        if label == UNCERTAIN or (self.numeric_cut is None and self.tolerance is None):
            return scoring.Value(label, math.nan)
        if self.numeric_cut is not None:
            return scoring.Value("high" if self.is_positive(label) else "low", math.nan)
        return scoring.Value(label, float(label))

    def label(self, value: str | float) -> str:
        """An answer or a class in the reader's words."""
        if not isinstance(value, str) or (self.type == "number" and value != UNCERTAIN):
            return f"{float(value):.15g} {self.unit}".strip()
        return next((option.label or value for option in self.choices if option.value == value), value)
