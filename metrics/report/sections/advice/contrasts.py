"""The contrasts in weight of advice, which the sentences, tables and figures all look up."""

from metrics.advice.analysis import Details
from metrics.advice.model import METRIC
from metrics.endpoints import ROBUST
from metrics.report.lookup import Group, ResultLookup
from metrics.results import Contrast, Result
from metrics.statistics import arms

DIRECTION_NAMES = {"up": "Advice to go up", "down": "Advice to go down"}


def arm_contrasts(details: Details) -> list[Contrast]:
    compared_arms = details.arms[: arms.MOST_ARMS]
    return [Contrast("arm", first, second) for first, second in arms.pairs(compared_arms)]


def model_and_robust(results: ResultLookup, contrast: Contrast, group: Group | None = None) -> tuple[Result, Result]:
    """A contrast from the paper's model, and the same with its interval over readers and cases."""
    model_id = Result(METRIC, contrast=contrast).id
    robust_id = Result(METRIC + ROBUST, contrast=contrast).id
    return results.get(model_id, group), results.get(robust_id, group)
