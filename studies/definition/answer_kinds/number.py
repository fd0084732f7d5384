"""A decision that is a typed number, such as a price or a diameter."""

import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from studies.definition import cells
from studies.definition.base import UNCERTAIN, Line
from studies.definition.common_faults import range_faults
from studies.definition.faults import Fault
from studies.definition.values import (
    AnswerValue,
    clamp,
    number_as_text,
    number_error,
    range_to_draw_from,
    value_as_text,
)
from studies.languages import written_number

from .base import AnswerKind, Control, Sample, SimulatedRead

if TYPE_CHECKING:
    from metrics.simulation import Decision

CURRENCY_SIGN = "Sc"  # Its category in Unicode.
# Without a tolerance, a simulated reader is near the truth within this share of it.
DEFAULT_TOLERANCE = 0.15


class Number(AnswerKind):
    title = "A number"
    samples = (
        Sample({"tolerance": 1}, labels=["1", "3"], values=[1.375, -2.0], refused_values=["1", [1.0], 1e13]),
        Sample({"min": 0, "max": 9, "unit": "mm"}, labels=["1.5", "4"], values=[0.0, 9.0], refused_values=[9.5]),
    )

    type: Literal["number"] = "number"
    """a typed number."""
    unit: Line = ""
    """Shown beside the number."""
    min: float | None = None
    """The lowest number accepted."""
    max: float | None = None
    """The highest number accepted."""

    def faults(self) -> Iterator[Fault]:
        yield from range_faults(self.min, self.max)
        yield from super().faults()

    def parse_cell(self, cell: str) -> str | None:
        """A sheet may show an amount with a currency sign, or with the answer's own unit."""
        without_unit = cell.removeprefix(self.unit).removesuffix(self.unit)
        figures = [character for character in without_unit if unicodedata.category(character) != CURRENCY_SIGN]
        number = cells.parse_number("".join(figures).strip())
        if number is None:
            return None
        return number_as_text(number)

    def cell_problem(self, cell: str) -> str:
        return f"'{cell}' is not clearly a number. Write it as 1234.5."

    def control(self) -> Control:
        return Control("number", min=self.min, max=self.max, unit=self.unit)

    def error_in(self, value: AnswerValue) -> str | None:
        return number_error(value, self.min, self.max)

    def describe_label(self, label: str, language: str = "en") -> str:
        if label == UNCERTAIN:
            return label
        return f"{written_number(float(label), language)} {self.unit}".strip()

    def label_of(self, value: AnswerValue) -> str:
        return value_as_text(value)

    @property
    def has_numeric_labels(self) -> bool:
        return True

    @property
    def label_coding(self) -> str:
        return self.unit

    def simulate(self, read: SimulatedRead) -> "Decision[float]":
        if read.truth:
            truth = float(read.truth)
        else:
            lowest, highest = range_to_draw_from(self.min, self.max)
            truth = lowest + (highest - lowest) * read.case_rng.uniform(0.1, 0.4)
        tolerance = self.tolerance or abs(truth) * DEFAULT_TOLERANCE or 1
        unaided = read.earlier or read.reader.estimate(truth, tolerance, read.case)
        if read.advice is None:
            return unaided
        return read.reader.revise_estimate(unaided, truth, tolerance, float(read.advice), read.case)

    def simulated_value(self, decision: "Decision[float]") -> AnswerValue:
        return clamp(round(float(decision.answer), 2), self.min, self.max)
