"""A condition's accuracy where its advice was right and where it was wrong. That needs no initial decision."""

from metrics.mrmc.estimates import estimate_difference, estimate_level
from metrics.mrmc.matching import Identifiers, Side, match_sides
from metrics.results import Result
from metrics.table import DecisionTable

UNDER_RIGHT_ADVICE = "accuracy_right_advice"
UNDER_WRONG_ADVICE = "accuracy_wrong_advice"
RIGHT_MINUS_WRONG = "accuracy_right_minus_wrong_advice"


class AdviceGiven:
    """The rows with right advice, and those with wrong advice. An abstention is neither."""

    def __init__(self, task: DecisionTable) -> None:
        recommended = task.recommended() & task.known_truth()
        is_right = task.right("advice")
        self.right = recommended & is_right
        self.wrong = recommended & ~is_right


def accuracy_by_advice(accuracy: Side, advice: AdviceGiven, ids: Identifiers) -> list[Result]:
    """Nothing for a condition without a recommendation."""
    under_right = accuracy.where(advice.right[accuracy.rows]).without_blanks()
    under_wrong = accuracy.where(advice.wrong[accuracy.rows]).without_blanks()
    if not len(under_right.rows) and not len(under_wrong.rows):
        return []
    right_result, _ = estimate_level(UNDER_RIGHT_ADVICE, under_right.with_enough_cases(ids), ids)
    wrong_result, _ = estimate_level(UNDER_WRONG_ADVICE, under_wrong.with_enough_cases(ids), ids)
    difference = estimate_difference(RIGHT_MINUS_WRONG, match_sides(under_right, under_wrong, ids), ids)
    return [right_result, wrong_result, difference.textbook, difference.robust]
