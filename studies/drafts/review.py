"""A draft as it stands: its faults, what is still being prepared, and after launch what it would change."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from studies.definition.case_table.matching import Matching, threshold_faults
from studies.definition.checks.check import Checked, check
from studies.definition.faults import Fault
from studies.definition.study_file import parsing
from studies.definition.tasks import Task
from studies.media.study import add_media_faults
from studies.models import Draft, Sheet, Study
from studies.protocol.frozen import Protocol
from studies.protocol.pending import Change, differences
from studies.versions.proposed import CLOSED, comes_too_late, correction_faults, excuse_inherited_faults
from studies.versions.protocols import protocol_of

from .contents import ASIDE, DraftPart, paths_of, sheet_of
from .open_questions import Questions, open_questions


@dataclass
class Review:
    """`checked` leaves out the media that are not prepared yet, and `unprepared` counts them."""

    study: Study
    draft: Draft
    paths: list[str]
    checked: Checked
    media_faults: list[Fault]
    unprepared: int
    questions: Questions

    @cached_property
    def tasks(self) -> list[Task]:
        return (
            self.checked.definition.tasks if self.checked.definition else parsing.parse_definition(self.draft.data)[1]
        )

    @cached_property
    def protocol(self) -> Protocol | None:
        """The draft as a protocol, if its design and its table can be read."""
        checked, media = self.checked, self.draft.media
        if not checked.definition or not checked.grid:
            return None
        digests = {use.path: media[use.path]["digest"] for use in checked.uses}
        protocol = Protocol(checked.definition, checked.grid, digests, checked.definition.seed or 0)
        if self.study.state == Study.State.DRAFT:
            return protocol
        in_force = protocol_of(self.study)
        return replace(protocol, seed=in_force.seed).in_format(in_force.format)

    @cached_property
    def changes(self) -> list[Change]:
        if self.study.state == Study.State.DRAFT or not self.protocol:
            return []
        truth = self.study.truths.latest("number")
        return list(differences(protocol_of(self.study), truth.labels, truth.excluded, self.protocol))

    @cached_property
    def faults(self) -> list[Fault]:
        """After launch, these include what no correction may change."""
        if self.checked.faults or not self.changes or not self.protocol:
            return self.checked.faults
        in_force = protocol_of(self.study)
        faults = correction_faults(self.study, in_force, self.protocol)
        if not faults and comes_too_late(self.study, in_force, self.protocol):
            return [Fault(CLOSED, file="")]
        return faults

    @cached_property
    def changed_parts(self) -> list[DraftPart]:
        """After launch: those that can be taken back."""
        sheet = sheet_of(self.draft)
        now = {"grid": sheet.grid, "matching": sheet.matching, "entered": sheet.entered}
        before = sheet.in_force or now
        is_entered = _entered_values(now["entered"]) != _entered_values(before["entered"])
        # Saving the Columns page writes the matching out in full, which by itself changes no cell.
        cells = {change.key[-1] for change in self.changes if change.part in ("case", "table")}
        if is_entered:
            cells -= {"truth", "excluded"}
        is_rematched = now["matching"] != before["matching"] and bool(cells)
        changed: dict[DraftPart, bool] = {
            "design": any(change.part == "design" for change in self.changes),
            "table": bool(sheet.offered) or now["grid"] != before["grid"] or is_rematched,
            "truth": is_entered,
            "files": bool(self.questions.loose) or any(path.startswith(ASIDE) for path in self.draft.media),
        }
        return [part for part in changed if changed[part]]

    @property
    def ready(self) -> bool:
        return not self.faults and not self.unprepared


def _entered_values(entered: list[dict[str, Any]]) -> set[tuple[str, ...]]:
    return {(entry["task"], entry["case"], entry["column"], entry["value"]) for entry in entered}


def review_draft(study: Study) -> Review:
    draft, paths = Draft.objects.get(study=study), paths_of(study)
    checked = check(draft.data, draft.grid, paths)
    named = {use.path for use in checked.uses}
    unprepared = named - draft.media.keys()
    checked.uses = [use for use in checked.uses if use.path not in unprepared]
    questions = open_questions(study, paths, named)
    of_files = add_draft_faults(study, draft, checked, questions)
    media_faults = [fault for fault in checked.faults if fault in of_files]
    return Review(study, draft, paths, checked, media_faults, len(unprepared), questions)


def add_draft_faults(study: Study, draft: Draft, checked: Checked, questions: Questions) -> set[Fault]:
    """Add what only the server knows of a draft, and return those of the faults that concern its files."""
    if study.state == Study.State.DRAFT:
        checked.faults += _matching_faults(study, draft)
    of_the_table = set(checked.faults)
    add_media_faults(checked, draft.media)
    checked.faults[:0] = questions.faults
    of_files = set(checked.faults) - of_the_table
    if study.state != Study.State.DRAFT:
        excuse_inherited_faults(study, checked, draft.media)
    return of_files


def _matching_faults(study: Study, draft: Draft) -> list[Fault]:
    sheet = Sheet.objects.only("matching").filter(study=study).first()
    if not sheet or not sheet.matching.get("thresholds"):
        return []
    _, tasks, _ = parsing.parse_definition(draft.data)
    return list(threshold_faults(sheet.grid, Matching.model_validate(sheet.matching), tasks))
