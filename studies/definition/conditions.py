"""Conditions: the ways in which a case can be presented, and how an arm shares its cases out among them.

`study.yaml` has a short form for the common designs: an arm's `flow`, `support` and `explanations`, and the advice's
`withhold`. `expand_arm` turns that into conditions. All other code asks the conditions, and never the flow.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Literal

from .tasks import Explanation, Stage, Task

Flow = Literal["sequential", "separate", "ai_first", "unaided"]
Support = Literal["AI", "XAI"]


class AdviceTiming(Enum):
    NEVER = auto()
    AT_ONCE = auto()
    AFTER_INITIAL_DECISION = auto()


# The decisions that can be asked under each timing. The intermediate one is asked only where the task wants it.
STAGES_BY_TIMING: dict[AdviceTiming, tuple[Stage, ...]] = {
    AdviceTiming.NEVER: ("initial",),
    AdviceTiming.AT_ONCE: ("final",),
    AdviceTiming.AFTER_INITIAL_DECISION: ("initial", "intermediate", "final"),
}
# The timing in each phase of a flow.
FLOWS: dict[Flow, tuple[AdviceTiming, ...]] = {
    "sequential": (AdviceTiming.AFTER_INITIAL_DECISION,),
    "separate": (AdviceTiming.NEVER, AdviceTiming.AT_ONCE),
    "ai_first": (AdviceTiming.AT_ONCE,),
    "unaided": (AdviceTiming.NEVER,),
}


@dataclass(frozen=True)
class Condition:
    """How a case is presented: when the advice appears, and which explanations come with it."""

    timing: AdviceTiming
    explanations: tuple[str, ...] | None = ()
    """The names of those that it shows. None stands for all that a task has."""
    withheld: bool = False
    """No advice comes, but the steps are those of advice that does. So no step tells the reader what will come."""

    @property
    def gives_advice(self) -> bool:
        return self.timing is not AdviceTiming.NEVER and not self.withheld

    def stages_in(self, task: Task) -> list[Stage]:
        """The decisions that it asks, in their order."""
        stages = list(STAGES_BY_TIMING[self.timing])
        if "intermediate" in stages and not task.intermediate:
            stages.remove("intermediate")
        return stages

    def shows(self, explanation: Explanation) -> bool:
        if not self.gives_advice:
            return False
        return self.explanations is None or explanation.key in self.explanations

    def explanations_in(self, task: Task) -> list[str]:
        return [explanation.key for explanation in task.explanations if self.shows(explanation)]

    def support_in(self, task: Task) -> str:
        """Its name in the decision table."""
        if not self.gives_advice:
            return "none"
        if self.explanations_in(task):
            return "XAI"
        return "AI"


@dataclass(frozen=True)
class Phase:
    """One read of each of a reader's cases.

    With two conditions, each gets half of the cases, and the next reader gets the same halves the other way round.
    """

    conditions: tuple[Condition, ...]

    @property
    def timing(self) -> AdviceTiming:
        """It is the same in all its conditions, so that a case's steps do not tell which one it is in."""
        return self.conditions[0].timing

    @property
    def gives_advice(self) -> bool:
        return self.timing is not AdviceTiming.NEVER

    @property
    def withheld_condition(self) -> Condition:
        """For the share of the cases that the task's `withhold` names."""
        return replace(self.conditions[0], explanations=(), withheld=True)

    @property
    def fullest_condition(self) -> Condition:
        """For practice cases and attention checks, so that readers practise with all that they will meet."""
        for condition in self.conditions:
            if condition.explanations != ():
                return condition
        return self.conditions[0]


@dataclass(frozen=True)
class ArmDesign:
    """What the readers of one arm do. Each phase after the first reads the same cases again, after a washout."""

    phases: tuple[Phase, ...]

    @property
    def counterbalanced_readers(self) -> int:
        """How many readers in a row get the same cases, each under another condition."""
        return max(len(phase.conditions) for phase in self.phases)

    def has_timing(self, timing: AdviceTiming) -> bool:
        return any(phase.timing is timing for phase in self.phases)

    def can_ask(self, stage: Stage) -> bool:
        return any(stage in STAGES_BY_TIMING[phase.timing] for phase in self.phases)

    def shows(self, explanation: Explanation) -> bool:
        return any(condition.shows(explanation) for phase in self.phases for condition in phase.conditions)

    @property
    def gives_advice(self) -> bool:
        return any(phase.gives_advice for phase in self.phases)

    @property
    def has_washout(self) -> bool:
        return len(self.phases) > 1

    @property
    def decides_twice(self) -> bool:
        """Whether each case gets a decision without the advice and one with it."""
        return self.can_ask("initial") and self.can_ask("final")

    @property
    def decides_twice_in_a_sitting(self) -> bool:
        return self.has_timing(AdviceTiming.AFTER_INITIAL_DECISION)

    @property
    def varies_support(self) -> bool:
        return self.counterbalanced_readers > 1


def expand_arm(flow: Flow, support: Sequence[Support], explanations: Sequence[str] | None) -> ArmDesign:
    """From the short form to conditions."""
    explanations_by_support: dict[Support, tuple[str, ...] | None] = {"AI": (), "XAI": None}
    if explanations is not None:
        explanations_by_support["XAI"] = tuple(explanations)
    phases = []
    for timing in FLOWS[flow]:
        conditions = tuple(Condition(timing, explanations_by_support[level]) for level in support)
        phases.append(Phase(conditions))
    return ArmDesign(tuple(phases))
