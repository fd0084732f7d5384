"""What a reader can give as the answer to one question."""

import json

MAX_NUMBER = 1e12

Record = dict[str, str | float]
# A list of texts is a set of ticked options, and is stored sorted. Other lists keep their order.
AnswerValue = str | float | list[str] | list[float] | Record | list[Record]
Values = dict[str, AnswerValue]
"""The answers to one step, by the names of its questions."""


def number_as_text(number: float) -> str:
    """With a point, and without the noise of binary fractions: `0.3` for 0.1 + 0.2."""
    return f"{number:.15g}"


def value_as_text(value: AnswerValue) -> str:
    """As a cell of an exported table."""
    if isinstance(value, str):
        return value
    if isinstance(value, int | float):
        return number_as_text(value)
    if isinstance(value, list):
        return " | ".join(value_as_text(item) for item in value)
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def number_error(value: AnswerValue, lowest: float | None, highest: float | None) -> str | None:
    """A code for why this is no number in that range, if it is none."""
    if not isinstance(value, int | float):
        return "not_a_number"
    if lowest is None:
        lowest = -MAX_NUMBER
    if highest is None:
        highest = MAX_NUMBER
    if not lowest <= value <= highest:
        return "out_of_range"
    return None


def clamp(number: float, lowest: float | None, highest: float | None) -> float:
    if lowest is not None:
        number = max(number, lowest)
    if highest is not None:
        number = min(number, highest)
    return number


def range_to_draw_from(lowest: float | None, highest: float | None) -> tuple[float, float]:
    """For simulated readers, where a question leaves an end of its range open."""
    if lowest is None and highest is not None and highest <= 0:
        lowest = highest - 100
    if lowest is None:
        lowest = 0
    if highest is None:
        highest = lowest + max(100, abs(lowest))
    return lowest, highest
