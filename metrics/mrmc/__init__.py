"""Multi-reader, multi-case comparison of the final read with the initial one, readers and cases both random."""

from metrics.options import Options
from metrics.results import Findings
from metrics.table import DecisionTable


def suits(task: DecisionTable, options: Options) -> bool:
    asked = "mrmc" in options.analyses or options.primary == "accuracy_difference"
    if not task.has("case", "truth"):
        return False
    if task.positive is not None and task.has("initial_score", "final_score"):
        return True
    return task.has("initial", "final") and task.scorable and (asked or task.positive is not None)


def applies(table: DecisionTable, options: Options) -> bool:
    return any(suits(task, options) for _, task in table.tasks())


def run(table: DecisionTable, options: Options) -> Findings:
    from metrics.mrmc.analysis import analyse
    from metrics.statistics.decisions import analyse_each_task

    return analyse_each_task(table, options, suits, analyse)
