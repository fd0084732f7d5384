"""From the case table's text to cases."""

from collections.abc import Sequence
from functools import cache

from studies.definition.cases import Case, Grid
from studies.definition.tasks import Task


def read_cases(tasks: Sequence[Task], grid: Grid) -> list[Case]:
    # A table repeats a few spellings many times.
    label_readers = {task.name: cache(task.answer.label_in_cell) for task in tasks}
    columns = [column.lower() for column in grid["columns"]]
    cases = []
    for row_number, row in zip(grid["numbers"], grid["rows"], strict=True):
        cells = dict(zip(columns, row, strict=True))
        task_name = _task_name(tasks, cells)
        truth = cells.get("truth", "")
        advice = cells.get("advice", "")
        if task_name in label_readers:
            truth = label_readers[task_name](truth)
            advice = label_readers[task_name](advice)
        case_id = cells.get("case", "")
        use = cells.get("use", "").lower() or "study"
        cases.append(Case(task_name, case_id, use, truth, advice, cells, row_number, draw_name=case_id))
    return cases


def _task_name(tasks: Sequence[Task], cells: dict[str, str]) -> str:
    if len(tasks) == 1:
        return tasks[0].name
    return cells.get("task", "").lower()
