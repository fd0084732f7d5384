"""The MRMC analysis's endpoints: the final read minus the initial one."""

from metrics.endpoints import Endpoint, Need, Outcome, Unit

ANSWERS = (Need.TWO_DECISIONS, Need.RIGHT_ANSWERS)
CLASSES = (*ANSWERS, Need.POSITIVE_CLASS)


def _difference(metric: str, name: str, unit: Unit, needs: tuple[Need, ...], outcome: Outcome = "right") -> Endpoint:
    return Endpoint(metric, name, unit, needs, neutral=0, better="higher", robust=True, outcome=outcome)


ENDPOINTS = (
    _difference("auc_difference", "AUC difference", "area", (*CLASSES, Need.RATINGS), outcome="score"),
    _difference("sensitivity_difference", "sensitivity difference", "points", CLASSES),
    _difference("specificity_difference", "specificity difference", "points", CLASSES),
    _difference("accuracy_difference", "accuracy difference", "points", ANSWERS),
)
