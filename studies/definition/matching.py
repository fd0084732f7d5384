"""From a spreadsheet in its author's own words to the case table that the design asks for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from . import cells
from .answer import Answer
from .base import UNCERTAIN, Column, Line, Name, Part, Value
from .cases import Grid, spelt
from .tasks import ADVICE, Task, column_for

TABLE = "cases.csv"
ROW_NUMBER = "#"
ANSWERS = ("truth", "advice")
EXTENSION = re.compile(r"\.[A-Za-z]\w{1,3}$")


class Matching(Part):
    """How to read an uploaded table. It also applies to the next upload that has the same columns."""

    columns: dict[Column, Line] = {}
    """For each column that the study needs, the table's column that holds it. `#` numbers the rows."""
    left_out: list[Line] = []
    """Columns that the study does not keep, such as patients' names."""
    spellings: dict[Name, dict[Column, dict[Line, Value]]] = {}
    """By task, for `truth` and for `advice`: the answer that each unknown spelling means."""
    thresholds: dict[Name, float] = {}
    """By task: advice that is a score counts as the positive answer from this number on."""
    folders: dict[Column, Line] = {}
    """For a column of bare file names: the folder to look in."""


@dataclass(frozen=True)
class Role:
    """A column that the design reads. `kind` is `view`, `fact`, a kind of explanation, or empty."""

    column: str
    label: str
    kind: str = ""
    needed: bool = True

    @property
    def names_files(self) -> bool:
        return self.kind in ("view", "similar", *cells.MEDIA_KINDS)


def roles(tasks: Sequence[Task], gives_advice: bool = True) -> list[Role]:
    sources = {task.advice.source for task in tasks if gives_advice}
    found = [Role("case", "Case identifier"), *[Role("task", "Task")] * (len(tasks) > 1)]
    found += [Role(v.column, f"Image or clip: {v.label or v.column}", "view") for task in tasks for v in task.views]
    found += [Role("truth", "Truth (the reference answer)", needed="simulated" in sources)]
    found += [Role("advice", "The AI’s advice")] * ("table" in sources)
    for task in tasks:
        found += _advised(task) if gives_advice else ()
        found += [Role(fact.column, f"Fact shown: {fact.label or fact.column}", "fact") for fact in task.facts]
        found += [Role(column, f"Order list: {column}") for column in task.order_lists]
    optional = {
        "patient": "Patient, where one has several cases",
        "use": "Use: study, practice or check",
        "feedback": "Feedback on a practice case",
        "batch": "Batch number",
        "excluded": "Reason to exclude the case",
        "advice_frames": "The AI’s label on each frame",
    }
    found += [Role(column, label, needed=False) for column, label in optional.items()]
    first: dict[str, Role] = {}
    return [role for role in found if first.setdefault(role.column, role) is role]


def _advised(task: Task) -> Iterator[Role]:
    if task.advice.confidence:
        yield Role(task.advice.confidence, "The AI’s confidence")
    advice = ["up", "down"] if task.advice.source == "relative" else task.answer.classes
    for shown in task.with_advice:
        label = f"Explanation: {shown.label or shown.key}" if shown in task.explanations else "Shown with the advice"
        if ADVICE not in shown.column:
            yield Role(shown.column, label, shown.kind)
            continue
        for said in advice:
            yield Role(column_for(shown.column, said), f"{label}, where it says {said}", shown.kind)
        if task.advice.source == "table":
            yield Role(column_for(shown.column, UNCERTAIN), f"{label}, where the AI abstains", shown.kind, False)


def renamed(sheet: Grid, matching: Matching) -> Grid:
    """A column that loses its name to another stays, as `NAME_original`, unless it is left out."""
    given = {role: source for role, source in matching.columns.items() if source in (ROW_NUMBER, *sheet["columns"])}
    taken = {*given, *(column.lower() for column in sheet["columns"])}
    picks: list[tuple[str, int | None]] = [(role, None) for role, source in given.items() if source == ROW_NUMBER]
    for at, column in enumerate(sheet["columns"]):
        names = sorted(column if role == column.lower() else role for role, source in given.items() if source == column)
        if not names and column not in matching.left_out:
            displaced = column.lower() in matching.columns
            while displaced and column.lower() in taken:
                column += "_original"
            names = [column]
        picks += [(name, at) for name in names]
    rows = [[str(n) if at is None else row[at] for _, at in picks] for n, row in enumerate(sheet["rows"], 1)]
    return Grid(file=TABLE, columns=[name for name, _ in picks], rows=rows, numbers=sheet["numbers"])


def matched(sheet: Grid, matching: Matching, tasks: Sequence[Task], files: Collection[str]) -> Grid:
    """What is already an answer or a file's path is left alone, so matching a matched table changes nothing."""
    grid, finder = renamed(sheet, matching), Finder(files)
    place = {column.lower(): at for at, column in enumerate(grid["columns"])}
    with_files = [role for role in roles(tasks) if role.names_files and role.column in place]
    for row, task in zip(grid["rows"], tasks_of(grid, tasks), strict=True):
        for column in ANSWERS:
            if task and column in place:
                row[place[column]] = _respelt(row[place[column]], task, column, matching)
        for role in with_files:
            at = place[role.column]
            row[at] = finder.in_cell(row[at], role.kind, matching.folders.get(role.column, ""))
    return grid


def column_of(grid: Grid, name: str) -> list[str]:
    at = next((at for at, column in enumerate(grid["columns"]) if column.lower() == name.lower()), None)
    return [row[at] if at is not None else "" for row in grid["rows"]]


def tasks_of(grid: Grid, tasks: Sequence[Task]) -> list[Task | None]:
    """The task of each row."""
    named = {task.name: task for task in tasks}
    return [tasks[0] if len(tasks) == 1 else named.get(name.lower()) for name in column_of(grid, "task")]


def is_answer(answer: Answer, cell: str) -> bool:
    if answer.type == "number" and cells.number(cell) is not None:
        return True
    return spelt(answer, cell) in ("", UNCERTAIN, *answer.classes)


def takes_threshold(answer: Answer) -> bool:
    return len(answer.classes) == 2 and answer.positive_class in answer.classes


def _respelt(cell: str, task: Task, column: str, matching: Matching) -> str:
    answer, threshold = task.answer, matching.thresholds.get(task.name)
    spellings = matching.spellings.get(task.name, {}).get(column, {})
    if (threshold is None and cell not in spellings) or is_answer(answer, cell):
        return cell
    score = cells.number(cell)
    if column == "advice" and threshold is not None and score is not None and takes_threshold(answer):
        return next(name for name in answer.classes if (name == answer.positive_class) == (score >= threshold))
    return spellings.get(cell, cell)


class Finder:
    """Finds the one uploaded file or folder that a cell means. Where two would fit, it finds none."""

    def __init__(self, files: Collection[str]) -> None:
        self.paths = {*files, *cells.folders_of(files)}
        self._by_ending: dict[str, dict[str, set[str]]] = {}

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        """Each path as it may be spelt, with and without its extension, by the last name in that."""
        found = defaultdict(list)
        for path in self.paths:
            for spelling in {path, EXTENSION.sub("", path)}:
                found[_folded(spelling).rpartition("/")[2]].append((spelling, path))
        return found

    def _ending_in(self, ending: str) -> Collection[str]:
        """Indexed a name at a time, because most files are slices that no cell names."""
        name = ending.rpartition("/")[2]
        if name not in self._by_ending:
            self._by_ending[name] = defaultdict(set)
            for spelling, path in self._by_name.get(name, ()):
                for one in _endings(spelling):
                    self._by_ending[name][one].add(path)
        return self._by_ending[name].get(ending, ())

    def candidates(self, name: str, folder: str = "") -> list[str]:
        """By the longest ending of the name that any file has, so a path on the author's own disk will do."""
        for dropped, ending in enumerate(_endings(name)):
            found = [path for path in self._ending_in(ending) if not folder or path.startswith(f"{folder}/")]
            if dropped:  # `a/1.png` is not `b/1.png`, although both end alike.
                found = [path for path in found if ending == _endings(path.removeprefix(f"{folder}/"))[0]]
            if found:
                return sorted(found)
        return []

    def path(self, name: str, folder: str) -> str:
        if name in self.paths or name.lower() in ("", cells.NOTHING):
            return name
        found = self.candidates(name, folder)
        return found[0] if len(found) == 1 else name

    def in_cell(self, cell: str, kind: str, folder: str) -> str:
        if kind != "similar":
            return self.path(cell, folder)
        return re.sub(r"(^|\| *)([^|]+?)(?=: | *\||$)", lambda item: item[1] + self.path(item[2], folder), cell)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold().replace("\\", "/").strip("/")


def _endings(path: str) -> list[str]:
    parts = _folded(path).split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]
