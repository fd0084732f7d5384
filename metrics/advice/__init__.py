"""Weight of advice: how far numeric answers move towards the advice (Scharowski et al., 2023, sections 4 and 5)."""

import numpy as np

from metrics.options import Options
from metrics.results import Findings
from metrics.table import DecisionTable


def suits(task: DecisionTable, options: Options) -> bool:
    """A few distinct numbers may be codes for classes, so they count as quantities only when that is asked for."""
    asked = "advice" in options.analyses or (options.primary or "").startswith("woa") or task.has("direction")
    if task.scored or "advice" in task.class_columns:
        return False
    if not task.has("initial", "advice", "final") or not (task.numeric or asked):
        return False
    return bool(np.isfinite(task.numbers("initial") + task.numbers("advice") + task.numbers("final")).any())


def applies(table: DecisionTable, options: Options) -> bool:
    return any(suits(task, options) for _, task in table.tasks())


def run(table: DecisionTable, options: Options) -> Findings:
    from metrics.advice.analysis import analyse
    from metrics.statistics.decisions import analyse_each_task

    return analyse_each_task(table, options, suits, analyse)
