"""What counts as the same answer, and as a right one. The server and the analysis both ask here.

Each function takes single values or arrays of them.
"""

from typing import Any, NamedTuple

UNCERTAIN = "uncertain"


class Value(NamedTuple):
    label: Any
    """The answer's class, which is its side of the cut where there is one. Empty where there is no answer."""
    number: Any
    """NaN where it is no number."""


def is_high(number: Any, cut: float) -> Any:
    return number >= cut


def are_same(one: Value, other: Value, tolerance: float | None) -> Any:
    """Of one class, or within the tolerance. A missing answer matches nothing, not even another."""
    equal = (one.label == other.label) & (one.label != "")
    if tolerance is None:
        return equal
    # 1.1 − 1.0 is a hair over 0.1 in binary, yet within a tolerance of 0.1.
    rounding = 1e-12 * (abs(one.number) + abs(other.number))
    return equal | (abs(one.number - other.number) <= tolerance + rounding)


def is_right(answer: Value, truth: Value, tolerance: float | None) -> Any:
    """`uncertain` is never right, whatever the truth."""
    return are_same(answer, truth, tolerance) & (answer.label != UNCERTAIN)
