"""Hybrid decisions: the odds ratios and descriptions of Reverberi et al. (2022), supplement B.3 to C.5."""

from metrics.endpoints.hybrid import NAMES
from metrics.options import Options
from metrics.results import Findings
from metrics.table import DecisionTable


def suits(task: DecisionTable, options: Options) -> bool:
    """The odds ratios need no positive class, so without one they run when they are asked for."""
    asked = "hybrid" in options.analyses or options.primary in NAMES or options.safety_margin is not None
    return task.has("case", "initial", "advice", "final") and task.scorable and (asked or task.positive is not None)


def applies(table: DecisionTable, options: Options) -> bool:
    return any(suits(task, options) for _, task in table.tasks())


def run(table: DecisionTable, options: Options) -> Findings:
    from metrics.hybrid.analysis import analyse
    from metrics.statistics.decisions import analyse_each_task

    return analyse_each_task(table, options, suits, analyse)
