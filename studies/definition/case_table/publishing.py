"""Which parts of the case table may be published. No column is judged by its name: what was not chosen stays out."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from studies.definition import cells
from studies.definition.cases import Case, Grid
from studies.definition.faults import Fault, suggest
from studies.definition.study import Definition
from studies.definition.tasks import Task

from .finder import EXTENSION
from .matching import Role, column_roles

CODE = "anon-"
# A word and a number that is too short to be a record number or a date.
SERIAL_ID = re.compile(r"(?P<word>[^\W\d]*[-. ]?)\d{1,3}")


def roles_in(study: Definition, task: Task) -> list[Role]:
    """The columns that the design reads for the cases of one task."""
    found = column_roles([task], study.gives_advice)
    if len(study.tasks) > 1:
        found.append(Role("task", "Task"))
    return found


def chosen_columns(study: Definition) -> set[str]:
    """The columns that the researcher chose to publish, or to group the results by."""
    return {*study.keep_columns, *(study.analysis.by or ())}


def published_columns(study: Definition, grid: Grid) -> list[str]:
    wanted = {role.column for task in study.tasks for role in roles_in(study, task)} | chosen_columns(study)
    return [column.lower() for column in grid["columns"] if column.lower() in wanted]


def attribute_columns(study: Definition, grid: Grid) -> list[str]:
    """The published columns that describe a case: not its media, its explanations or its bookkeeping."""
    used = {"case", "task", "truth", "advice", "use", "feedback", "excluded"}
    for task in study.tasks:
        used |= {*(view.column for view in task.views), *task.order_lists, task.advice.confidence or ""}
        used |= task.advice_columns
    return [column for column in published_columns(study, grid) if column not in used]


def case_codes(study: Definition, cases: Sequence[Case]) -> dict[tuple[str, str], str]:
    """What each case is called in public, by its task and its own id."""
    codes = _numbered([case.id for case in cases], CODE)
    names: dict[tuple[str, str], str] = {}
    for task in study.tasks:
        of_task = [case for case in cases if case.task == task.name]
        if "case" in study.keep_columns:
            own_ids = {case.id for case in of_task}
        elif any(case.id.casefold() in _other_names(task, case) for case in of_task):
            own_ids = set()
        else:
            own_ids = _serial_ids(of_task)
        names |= {(task.name, case.id): case.id if case.id in own_ids else codes[case.id] for case in of_task}
    return names


def with_safe_draw_names(cases: Sequence[Case]) -> list[Case]:
    """The seed is published, so a draw from an id that may be a patient's would let anyone test a guess at it.

    These names rest only on what no correction can change.
    """
    serial = {task: _serial_ids([case for case in cases if case.task == task]) for task in {c.task for c in cases}}
    return [
        case if case.id in serial[case.task] else replace(case, draw_name=f"{CODE}{place}")
        for place, case in enumerate(cases, 1)
    ]


def patient_codes(cases: Sequence[Case]) -> dict[str, str]:
    return _numbered([case["patient"] for case in cases], f"{CODE}p")


def _numbered(values: Sequence[str], prefix: str) -> dict[str, str]:
    """Each value is called after the place where it first stands.

    Nothing of the value goes into its code, so no guess can be tested. Rows keep their order after launch.
    """
    width = max(3, len(str(len(values))))
    codes: dict[str, str] = {}
    for place, value in enumerate(values, 1):
        if value:
            codes.setdefault(value, f"{prefix}{place:0{width}}")
    return codes


def _serial_ids(cases: Sequence[Case]) -> set[str]:
    """The ids that only count a task's cases, as `knee01` and `knee02` do."""
    counted = [case for case in cases if case.use == "study"]
    words = {_word_of(case.id) for case in counted}
    if len(counted) < 2 or len(words) > 1 or words & {None, CODE}:
        return set()
    return {case.id for case in cases if _word_of(case.id) in words}


def _word_of(case_id: str) -> str | None:
    match = SERIAL_ID.fullmatch(case_id)
    return match["word"] if match else None


def _other_names(task: Task, case: Case) -> set[str]:
    """The case's patient, and the names of the files and folders of its views."""
    names = {case["patient"]}
    for view in task.views:
        names.update(re.split(r"[/\\]", EXTENSION.sub("", case[view.column])))
    return {name.casefold() for name in names}


def kept_column_faults(study: Definition, grid: Grid, cases: Sequence[Case], files: Collection[str]) -> Iterator[Fault]:
    """Paths and patients' own ids are never published, whichever column holds them."""
    if not study.keep_columns:
        return
    columns = [column.lower() for column in grid["columns"]]
    paths = {*files, *(path.rpartition("/")[2] for path in files if EXTENSION.search(path))}
    paths |= {folder for folder in cells.folders_of(files) if "/" in folder}
    media_columns = {role.column for role in column_roles(study.tasks) if role.names_files}
    with_patient = [case for case in cases if case["patient"]]
    for column in study.keep_columns:
        if column not in columns:
            message = f"The case table has no column '{column}'. {suggest(column, columns)}"
        elif column in media_columns or any(case[column].replace("\\", "/") in paths for case in cases):
            message = f"'{column}' holds the names of files, which are never published. Do not keep it."
        elif with_patient and all(case[column] == case["patient"] for case in with_patient):
            message = f"'{column}' holds the patients' own ids, which are published only as codes. Do not keep it."
        else:
            continue
        yield Fault(message, key=("keep_columns",), excusable=True)
