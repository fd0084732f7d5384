"""The cases of a study, as the case table gives them."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NotRequired, TypedDict

from . import cells
from .answer import Answer
from .base import UNCERTAIN
from .tasks import ADVICE, Explanation, Task, column_for

USES = ("study", "practice", "check")


class Grid(TypedDict):
    """A case table as text. `numbers` are the row numbers that a spreadsheet shows.

    `unrounded` is only in a workbook as it was read. It has each column that shows a number rounded, with all digits.
    """

    file: str
    columns: list[str]
    rows: list[list[str]]
    numbers: list[int]
    unrounded: NotRequired[dict[str, list[str]]]


@dataclass(frozen=True, eq=False)
class Case:
    task: str
    id: str
    use: str
    truth: str
    advice: str
    cells: dict[str, str]
    row: int
    draw_name: str
    """What seeded draws call it."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def exclusion(self) -> str:
        """Why the analysis leaves this case out, if it does."""
        return "" if self["excluded"].lower() in ("no", "false", "0") else self["excluded"]


def spelt(answer: Answer, cell: str) -> str:
    """The class or number that a cell means, in the study's spelling; the cell itself if it means none."""
    value = cells.number(_without_unit(cell, answer.unit) if answer.type == "number" else cell)
    if answer.type == "number" and value is not None:
        return answer.classify(value)
    spellings = {option.value.lower(): answer.classify(option.value) for option in answer.choices}
    spellings |= {name.lower(): name for name in (*answer.classes, UNCERTAIN)}
    same_number = (name for text, name in spellings.items() if value is not None and cells.number(text) == value)
    return spellings.get(cell.lower()) or next(same_number, cell)


def _without_unit(cell: str, unit: str) -> str:
    """A sheet may show an amount with a currency sign, or with the answer's own unit."""
    bare = cell.removeprefix(unit).removesuffix(unit)
    return "".join(character for character in bare if unicodedata.category(character) != "Sc").strip()


def read_cases(tasks: Sequence[Task], grid: Grid) -> list[Case]:
    spell = {task.name: cache(partial(spelt, task.answer)) for task in tasks}
    columns = [column.lower() for column in grid["columns"]]
    cases = []
    for row, values in zip(grid["numbers"], grid["rows"], strict=True):
        found = dict(zip(columns, values, strict=True))
        task = tasks[0].name if len(tasks) == 1 else found.get("task", "").lower()
        truth, advice = found.get("truth", ""), found.get("advice", "")
        if task in spell:
            truth, advice = spell[task](truth), spell[task](advice)
        case_id, use = found.get("case", ""), found.get("use", "").lower() or "study"
        cases.append(Case(task, case_id, use, truth, advice, found, row, draw_name=case_id))
    return cases


def can_explain(task: Task, case: Case, advice: str) -> bool:
    return all(case[column_for(shown.column, advice)] for shown in task.with_advice if ADVICE in shown.column)


def wrong_advice(task: Task, case: Case) -> list[str]:
    """What simulated advice may say when it errs on this case."""
    answer = task.answer

    def errs(label: str) -> bool:
        if task.advice.accuracy is None:
            return answer.is_positive(label) != answer.is_positive(case.truth)
        return not answer.is_right(label, case.truth)

    return [label for label in answer.classes if errs(label) and can_explain(task, case, label)]


def possible_advice(task: Task, case: Case) -> list[str]:
    """All that can fill `{advice}` for this case."""
    if task.advice.source == "simulated":
        return [case.truth, *(wrong_advice(task, case) if case.use == "study" else [])]
    return ["up", "down"] if task.advice.source == "relative" else [case.advice]


def advised_cells(task: Task, case: Case) -> Iterator[tuple[Explanation, str, str]]:
    """Each cell that can come with this case's advice: what it shows, its column, and that advice."""
    for advice in possible_advice(task, case):
        for shown in task.with_advice:
            yield shown, column_for(shown.column, advice), advice


def rate_groups(task: Task, cases: Sequence[Case]) -> Iterator[tuple[str, float, list[Case], int]]:
    """Each rate of simulated advice: its name, its value, the cases it covers, and how many get right advice."""
    for name, positive in (("accuracy", None), ("sensitivity", True), ("specificity", False)):
        if (rate := getattr(task.advice, name)) is not None:
            group = [case for case in cases if positive in (None, task.answer.is_positive(case.truth))]
            yield name, rate, group, share_of(len(group), rate)


def share_of(count: int, share: float) -> int:
    """The nearest whole number; halves go up."""
    return int(count * share + 0.5 + 1e-9)
