"""How the influence metrics and comparisons are named and printed."""

from metrics.influence.catalogue import METRICS
from metrics.influence.details import Comparison
from metrics.report import wording
from metrics.report.phrases import group_title

# Each is by the kind of a metric.
FORMATS: dict[str, wording.Format] = {
    "proportion": wording.percent,
    "difference": wording.points,
    "count": wording.whole,
    "ratio": wording.ratio,
    "seconds": wording.one_decimal,
}
UNITS = {"difference": ", points", "seconds": ", seconds"}
CONTRAST_UNITS = UNITS | {"proportion": ", points", "ratio": ", ratio"}


def metric_format(metric: str) -> wording.Format:
    return FORMATS.get(METRICS[metric].kind, wording.number)


def metric_title(metric: str) -> str:
    """`Accuracy gain, points`."""
    return METRICS[metric].name + UNITS.get(METRICS[metric].kind, "")


def contrast_format(metric: str) -> wording.Format:
    """For the difference or the ratio of two groups in this metric."""
    if METRICS[metric].kind == "proportion":
        return wording.points
    return metric_format(metric)


def contrast_title(metric: str) -> str:
    return METRICS[metric].name + CONTRAST_UNITS.get(METRICS[metric].kind, "")


def comparison_title(comparison: Comparison) -> str:
    """`junior against senior`, or `junior against senior (north)` within a level that both share."""
    first = group_title({comparison.attribute: comparison.first})
    title = f"{first} against {comparison.second}"
    shared = {column: level for column, level in comparison.shared.items() if column not in ("task", "step")}
    if shared:
        title += f" ({group_title(shared)})"
    return title
