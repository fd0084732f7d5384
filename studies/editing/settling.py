"""Answering what an upload left open: where loose files go, which sheet has the cases, and whose truth holds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from django.contrib.auth.models import User

from studies.audit.recording import record_action
from studies.definition.case_table.namesakes import LOOSE, path_and_its_folders
from studies.definition.checks.check import check
from studies.definition.faults import FaultyStudy
from studies.drafts.contents import entries_of, paths_of
from studies.drafts.files import replace_files
from studies.drafts.open_questions import loose_media
from studies.drafts.sheets import store_entries, take_table
from studies.models import Draft, Sheet, Source, Study
from studies.refusals import Refused

from . import archives
from .changes import changing_draft

TruthSide = Literal["entered", "table"]
DISCARD = ""


def settle_open_questions(
    study: Study,
    revision: int | None = None,
    by: User | None = None,
    *,
    files: Mapping[str, str] | None = None,
    sheet: int | None = None,
    truth: TruthSide | None = None,
) -> Draft:
    """`files` gives a loose file the path that it replaces, its own name to add it as it is, or `DISCARD`.

    `sheet` is a place among the sheets on offer, from 0. `truth` says which side holds wherever they disagree.
    """
    with changing_draft(study, revision) as (draft, current):
        if files:
            _place(study, draft, files)
            record_action(study, by, "files placed", files=len(files))
        if truth:
            _decide(current, truth)
        if sheet is not None:
            if sheet not in range(len(current.offered)):
                raise Refused("There is no such sheet to choose.", "invalid")
            take_table(current, draft, current.offered[sheet])
    return draft


def _place(study: Study, draft: Draft, targets: Mapping[str, str]) -> None:
    paths = paths_of(study)
    loose = loose_media(study, paths, (use.path for use in check(draft.data, draft.grid, paths).uses))
    for name, target in targets.items():
        if name not in loose:
            raise Refused(f"No file '{name}' waits for its place.", "invalid")
        if target not in (DISCARD, name, *loose[name]):
            raise Refused(f"'{name}' cannot replace '{target}', which is no medium of that name.", "invalid")
    places = Counter(target for target in targets.values() if target != DISCARD)
    if twice := [target for target, count in places.items() if count > 1]:
        raise Refused(f"Two files would replace '{twice[0]}'. Discard one.", "invalid")

    gone = [path for path in paths if places.keys() & path_and_its_folders(path)]
    moved = []
    for source in study.sources.filter(path__startswith=LOOSE):
        path = source.path.removeprefix(LOOSE)
        for name in targets.keys() & path_and_its_folders(path):
            gone.append(source.path)
            if targets[name] != DISCARD:
                moved.append(
                    Source(path=targets[name] + path.removeprefix(name), digest=source.digest, size=source.size)
                )
    try:
        archives.check_total({*paths}.difference(gone).union(source.path for source in moved), size=0)
    except FaultyStudy as faulty:
        raise Refused(str(faulty), "invalid") from faulty
    prepared = {target: draft.media.get(LOOSE + name) for name, target in targets.items() if target != DISCARD}
    replace_files(study, draft, gone, moved)
    draft.media |= {target: medium for target, medium in prepared.items() if medium and not medium["faults"]}


def _decide(sheet: Sheet, side: TruthSide) -> None:
    """An entry whose case has left the table stays open until the table is taken. It may only lack its matching."""
    entries = []
    for entry in entries_of(sheet):
        if not entry.disputed:
            entries.append(entry)
        elif side == "entered":
            entries.append(replace(entry, overrides=entry.in_table or entry.overrides))
        elif entry.index is not None:
            entries.append(replace(entry, value=entry.in_table, overrides=entry.value))
    store_entries(sheet, entries)
