"""What a launched study's draft would make of it, and what stands in the way."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import replace

from django.db.models import F

from studies.definition.cases import Grid
from studies.definition.checks.check import Checked, check
from studies.definition.checks.ignored import ignored_keys
from studies.definition.faults import Fault, Key
from studies.media.paths import Prepared
from studies.media.study import add_media_faults
from studies.models import Medium, PlannedStep, Study
from studies.protocol.changes import VERSIONED_APART, impossible_changes
from studies.protocol.frozen import Protocol

from .protocols import protocol_of

CLOSED = "The study is closed. Only its truth, its excluded cases and the columns that it publishes can still change."


def correction_faults(study: Study, old: Protocol, new: Protocol) -> list[Fault]:
    """What `new` changes that no correction may. What a case shows can change until someone has answered on it."""
    if not impossible_changes(old, new, seen=old.cases):
        return []
    answered = PlannedStep.objects.filter(reader__study=study, index__lt=F("reader__position")).exclude(case="")
    return impossible_changes(old, new, set(answered.values_list("task", "case").distinct()))


def next_version(old: Protocol, new: Protocol) -> Protocol:
    """Plans are drawn from the truth as it was at launch, so that every reader meets the same simulated advice."""
    grid = _with_truth_of(old.grid, new.grid) | {"file": old.grid["file"], "numbers": old.grid["numbers"]}
    return replace(new, grid=grid, media={**old.media, **new.media})


def comes_too_late(study: Study, old: Protocol, new: Protocol) -> bool:
    """Whether it changes how a closed study was run."""
    if study.state != Study.State.CLOSED:
        return False
    definition = new.definition.model_copy(update={"keep_columns": old.definition.keep_columns})
    return next_version(old, replace(new, definition=definition)).canonical() != old.canonical()


def excuse_inherited_faults(study: Study, checked: Checked, media: Mapping[str, Prepared]) -> None:
    """A correction passes every check that a launch does, except where the study already runs with that fault.

    An earlier release may have launched it, or a later truth may have brought the fault.
    """
    if not any(fault.excusable for fault in checked.faults):
        return
    protocol = protocol_of(study)
    in_force, media_in_force = _check_in_force(protocol, checked.grid)
    inherited = set(_identities(in_force, media_in_force).values())
    identities = _identities(checked, media)
    excused = {fault for fault, identity in identities.items() if identity in inherited}
    checked.notes[:0] = [fault for fault in checked.faults if fault in excused]
    checked.faults = [fault for fault in checked.faults if fault not in excused]
    excuse_ignored_keys(checked)


def excuse_ignored_keys(checked: Checked) -> None:
    """In a launched study's notes. To remove such a key would be a change of plan, so its remedy does not hold."""
    ignored = ignored_keys(checked.definition, checked.cases) if checked.definition else []
    for at, note in enumerate(checked.notes):
        if replace(note, line=None) in ignored:
            cause = note.message.partition(". ")[0]
            checked.notes[at] = replace(note, problem=f"{cause}. The study was launched with this, and it can stay.")


def _check_in_force(protocol: Protocol, draft_grid: Grid | None) -> tuple[Checked, dict[str, Prepared]]:
    """With the draft's truth, which is recorded whatever it does to the plan."""
    grid = protocol.grid
    if draft_grid and len(draft_grid["rows"]) == len(grid["rows"]):
        grid = _with_truth_of(draft_grid, grid)
    stored = Medium.objects.in_bulk(set(protocol.media.values()))
    media = {
        path: Prepared(digest=digest, manifest=stored[digest].manifest, faults=[], warnings=stored[digest].warnings)
        for path, digest in protocol.media.items()
    }
    checked = check(protocol.definition.model_dump(mode="json", exclude_defaults=True), grid, media)
    add_media_faults(checked, media)
    return checked, media


def _identities(checked: Checked, media: Mapping[str, Prepared]) -> dict[Fault, Hashable]:
    """An excusable fault stays the same one while its place, its file and its words do. Its figures may move."""
    cases = {case.row: (case.task, case.id) for case in checked.cases}
    files: dict[tuple[int, Key], str] = {
        (use.case.row, (use.column,)): media[use.path]["digest"] for use in checked.uses if use.path in media
    }
    identities: dict[Fault, Hashable] = {}
    for fault in checked.faults:
        if fault.excusable:
            row, words = fault.row or 0, re.sub(r"\d+", "", fault.message)
            identities[fault] = (fault.key, cases.get(row), files.get((row, fault.key)), words)
    return identities


def _with_truth_of(source: Grid, grid: Grid) -> Grid:
    """`grid` with the truth and the exclusions of `source`, and its columns in the order of that."""
    columns = {name: cells for name, cells in _by_column(grid).items() if name.lower() not in VERSIONED_APART}
    columns |= {name: cells for name, cells in _by_column(source).items() if name.lower() in VERSIONED_APART}
    names = [name for name in dict.fromkeys([*source["columns"], *columns]) if name in columns]
    rows = [list(row) for row in zip(*(columns[name] for name in names), strict=True)]
    return Grid(file=grid["file"], columns=names, rows=rows, numbers=grid["numbers"])


def _by_column(grid: Grid) -> dict[str, tuple[str, ...]]:
    return dict(zip(grid["columns"], zip(*grid["rows"], strict=True), strict=True))
