"""The page that matches a spreadsheet's columns, spellings and file names to what the design needs."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse, QueryDict
from pydantic import ValidationError

from frontend.console.pages import number_in
from studies.definition.case_table.matching import Matching, column_of, rename_and_unround, score_in, spare_columns
from studies.definition.cases import Grid
from studies.drafts.contents import sheet_of
from studies.drafts.review import Review, review_draft
from studies.editing.columns import choose_columns
from studies.models import Study
from studies.permissions import Access, Permission, needs
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

from .column_rows import rows_for, samples
from .frame import redirect_after_save, setup_page
from .spellings import spellings_for


@dataclass
class Choices:
    """`kept` is what `keep_columns` lists. `thresholds` are as they were typed, by task."""

    matching: Matching
    kept: list[str]
    thresholds: dict[str, str] = field(default_factory=dict)


class Spare(NamedTuple):
    """A column that the design does not read. `planned` says that the analysis plan groups by it."""

    name: str
    kept: bool
    planned: bool
    samples: list[str]


@needs(Permission.EDIT)
def match(request: HttpRequest, access: Access) -> HttpResponse:
    found = review_draft(access.study)
    sheet = sheet_of(found.draft)
    if not sheet.grid or not found.tasks:
        return setup_page(request, access, found, "columns")
    choices, refusal = Choices(Matching.model_validate(sheet.matching), _listed(found, "keep_columns")), ""
    if request.method == "POST":
        try:
            choices = _posted(request.POST, found, sheet.grid, choices.matching)
            if not request.htmx:  # type: ignore[attr-defined]
                if choices.thresholds.keys() - choices.matching.thresholds.keys():
                    raise Refused("Give the threshold as a number.")
                choose_columns(access.study, choices.matching, choices.kept, number_in(request.POST, "revision"))
                return redirect_after_save(request, access.study, "columns")
        except ValidationError:
            refusal = "A column’s name or a value is too long, or holds an invisible character."
        except Refused as refused:
            refusal = str(refused)
    context = _form(found, sheet.grid, choices, is_posted=request.method == "POST")
    return setup_page(request, access, found, "columns", refusal=refusal, **context)


def _listed(found: Review, *key: str) -> list[str]:
    """A list of columns in the design, which may have faults elsewhere."""
    value = found.draft.data
    for part in key:
        value = value.get(part) or {}
    return [str(column).lower() for column in value]


def _posted(post: QueryDict, found: Review, sheet: Grid, stored: Matching) -> Choices:
    def named(prefix: str) -> dict[str, str]:
        return {key.removeprefix(prefix): post.get(key, "") for key in post if key.startswith(prefix)}

    spellings: dict[str, dict[str, dict[str, str]]] = {}
    for key, meaning in named("means:").items():
        task, _, rest = key.partition(":")
        column, _, cell = rest.partition(":")
        if meaning:
            spellings.setdefault(task, {}).setdefault(column, {})[cell] = meaning
    typed = {task: text.strip() for task, text in named("threshold:").items() if text.strip()}
    thresholds = {task: _threshold(text, task in post.getlist("percent")) for task, text in typed.items()}
    matching = Matching(
        columns=named("column:"),
        spellings=spellings,
        thresholds={task: value for task, value in thresholds.items() if value is not None},
        folders={column: folder for column, folder in named("folder:").items() if folder},
    )
    kept = [own for name, own in spare_columns(sheet, matching).items() if name in post.getlist("keep")]
    if "keep_case_ids" in post:
        kept.append("case")
    # What was left out of an earlier table stays out of any later one.
    absent = [name for name in stored.left_out if name not in sheet["columns"]]
    left_out = absent + _left_out(found, sheet, matching, kept)
    return Choices(matching.model_copy(update={"left_out": left_out}), kept, typed)


def _threshold(text: str, in_percent: bool) -> float | None:
    text = text.replace(",", ".")
    return score_in(f"{text.removesuffix('%')}%" if in_percent else text)


def _left_out(found: Review, sheet: Grid, matching: Matching, kept: list[str]) -> list[str]:
    """What is not published leaves the study too, unless the study was launched with it."""
    staying = {*kept, *_listed(found, "analysis", "by")}
    if found.study.state != Study.State.DRAFT:
        staying.update(column.lower() for column in protocol_of(found.study).grid["columns"])
    return [name for name, own in spare_columns(sheet, matching).items() if own not in staying]


def _form(found: Review, sheet: Grid, choices: Choices, is_posted: bool) -> dict[str, Any]:
    rows = rows_for(found, sheet, choices.matching, guessing=not is_posted)
    shown = choices.matching.model_copy(update={"columns": {row.role.column: row.source for row in rows}})
    spellings = spellings_for(rename_and_unround(sheet, shown, found.tasks), found.tasks, shown, choices.thresholds)
    planned = _listed(found, "analysis", "by")
    spare = [
        Spare(name, own in choices.kept or own in planned, own in planned, samples(column_of(sheet, name)))
        for name, own in spare_columns(sheet, shown).items()
    ]
    left_out_now = {column.name for column in spare}.intersection(choices.matching.left_out)
    has_guesses = any(row.guessed or row.guessed_folder for row in rows) or any(one.guessed for one in spellings)
    return {
        "sheet": sheet,
        "rows": [row for row in rows if row.prominent],
        "optional": [row for row in rows if not row.prominent],
        "spellings": spellings,
        "spare": spare,
        "keep_case_ids": "case" in choices.kept,
        "has_guesses": has_guesses,
        "unsaved": is_posted or has_guesses or left_out_now != set(_left_out(found, sheet, shown, choices.kept)),
    }
