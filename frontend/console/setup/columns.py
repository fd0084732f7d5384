"""Matching a spreadsheet's columns, spellings and file names to what the design needs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from pydantic import ValidationError

from frontend.console.pages import number_in
from studies.actions import Refused, editing
from studies.definition import cells
from studies.definition.base import UNCERTAIN
from studies.definition.cases import Grid, spelt
from studies.definition.matching import (
    ANSWERS,
    Finder,
    Matching,
    Role,
    column_of,
    is_answer,
    renamed,
    roles,
    takes_threshold,
    tasks_of,
)
from studies.definition.tasks import Task
from studies.queries.access import Access, Can, needs
from studies.queries.drafts import sheet_of
from studies.queries.review import Review, review

from .frame import onwards, setup_page
from .guesses import guess_answer, guess_columns, may_identify

MAX_SPELLINGS = 60
SCORES_FROM = 3


@dataclass
class Row:
    role: Role
    source: str
    guessed: bool
    samples: list[str]
    found: int = 0
    total: int = 0
    folder: str = ""
    folders: list[str] = field(default_factory=list)


@dataclass
class Spellings:
    """One task's truth or advice: each spelling with its count, its meaning, and whether that is up to the user."""

    task: Task
    column: str
    rows: list[tuple[str, int, str, bool]]
    unlisted: int
    scores: tuple[float, float] | None
    threshold: float | None

    @property
    def answers(self) -> list[tuple[str, str]]:
        own = [(name, self.task.answer.label(name)) for name in self.task.answer.classes]
        return [*own, *[(UNCERTAIN, "The AI abstained")] * (self.column == "advice")]

    @property
    def positive(self) -> str:
        return self.task.answer.label(self.task.answer.positive_class or "")


@needs(Can.EDIT)
def match(request: HttpRequest, access: Access) -> HttpResponse:
    found = review(access.study)
    sheet = sheet_of(found.draft)
    if not sheet.grid or not found.tasks:
        return setup_page(request, access, found, "columns")
    matching, refusal = Matching.model_validate(sheet.matching), ""
    if request.method == "POST":
        try:
            matching = _posted(request.POST, [name for name in matching.left_out if name not in sheet.grid["columns"]])
            if not request.htmx:  # type: ignore[attr-defined]
                editing.match(access.study, matching, number_in(request.POST, "revision"))
                return onwards(request, access.study, "columns")
        except ValidationError:
            refusal = "Give the threshold as a number."
        except Refused as refused:
            refusal = str(refused)
    context = _form(found, sheet.grid, matching, guessing=request.method == "GET")
    unsaved = (
        request.method == "POST"
        or any(row.guessed for row in context["rows"])
        or any(kept == (name in matching.left_out) for name, kept, _ in context["spare"])
    )
    return setup_page(request, access, found, "columns", refusal=refusal, unsaved=unsaved, **context)


def _posted(post: QueryDict, absent: list[str]) -> Matching:
    """`absent` were left out of an earlier table, and stay out of any later one."""

    def named(prefix: str) -> dict[str, str]:
        return {key.removeprefix(prefix): post.get(key, "") for key in post if key.startswith(prefix)}

    spellings: dict[str, dict[str, dict[str, str]]] = {}
    for key, meaning in named("means:").items():
        task, _, rest = key.partition(":")
        column, _, cell = rest.partition(":")
        if meaning:
            spellings.setdefault(task, {}).setdefault(column, {})[cell] = meaning
    given = {
        "columns": named("column:"),
        "left_out": absent + [name for name in post.getlist("spare") if name not in post.getlist("keep")],
        "spellings": spellings,
        "thresholds": {task: text.replace(",", ".") for task, text in named("threshold:").items() if text.strip()},
        "folders": {column: folder for column, folder in named("folder:").items() if folder},
    }
    return Matching.model_validate(given)


def _form(found: Review, sheet: Grid, matching: Matching, guessing: bool) -> dict[str, Any]:
    wanted = roles(found.tasks, not found.checked.definition or found.checked.definition.gives_advice)
    finder = Finder(found.paths)
    own = {name.lower(): name for name in sheet["columns"] if name not in matching.left_out}
    given = {role.column: own[role.column] for role in wanted if role.column in own}
    given = {role: name for role, name in given.items() if name not in matching.columns.values()}
    chosen = {role.column: matching.columns[role.column] for role in wanted if role.column in matching.columns}
    given |= {role: name for role, name in chosen.items() if name or role in own or role == "truth"}
    guessed = guess_columns(sheet, wanted, given, finder) if guessing else {}
    sources, first = given | guessed, guessing and not matching.columns
    grid = renamed(sheet, matching.model_copy(update={"columns": sources}))
    rows = [_row(role, grid, sources, role.column in guessed, matching, finder) for role in wanted]
    return {
        "sheet": sheet,
        "rows": [row for row in rows if row.role.needed or row.source or row.role.column == "truth"],
        "optional": [row for row in rows if not (row.role.needed or row.source or row.role.column == "truth")],
        "spellings": list(_spellings(grid, found.tasks, matching)),
        "spare": [
            (
                name,
                name not in matching.left_out and not (first and may_identify(name)),
                _samples(column_of(sheet, name)),
            )
            for name in sheet["columns"]
            if name not in sources.values()
        ],
    }


def _samples(column: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, column)))[:3]


def _row(role: Role, grid: Grid, sources: dict[str, str], guessed: bool, matching: Matching, finder: Finder) -> Row:
    column = column_of(grid, role.column)
    row = Row(role, sources.get(role.column, ""), guessed, _samples(column))
    if role.names_files and role.kind != "similar":
        names = [cell for cell in column if cell.lower() not in ("", cells.NOTHING)]
        row.folder = matching.folders.get(role.column, "")
        row.found, row.total = sum(finder.path(name, row.folder) in finder.paths for name in names), len(names)
        if row.folder or row.found < row.total:
            bare = (name.replace("\\", "/").rpartition("/")[2] for name in names[:50])
            folders = {path.rpartition("/")[0] for name in bare for path in finder.candidates(name)} | {row.folder}
            row.folders = sorted(folders - {""})[:50]
    return row


def _spellings(grid: Grid, tasks: list[Task], matching: Matching) -> Iterator[Spellings]:
    of_rows = tasks_of(grid, tasks)
    for task in tasks:
        for column in ANSWERS[: 1 + (task.advice.source == "table")] if task.answer.classes else ():
            pairs = zip(column_of(grid, column), of_rows, strict=True)
            counts = Counter(cell for cell, its in pairs if cell and its is task)
            unknown = {cell for cell in counts if not is_answer(task.answer, cell)}
            if not unknown:
                continue
            scores = {cell: score for cell in unknown if (score := cells.number(cell)) is not None}
            if column != "advice" or not takes_threshold(task.answer) or len(scores) < SCORES_FROM:
                scores = {}
            chosen = matching.spellings.get(task.name, {}).get(column, {})
            rows = [
                (cell, count, chosen.get(cell) or guess_answer(task.answer, cell), True)
                if cell in unknown
                else (cell, count, task.answer.label(spelt(task.answer, cell)), False)
                for cell, count in sorted(counts.items())
                if cell not in scores
            ]
            span = (min(scores.values()), max(scores.values())) if scores else None
            threshold = matching.thresholds.get(task.name)
            yield Spellings(task, column, rows[:MAX_SPELLINGS], len(rows[MAX_SPELLINGS:]), span, threshold)
