"""Keys that mean something only for some kinds of answer, question, advice, explanation or arm.

`validate`, the console's forms and the reference page all read this table.
"""

from typing import NamedTuple


class OnlyWith(NamedTuple):
    """A key of the same part, and the values that it must have."""

    key: str
    values: list[str]

    def __str__(self) -> str:
        return " or ".join(f"`{self.key}: {value}`" for value in self.values)


AIDED = OnlyWith("flow", ["sequential", "separate", "ai_first"])
NUMBER = OnlyWith("type", ["number"])
RATING = OnlyWith("type", ["rating"])
SCALE = OnlyWith("type", ["scale"])
WITH_ENDS = OnlyWith("type", ["scale", "rating"])
SIMULATED = OnlyWith("source", ["simulated"])
RELATIVE = OnlyWith("source", ["relative"])

APPLIES: dict[str, dict[str, OnlyWith]] = {
    "Arm": {"support": AIDED, "explanations": AIDED},
    "Task": {"order_lists": OnlyWith("order", ["listed"])},
    "Answer": {
        "options": OnlyWith("type", ["choice", "ordinal"]),
        "unit": OnlyWith("type", ["number", "rating"]),
        "min": NUMBER,
        "max": NUMBER,
        "low": RATING,
        "high": RATING,
    },
    "Advice": {
        "accuracy": SIMULATED,
        "sensitivity": SIMULATED,
        "specificity": SIMULATED,
        "per_reader": SIMULATED,
        "change": RELATIVE,
        "decimals": RELATIVE,
    },
    "Explanation": {
        "view": OnlyWith("kind", ["heatmap", "mask", "overlay", "boxes"]),
        "markdown": OnlyWith("kind", ["text", "counterfactual"]),
    },
    "Question": {
        "options": OnlyWith("type", ["choice", "multiple"]),
        "levels": SCALE,
        "labels": SCALE,
        "low": WITH_ENDS,
        "high": WITH_ENDS,
        "unit": NUMBER,
        "min": NUMBER,
        "max": NUMBER,
    },
}
