"""The sheet behind a draft's case table: as uploaded, with its matching, and with what was entered over it."""

from collections.abc import Collection, Iterable, Iterator
from copy import deepcopy
from dataclasses import asdict, replace
from typing import Any

from studies.definition.case_table.entries import (
    ENTERED_COLUMNS,
    Entry,
    attach_entries,
    detach_entries,
    value_of,
    with_entries,
)
from studies.definition.case_table.matching import ANSWER_COLUMNS, ROW_NUMBER, Matching, apply_matching
from studies.definition.case_table.reading import read_cases
from studies.definition.cases import Grid
from studies.definition.checks.check import Checked
from studies.definition.faults import Fault
from studies.definition.study_file import parsing
from studies.models import Draft, Sheet, Study
from studies.protocol.frozen import Protocol
from studies.protocol.pending import differences
from studies.versions.older_folders import has_become
from studies.versions.protocols import protocol_of

from .contents import entries_of


def store_entries(sheet: Sheet, entries: Iterable[Entry]) -> None:
    sheet.entered = [asdict(entry) for entry in entries]


def make_table(study: Study, draft: Draft, sheet: Sheet, paths: Collection[str]) -> None:
    """Make the draft's table from the sheet, its matching and its entries."""
    _, tasks, _ = parsing.parse_definition(draft.data)
    matching = Matching.model_validate(sheet.matching)
    draft.grid = sheet.grid and apply_matching(sheet.grid, matching, tasks, paths)
    if draft.grid and sheet.entered:
        # After launch the rows keep their order, so their numbers are as good as ids.
        numbered = matching.columns.get("case") == ROW_NUMBER and study.state == Study.State.DRAFT
        entries = attach_entries(entries_of(sheet), tasks, read_cases(tasks, draft.grid), numbered)
        store_entries(sheet, entries)
        draft.grid = with_entries(draft.grid, entries)


def take_table(sheet: Sheet, draft: Draft, grid: Grid, with_design: bool = False) -> None:
    """Put another table in the sheet's place. One that comes with its design may be of another study altogether."""
    entries = detach_entries(entries_of(sheet))
    if with_design:
        sheet.matching = _unmatched(sheet, draft.grid)
        if not sheet.in_force:
            entries = [replace(entry, by_content=True) for entry in entries]
    else:
        sheet.matching = _carried_over(sheet, grid, draft)
    sheet.grid, sheet.offered = grid, []
    store_entries(sheet, entries)


def _unmatched(sheet: Sheet, table: Grid | None) -> dict[str, Any]:
    """The matching for a table in the study's own words. Columns that were left out, such as names, stay out."""
    own = table["columns"] if table else ()
    return {"left_out": [name for name in sheet.matching.get("left_out", ()) if name not in own]}


def _carried_over(sheet: Sheet, grid: Grid, draft: Draft) -> dict[str, Any]:
    """As much of the last table's matching as suits this one. What was left out stays out."""
    columns, before = sheet.matching.get("columns", {}), sheet.grid["columns"] if sheet.grid else []
    if draft.grid and grid["columns"] == draft.grid["columns"] != before:
        return _unmatched(sheet, draft.grid)  # The study's own table, downloaded and filled in.
    # "No such column" was said of the last table. This one may bring it, as it does with later truth.
    new = {name.lower() for name in grid["columns"] if name not in before}
    kept = {
        role: name
        for role, name in columns.items()
        if name in (ROW_NUMBER, *grid["columns"]) or not (name or role in new)
    }
    same = all(columns.get(role) == kept.get(role) or not columns[role] for role in ANSWER_COLUMNS)
    return {**sheet.matching, "columns": kept, **({} if same else {"spellings": {}, "thresholds": {}})}


def remember_in_force(study: Study, draft: Draft, sheet: Sheet) -> None:
    """Before a launched study's first change since its last correction, note what there is to go back to.

    Truth that came after launch counts as entered from here on, however it came, so that no older table takes it back.
    """
    entries = [replace(entry, by_content=False) for entry in entries_of(sheet)]
    entered = {(entry.task, entry.case, entry.column) for entry in entries}
    later = [entry for entry in _later_truth(study) if (entry.task, entry.case, entry.column) not in entered]
    if later:
        cases = read_cases(protocol_of(study).definition.tasks, draft.grid)
        places = {(case.task, case.id): index for index, case in enumerate(cases)}
        for entry in later:
            index = places.get((entry.task, entry.case))
            if index is not None and value_of(cases[index], entry.column) == entry.value:
                entries.append(replace(entry, index=index, in_table=entry.value, overrides=""))
    store_entries(sheet, entries)
    sheet.in_force = deepcopy({"grid": sheet.grid, "matching": sheet.matching, "entered": sheet.entered})


def _later_truth(study: Study) -> Iterator[Entry]:
    """Where the truth in force is not that of the launch."""
    truth = study.truths.latest("number")
    for case in protocol_of(study).cases.values():
        for column, in_force in zip(ENTERED_COLUMNS, (truth.labels, truth.excluded), strict=True):
            value, at_launch = in_force.get(case.task, {}).get(case.id, ""), value_of(case, column)
            if case.use == "study" and value != at_launch:
                yield Entry(column, value, case.task, case.id, overrides=at_launch)


def restore_table(sheet: Sheet) -> None:
    sheet.grid, sheet.matching, sheet.offered = sheet.in_force["grid"], sheet.in_force["matching"], []
    store_entries(sheet, detach_entries(entries_of(sheet)))


def restore_entries(sheet: Sheet) -> None:
    store_entries(sheet, detach_entries(Entry(**entry) for entry in sheet.in_force["entered"]))


def ensure_in_force(study: Study, draft: Draft, sheet: Sheet, paths: Collection[str]) -> None:
    """A sheet that an earlier release left may no longer give the table in force. The protocol's own then serves."""
    make_table(study, draft, sheet, paths)
    protocol, truth = protocol_of(study), study.truths.latest("number")
    restored = Protocol(protocol.definition, draft.grid, protocol.media, protocol.seed)
    if any(differences(protocol, truth.labels, truth.excluded, restored)):
        sheet.grid, sheet.matching = deepcopy(protocol.grid), _unmatched(sheet, protocol.grid)
        store_entries(sheet, _later_truth(study))
        sheet.in_force = None


def entries_taken_back(study: Study, checked: Checked) -> Iterator[Fault]:
    """A folder takes the sheet's place, entries and all. So it must not be older than they are."""
    assert checked.grid
    sheet = Sheet.objects.only("entered").filter(study=study).first() or Sheet()
    cases = {(case.task, case.id): case for case in checked.cases}
    for entry in entries_of(sheet):
        case = cases.get((entry.task, entry.case))
        if case and entry.differs and value_of(case, entry.column) in {"", entry.in_table} - {entry.value}:
            yield Fault(has_become(entry.value), checked.grid["file"], (entry.column,), row=case.row)
