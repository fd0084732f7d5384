"""A draft as it stands: its faults, what is still being prepared, and after launch what it would change."""

from dataclasses import dataclass, replace
from functools import cached_property

from studies.definition import schema
from studies.definition.check import Checked, check
from studies.definition.faults import Fault
from studies.definition.tasks import Task
from studies.media.study import add_media_faults
from studies.models import Draft, Study
from studies.protocol.frozen import Protocol
from studies.protocol.pending import Change, differences

from .corrections import CLOSED, comes_too_late, correction_faults, excuse_inherited_faults
from .drafts import paths_of
from .protocols import protocol_of


@dataclass
class Review:
    """`checked` leaves out the media that are not prepared yet, and `unprepared` counts them."""

    study: Study
    draft: Draft
    paths: list[str]
    checked: Checked
    media_faults: list[Fault]
    unprepared: int

    @cached_property
    def tasks(self) -> list[Task]:
        return self.checked.definition.tasks if self.checked.definition else schema.validate(self.draft.data)[1]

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

    @property
    def ready(self) -> bool:
        return not self.faults and not self.unprepared


def review(study: Study) -> Review:
    draft, paths = Draft.objects.get(study=study), paths_of(study)
    checked = check(draft.data, draft.grid, paths)
    unprepared = {use.path for use in checked.uses} - draft.media.keys()
    checked.uses = [use for use in checked.uses if use.path not in unprepared]
    without_media = set(checked.faults)
    add_media_faults(checked, draft.media)
    if study.state != Study.State.DRAFT:
        excuse_inherited_faults(study, checked, draft.media)
    media_faults = [fault for fault in checked.faults if fault not in without_media]
    return Review(study, draft, paths, checked, media_faults, len(unprepared))
