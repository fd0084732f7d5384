"""From a spreadsheet in its author's own words to the case table that the design asks for."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from studies.definition import cells
from studies.definition.answer_kinds.base import AnswerKind
from studies.definition.base import UNCERTAIN, ColumnName, Line, Name, Part, Value
from studies.definition.cases import Grid
from studies.definition.faults import Fault
from studies.definition.tasks import ADVICE, Task, column_for

from .finder import FileFinder
from .rounding import with_all_digits

TABLE_FILE = "cases.csv"
ROW_NUMBER = "#"
ANSWER_COLUMNS = ("truth", "advice")


class Matching(Part):
    """How to read an uploaded table. It also applies to the next upload that has the same columns."""

    columns: dict[ColumnName, Line] = {}
    """For each column that the study needs, the table's column that holds it. `#` numbers the rows."""
    left_out: list[Line] = []
    """Columns that stay out of the study altogether. To publish one of the others, list it in `keep_columns`."""
    spellings: dict[Name, dict[ColumnName, dict[Line, Value]]] = {}
    """By task, for `truth` and for `advice`: the answer that each unknown spelling means."""
    thresholds: dict[Name, float] = {}
    """By task: advice that is a score counts as the positive answer from this number on. `62%` is 0.62."""
    folders: dict[ColumnName, Line] = {}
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


ADVICE_SENTENCE = Role("advice_text", "The AI’s advice as a sentence, which readers see", "text", needed=False)


def column_roles(tasks: Sequence[Task], gives_advice: bool = True) -> list[Role]:
    sources = [task.advice for task in tasks if gives_advice]
    found = [Role("case", "Case identifier")]
    if len(tasks) > 1:
        found.append(Role("task", "Task"))
    found += [Role(v.column, f"Image or clip: {v.label or v.column}", "view") for task in tasks for v in task.views]
    found += [Role("truth", "Truth (the reference answer)", needed=any(source.needs_truth for source in sources))]
    if any(source.in_case_table for source in sources):
        found.append(Role("advice", "The AI’s advice"))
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
    advice = task.advice.variants(task.answer)
    for shown in task.with_advice:
        label = shown.label or "Shown with the advice"
        if shown in task.explanations:
            label = f"Explanation: {shown.label or shown.key}"
        if ADVICE not in shown.column:
            yield Role(shown.column, label, shown.kind)
            continue
        for said in advice:
            yield Role(column_for(shown.column, said), f"{label}, where it says {said}", shown.kind)
        if task.advice.in_case_table:
            yield Role(column_for(shown.column, UNCERTAIN), f"{label}, where the AI abstains", shown.kind, False)


def rename_columns(sheet: Grid, matching: Matching) -> Grid:
    given = {role: source for role, source in matching.columns.items() if source in (ROW_NUMBER, *sheet["columns"])}
    picks: list[tuple[str, int | None]] = [(role, None) for role, source in given.items() if source == ROW_NUMBER]
    for at, column in enumerate(sheet["columns"]):
        names = sorted(column if role == column.lower() else role for role, source in given.items() if source == column)
        if not names and column not in matching.left_out:
            names = [_spare_name(column, sheet, matching)]
        picks += [(name, at) for name in names]
    rows = [[str(n) if at is None else row[at] for _, at in picks] for n, row in enumerate(sheet["rows"], 1)]
    return Grid(file=TABLE_FILE, columns=[name for name, _ in picks], rows=rows, numbers=sheet["numbers"])


def rename_and_unround(sheet: Grid, matching: Matching, tasks: Sequence[Task]) -> Grid:
    """The renamed table, with the truth and the scores as the workbook stores them. The rest stays as it is shown."""
    grid = rename_columns(sheet, matching)
    if "unrounded" not in sheet:
        return grid
    exact = rename_columns(with_all_digits(sheet), matching)
    place = {column.lower(): at for at, column in enumerate(grid["columns"])}
    rows = zip(grid["rows"], exact["rows"], tasks_of(grid, tasks), column_of(grid, "use"), strict=True)
    for row, exact_row, task, use in rows:
        if "truth" in place and use.lower() != "practice":  # Readers are shown a practice case's truth.
            row[place["truth"]] = exact_row[place["truth"]]
        if "advice" in place and task and takes_threshold(task.answer):
            row[place["advice"]] = exact_row[place["advice"]]
    return grid


def spare_columns(sheet: Grid, matching: Matching) -> dict[str, str]:
    """The sheet's columns that are matched to nothing, each with what the design would call it."""
    spare = (column for column in sheet["columns"] if column not in matching.columns.values())
    return {column: _spare_name(column, sheet, matching).lower() for column in spare}


def _spare_name(column: str, sheet: Grid, matching: Matching) -> str:
    """A column that loses its name to another is called `NAME_original`."""
    if column.lower() not in matching.columns:
        return column
    taken = {*matching.columns, *(name.lower() for name in sheet["columns"])}
    while column.lower() in taken:
        column += "_original"
    return column


def apply_matching(sheet: Grid, matching: Matching, tasks: Sequence[Task], files: Collection[str]) -> Grid:
    """What is already an answer or a file's path is left alone, so matching a matched table changes nothing."""
    grid = rename_and_unround(sheet, matching, tasks)
    place = {column.lower(): at for at, column in enumerate(grid["columns"])}
    for row, task in zip(grid["rows"], tasks_of(grid, tasks), strict=True):
        for column in ANSWER_COLUMNS:
            if task and column in place:
                row[place[column]] = _respelt(row[place[column]], task, column, matching)
    for column, paths in find_files(grid, column_roles(tasks), matching, FileFinder(files)).items():
        if column in place:
            for row, path in zip(grid["rows"], paths, strict=True):
                row[place[column]] = path
    return grid


def find_files(grid: Grid, wanted: Sequence[Role], matching: Matching, finder: FileFinder) -> dict[str, list[str]]:
    """The cells of each column of files, with the paths that were found. No explanation finds a view's file."""
    found: dict[str, list[str]] = {}
    viewed: set[str] = set()
    for role in sorted(wanted, key=lambda role: role.kind != "view"):
        if not role.names_files:
            continue
        names, folder = column_of(grid, role.column), matching.folders.get(role.column, "")
        if role.kind == "view":
            found[role.column] = finder.in_column(names, folder)
            viewed.update(found[role.column])
        elif role.kind == "similar":
            found[role.column] = [finder.in_similar(name, folder) for name in names]
        else:
            found[role.column] = finder.in_column(names, folder, taken=viewed)
    return found


def column_of(grid: Grid, name: str) -> list[str]:
    at = next((at for at, column in enumerate(grid["columns"]) if column.lower() == name.lower()), None)
    return [row[at] if at is not None else "" for row in grid["rows"]]


def tasks_of(grid: Grid, tasks: Sequence[Task]) -> list[Task | None]:
    """The task of each row."""
    named = {task.name: task for task in tasks}
    return [tasks[0] if len(tasks) == 1 else named.get(name.lower()) for name in column_of(grid, "task")]


def takes_threshold(answer: AnswerKind) -> bool:
    return len(answer.classes) == 2 and answer.positive_class in answer.classes


def score_in(cell: str) -> float | None:
    """A number, or a percentage as a share: `62%` is 0.62."""
    value = cells.parse_number(cell.removesuffix("%").strip())
    if value is None or not cell.endswith("%"):
        return value
    return float(Decimal(str(value)) / 100)  # In floats, 0.7 / 100 lies below a threshold of 0.007.


def advice_scores(grid: Grid, task: Task, tasks: Sequence[Task]) -> dict[str, float]:
    """Each cell of the task's advice that is a score and no answer, in a table that is renamed and not yet matched."""
    if not takes_threshold(task.answer):
        return {}
    advice = {cell for cell, its in zip(column_of(grid, "advice"), tasks_of(grid, tasks), strict=True) if its is task}
    scores = {cell: score_in(cell) for cell in advice if not task.answer.understands_cell(cell)}
    return {cell: score for cell, score in scores.items() if score is not None}


def threshold_faults(sheet: Grid, matching: Matching, tasks: Sequence[Task]) -> Iterator[Fault]:
    """A threshold that no score reaches, or that all do, is on another scale than the scores."""
    if not matching.thresholds:
        return
    grid = rename_and_unround(sheet, matching, tasks)
    for task in tasks:
        threshold, scores = matching.thresholds.get(task.name), advice_scores(grid, task, tasks)
        if threshold is None or not task.advice.in_case_table or len(scores) < 2:
            continue
        lowest, *_, highest = sorted(scores, key=scores.__getitem__)
        if not scores[lowest] < threshold <= scores[highest]:
            shown = f"{100 * threshold:g}%" if highest.endswith("%") else f"{threshold:g}"
            message = (
                f"The scores run from {lowest} to {highest}, so a threshold of {shown} gives every case the same "
                "advice. Give one between them."
            )
            yield Fault(message, TABLE_FILE, ("advice",), excusable=True)


def _respelt(cell: str, task: Task, column: str, matching: Matching) -> str:
    answer, threshold = task.answer, matching.thresholds.get(task.name)
    spellings = matching.spellings.get(task.name, {}).get(column, {})
    if (threshold is None and cell not in spellings) or answer.understands_cell(cell):
        return cell
    score = score_in(cell)
    if column == "advice" and threshold is not None and score is not None and takes_threshold(answer):
        return next(name for name in answer.classes if (name == answer.positive_class) == (score >= threshold))
    return spellings.get(cell, cell)
