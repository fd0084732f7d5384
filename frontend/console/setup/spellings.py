"""The part of the Columns page that asks what the values of the truth and the advice mean."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from studies.definition.base import UNCERTAIN
from studies.definition.case_table.matching import Matching, advice_scores, column_of, tasks_of
from studies.definition.cases import Grid
from studies.definition.tasks import Task

from .guesses import guess_answer

MAX_SPELLINGS = 60
SCORES_FROM = 3


class Spelling(NamedTuple):
    """`asked` says that its meaning is up to the user."""

    cell: str
    rows: int
    meaning: str
    asked: bool
    guessed: bool = False


class Scores(NamedTuple):
    lowest: str
    highest: str
    in_percent: bool
    threshold: str


@dataclass
class Spellings:
    """One task's truth or advice."""

    task: Task
    column: str
    rows: list[Spelling]
    unlisted: int
    scores: Scores | None

    @property
    def answers(self) -> list[tuple[str, str]]:
        answers = [(name, self.task.answer.describe_label(name)) for name in self.task.answer.classes]
        if self.column == "advice":
            answers.append((UNCERTAIN, "The AI abstained"))
        return answers

    @property
    def positive(self) -> str:
        return self.task.answer.describe_label(self.task.answer.positive_class or "")

    @property
    def guessed(self) -> bool:
        return any(row.guessed for row in self.rows)


def spellings_for(grid: Grid, tasks: list[Task], matching: Matching, typed: Mapping[str, str]) -> list[Spellings]:
    """For each column that holds something other than the answers. `typed` has the thresholds that were just sent."""
    found, of_rows = [], tasks_of(grid, tasks)
    for task in (task for task in tasks if task.answer.classes):
        for column in ("truth", "advice") if task.advice.in_case_table else ("truth",):
            pairs = zip(column_of(grid, column), of_rows, strict=True)
            counts = Counter(cell for cell, its in pairs if cell and its is task)
            if all(task.answer.understands_cell(cell) for cell in counts):
                continue
            scores = advice_scores(grid, task, tasks) if column == "advice" else {}
            threshold = matching.thresholds.get(task.name)
            chosen = matching.spellings.get(task.name, {}).get(column, {})
            if threshold is None and len(scores.keys() - chosen.keys()) < SCORES_FROM:
                scores = {}
            rows = [_spelling(task, cell, counts[cell], chosen) for cell in sorted(counts) if cell not in scores]
            span = _scores(scores, threshold, typed.get(task.name, "")) if scores else None
            found.append(Spellings(task, column, rows[:MAX_SPELLINGS], len(rows[MAX_SPELLINGS:]), span))
    return found


def _spelling(task: Task, cell: str, rows: int, chosen: Mapping[str, str]) -> Spelling:
    if task.answer.understands_cell(cell):
        return Spelling(cell, rows, task.answer.describe_label(task.answer.label_in_cell(cell)), asked=False)
    if cell in chosen:
        return Spelling(cell, rows, chosen[cell], asked=True)
    guess = guess_answer(task.answer, cell)
    return Spelling(cell, rows, guess, asked=True, guessed=bool(guess))


def _scores(scores: Mapping[str, float], threshold: float | None, typed: str) -> Scores:
    in_percent = all(cell.endswith("%") for cell in scores)
    if not typed and threshold is not None:
        typed = f"{Decimal(str(threshold)).scaleb(2 if in_percent else 0).normalize():f}"
    return Scores(min(scores, key=scores.__getitem__), max(scores, key=scores.__getitem__), in_percent, typed)
