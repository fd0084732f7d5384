"""Faults in the case table, the media that it names, and rates that it cannot meet exactly."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from studies.definition import cells
from studies.definition.base import UNCERTAIN, UNSTORABLE
from studies.definition.case_table.finder import FileFinder
from studies.definition.case_table.publishing import attribute_columns
from studies.definition.cases import USES, Case, Grid, share_of
from studies.definition.faults import Fault, closest, suggest
from studies.definition.study import Definition
from studies.definition.tasks import Task

MAX_CASES = 20_000
FORMULA_ERRORS = ("#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!")


@dataclass(frozen=True)
class MediumUse:
    """Where a medium is named, and as what: `view`, or the kind of explanation. `over` is its view's column."""

    path: str
    kind: str
    case: Case
    column: str
    over: str


@dataclass
class TableCheck:
    grid: Grid
    files: Collection[str]
    gives_advice: bool
    faults: list[Fault] = field(default_factory=list)
    notes: list[Fault] = field(default_factory=list)
    uses: list[MediumUse] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.columns = [column.lower() for column in self.grid["columns"]]
        self.paths = {*self.files, *cells.folders_of(self.files)}
        self.absent: set[str] = set()

    @cached_property
    def finder(self) -> FileFinder:
        return FileFinder(self.files)

    @cached_property
    def named(self) -> set[str]:
        return {cell for row in self.grid["rows"] for cell in row}

    def fault(self, message: str, case: Case | None = None, column: str = "") -> None:
        self.faults.append(
            Fault(message, self.grid["file"], (column,) if column else (), row=case.row if case else None)
        )

    def note(self, message: str) -> None:
        self.notes.append(Fault(message, self.grid["file"]))

    def has(self, column: str) -> bool:
        """Whether the column exists. Its absence is one fault, not one a row."""
        if column not in self.columns and column not in self.absent:
            self.absent.add(column)
            similar = closest(column, self.columns)
            self.fault(
                f"There is no column '{column}'. " + (f"Is it '{similar}'? Rename it." if similar else "Add it.")
            )
        return column in self.columns

    def filled(self, case: Case, column: str, remedy: str = "Fill it in.") -> bool:
        if case[column]:
            return True
        if self.has(column):
            self.fault(f"This cell is empty. {remedy}", case, column)
        return False

    def table(self, cases: Sequence[Case]) -> None:
        """What can be checked without the tasks."""
        if not 0 < len(cases) <= MAX_CASES:
            self.fault(f"It has {len(cases):,} cases. Give from 1 to {MAX_CASES:,}, one a row.")
            return
        for column, count in Counter(self.columns).items():
            if count > 1 or UNSTORABLE.search(column):
                self.fault(f"The column {column!r} occurs twice or holds an invisible character. Rename it.")
            may_be_use = "use" not in self.columns and all(case[column].lower() in ("", *USES) for case in cases)
            if may_be_use and any(case[column].lower() == "practice" for case in cases):
                self.fault(f"The column '{column}' marks practice cases, but only one called 'use' counts. Rename it.")
        if "truth" not in self.columns:
            self.note("There is no column 'truth', so accuracy cannot be analysed until one is supplied.")
        first_rows: dict[tuple[str, str], int] = {}
        for case in cases:
            if self.filled(case, "case") and first_rows.setdefault((case.task, case.id), case.row) != case.row:
                self.fault(f"'{case.id}' is also in row {first_rows[case.task, case.id]}. Rename one.", case, "case")
            if case.use not in USES:
                self.fault(f"'{case.use}' is no use of a case. {suggest(case.use, USES)}", case, "use")
            for column, cell in case.cells.items():
                if found := UNSTORABLE.search(cell):
                    self.fault(f"It holds the invisible character U+{ord(found[0]):04X}. Type it again.", case, column)
                if cell in FORMULA_ERRORS:
                    self.fault(f"A formula failed here ({cell}). Put in the value.", case, column)

    def tasks(self, tasks: Sequence[Task], cases: Sequence[Case]) -> None:
        names = [task.name for task in tasks]
        for case in cases:
            if case.task not in names and self.filled(case, "task"):
                self.fault(f"There is no task '{case.task}'. {suggest(case.task, names)}", case, "task")
        for task in tasks:
            self.task(task, [case for case in cases if case.task == task.name])

    def task(self, task: Task, cases: Sequence[Case]) -> None:
        counted = [case for case in cases if case.use == "study"]
        if len(counted) < (task.cases_per_reader or 1):
            self.fault(
                f"The task '{task.name}' has {len(counted)} cases and needs {task.cases_per_reader or 1}. Add some."
            )
        for column in filter(None, (*(fact.column for fact in task.facts), task.advice.confidence)):
            self.has(column)
        sound = [case for case in cases if self.labels(task, case)]
        for case in cases:
            for view in task.views:
                if self.filled(case, view.column):
                    self.media(case, view.column, "view")
        if self.gives_advice:
            for case in sound:
                self.explanations(task, case)
        for column in task.order_lists:
            self.order_list(column, counted)
        if len(sound) == len(cases):
            self.rates(task, counted)
            self.truths(task, counted)

    def labels(self, task: Task, case: Case) -> bool:
        """Check the truth and the advice, and say whether they can be built on."""
        before, needed = len(self.faults), []
        if case.use == "check" or (task.advice.needs_truth and self.gives_advice):
            needed.append(self.filled(case, "truth", "Attention checks and simulated advice need the truth."))
        if task.advice.in_case_table and self.gives_advice:
            needed.append(self.filled(case, "advice", f"Give the advice, or '{UNCERTAIN}' where the AI abstained."))
        for column, label, others in (("truth", case.truth, [""]), ("advice", case.advice, ["", UNCERTAIN])):
            if label in others:
                continue
            if label == UNCERTAIN or not task.answer.understands_cell(label):
                self.fault(task.answer.cell_problem(label), case, column)
        return all(needed) and len(self.faults) == before

    def explanations(self, task: Task, case: Case) -> None:
        problem = task.advice.case_problem(task, case)
        if problem:
            self.fault(problem, case)
        for shown, column, advice in task.advised_cells(case):
            optional = advice == UNCERTAIN and not case[column]
            if not optional and self.filled(case, column, f"Fill it in, or write '{cells.NOTHING}'."):
                over = task.views[shown.view - 1].column if shown.view <= len(task.views) else ""
                self.media(case, column, shown.kind, over)

    def media(self, case: Case, column: str, kind: str, over: str = "") -> None:
        try:
            paths = [cells.parse_path(case[column])] if kind == "view" else cells.media_in(kind, case[column])
        except ValueError as error:
            self.fault(f"{error}.", case, column)
            return
        for name in paths:
            if name in self.paths:
                self.uses.append(MediumUse(name, kind, case, column, over))
                continue
            self.fault(f"'{name}' is missing. {self.finder.remedy(name, self.named)}", case, column)

    def order_list(self, column: str, cases: Sequence[Case]) -> None:
        taken: set[tuple[str, float | None]] = set()
        for case in cases if self.has(column) else ():
            place = (case["batch"], cells.parse_number(case[column]))
            if place[1] is None or place in taken:
                self.fault(f"'{case[column]}' is no number, or is taken. Give each case its own.", case, column)
            taken.add(place)

    def truths(self, task: Task, cases: Sequence[Case]) -> None:
        """Signs of a slip: a class that is never right, and the same media under two truths."""
        truths = {case.truth for case in cases} - {""}
        unused = task.answer.merged_classes - truths - {UNCERTAIN}
        for name in sorted(unused) if truths else ():
            meant = closest(name, get_close_matches(name, truths, cutoff=0.85))
            if meant and not any(map(str.isdigit, name)):
                self.fault(f"No case's truth is '{name}', which an option counts as. Did you mean '{meant}'?")
            else:
                self.note(f"No case's truth is '{name}', so an option that counts as it is always wrong.")
        alike: dict[tuple[str, ...], Case] = {}
        for case in cases:
            first = alike.setdefault(tuple(case[column] for column in task.shown_columns), case)
            if first.truth and case.truth and first.truth != case.truth:
                self.note(f"Rows {first.row} and {case.row} show the same, and have different truths.")
                break

    def rates(self, task: Task, cases: Sequence[Case]) -> None:
        seen = task.cases_per_reader or len(cases)
        counts = [("withheld share", task.advice.withhold, seen, share_of(seen, task.advice.withhold))]
        if self.gives_advice:
            for group in task.advice.rate_groups(task.answer, cases):
                counts.append((group.name, group.rate, len(group.cases), group.right_count))
        for name, rate, total, count in counts:
            if total and abs(count - rate * total) > 1e-6:
                used = f"{count} of {total}, {count / total:.1%}, will be used"
                self.note(f"Task '{task.name}': {total} cases allow no {name} of exactly {rate:.1%}; {used}.")

    def batches(self, study: Definition, cases: Sequence[Case]) -> None:
        count = study.schedule.batches
        counted = [case for case in cases if case.use == "study"]
        if "batch" in self.columns and count > 1:
            for case in counted:
                if cells.parse_number(case["batch"]) not in range(1, count + 1):
                    self.fault(f"'{case['batch']}' is no batch. Give a number from 1 to {count}.", case, "batch")

    def names(self, study: Definition, reserved: Collection[str]) -> None:
        """Columns travel into the decision table, beside the readers' answers."""
        asked = {question.name for question in study.reader_questions}
        for column in attribute_columns(study, self.grid):
            if column in asked or column in reserved:
                self.fault(f"The decision table has its own column '{column}'. Rename this one.")
