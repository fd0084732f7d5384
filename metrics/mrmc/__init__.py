"""Multi-reader, multi-case comparison of the final read with the initial one, readers and cases both random."""

from metrics.options import Options
from metrics.results import Findings
from metrics.table import DecisionTable


def suits_task(task: DecisionTable, options: Options) -> bool:
    if not task.has("case", "truth"):
        return False
    has_positive_class = task.positive is not None
    if has_positive_class and task.has("initial_score", "final_score"):
        return True
    if not task.has("initial", "final") or not task.scorable:
        return False
    # Accuracy needs no positive class, so without one it is compared when that is asked for.
    return has_positive_class or "mrmc" in options.analyses or options.primary == "accuracy_difference"


def applies(table: DecisionTable, options: Options) -> bool:
    return any(suits_task(task, options) for _, task in table.tasks())


def run(table: DecisionTable, options: Options) -> Findings:
    from metrics.mrmc.analysis import analyse
    from metrics.statistics.decisions import analyse_each_task

    return analyse_each_task(table, options, suits_task, analyse)
