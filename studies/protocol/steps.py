"""The step: one screen, which ends in one answer."""

from dataclasses import dataclass, field
from typing import TypedDict

from studies.definition.study import Definition
from studies.definition.tasks import STAGES


class Reveals(TypedDict, total=False):
    advice: str
    """The label, or `up` or `down` for relative advice. Empty where it is withheld; absent before its time."""
    change: float
    """How far relative advice lies from the reader's number, as a share of it."""
    support: str
    explanations: list[str]
    ahead: list[str]
    """The task and case that come next in this sitting."""
    page: str
    """The questionnaire's name."""
    sittings: int


@dataclass(slots=True)
class Step:
    """`turn` numbers the reads, so it is the same through a case's steps; `done` counts the cases before this step."""

    index: int
    key: str
    task: str = ""
    case: str = ""
    sitting: int = 0
    turn: int = 0
    done: int = 0
    waits_for: int | None = None
    reveals: Reveals = field(default_factory=Reveals)

    @property
    def is_read(self) -> bool:
        return self.key in STAGES


def opening_steps(study: Definition) -> list[Step]:
    """The steps that are the same for everyone, and come before allocation."""
    asked = {"consent": True, "screening": study.screening, "profile": study.profile, "tasks": study.choose_tasks}
    return [Step(index, key) for index, key in enumerate(key for key, given in asked.items() if given)]
