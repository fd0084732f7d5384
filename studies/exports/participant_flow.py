"""The participant flow: what became of everyone who was invited, as CONSORT asks."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from studies.models import Reader

from .decisions import BY_HAND, CHECKS, TOO_FAST, DecisionTable

State = Reader.State
EXCLUDED = {BY_HAND: "Excluded with a reason", CHECKS: "Failed attention checks", TOO_FAST: "Answered too fast"}
BEFORE_ALLOCATION = {State.SCREENED_OUT: "Screened out", State.FULL: "Over quota", State.WITHDRAWN: "Withdrew"}
AFTER_ALLOCATION = {
    State.WITHDRAWN: "Withdrew",
    State.REPLACED: "Stopped and was replaced",
    State.FINISHED: "No decision to analyse",
}
ERASED = "Answers erased"


@dataclass
class Stage:
    """Those who came this far, and why some of them came no further."""

    label: str
    count: int = 0
    lost: Counter[str] = field(default_factory=Counter)

    def keeps(self, reason: str) -> bool:
        self.count += 1
        if reason:
            self.lost[reason] += 1
        return not reason

    @property
    def kept(self) -> int:
        return self.count - self.lost.total()


@dataclass
class Flow:
    stages: list[Stage]
    arms: list[Stage]

    def rows(self) -> Iterator[tuple[str, str, int]]:
        """The stage, the reason for going no further or nothing, and the readers."""
        for stage in (*self.stages, *self.arms):
            yield stage.label, "", stage.count
            yield from ((stage.label, reason, count) for reason, count in stage.lost.most_common())
        yield "Analysed", "", sum(arm.kept for arm in self.arms)


def participant_flow(table: DecisionTable) -> Flow:
    """Call it once the table's rows have been read, so that "analysed" means what it means in the report."""
    readers = {reason: table.readers(reason) for reason in table.counts}
    invited, consented, allocated = stages = [Stage("Invited"), Stage("Consented"), Stage("Allocated")]
    arms = {arm.name: Stage(f"Arm {arm.name}") for arm in table.study.arms}
    for reader in table.snapshot.readers:
        # Erasure leaves only the plan's length, which tells that there was one.
        placed = reader.steps_total is not None
        early = "" if placed else BEFORE_ALLOCATION.get(State(reader.state), "Stopped before allocation")
        if (
            invited.keeps(_no_consent(reader))
            and consented.keeps(early)
            and allocated.keeps("" if reader.arm else ERASED)
        ):
            arms[reader.arm].keeps(_not_analysed(reader, readers))
    return Flow(stages, list(arms.values()))


def _no_consent(reader: Reader) -> str:
    if reader.state == State.DECLINED:
        return "Declined"
    if reader.position or reader.steps_total is not None:
        return ""
    return "Withdrawn, nothing kept" if reader.state == State.WITHDRAWN else "Did not start"


def _not_analysed(reader: Reader, readers: dict[str, set[str]]) -> str:
    if reader.pseudonym in readers.get("", ()):
        return ""
    excluded = (label for reason, label in EXCLUDED.items() if reader.pseudonym in readers.get(reason, ()))
    return next(excluded, AFTER_ALLOCATION.get(State(reader.outcome), "Did not finish"))
