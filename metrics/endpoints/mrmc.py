"""The MRMC analysis's endpoints: the final read minus the initial one."""

from metrics.endpoints import Endpoint, Need

ANSWERS = (Need.TWO_DECISIONS, Need.RIGHT_ANSWERS)
CLASSES = (*ANSWERS, Need.POSITIVE_CLASS)
ENDPOINTS = (
    Endpoint("auc_difference", "AUC difference", "area", (*CLASSES, Need.RATINGS), neutral=0, better="higher"),
    Endpoint("sensitivity_difference", "sensitivity difference", "points", CLASSES, neutral=0, better="higher"),
    Endpoint("specificity_difference", "specificity difference", "points", CLASSES, neutral=0, better="higher"),
    Endpoint("accuracy_difference", "accuracy difference", "points", ANSWERS, neutral=0, better="higher"),
)
