"""A reader's plan: the flat list of steps, a pure function of seed, stratum and place."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from studies.definition import cells
from studies.definition.cases import Case
from studies.definition.draws import Draws
from studies.definition.questions import Questionnaire
from studies.definition.study import Schedule
from studies.definition.tasks import Task

from .allocation import ArmPlace, allocate, arm_place_for
from .frozen import Protocol
from .steps import Reveals, Step, opening_steps


@dataclass
class ReadingPlan:
    """The steps after the opening ones. `cases` counts reads, practice aside."""

    arm: str
    start: int
    steps: list[Step] = field(default_factory=list)
    cases: int = 0
    sitting: int = 0
    turn: int = 0

    def add(self, key: str, task: str = "", case: str = "", reveals: Reveals | None = None) -> Step:
        index = self.start + len(self.steps)
        self.steps.append(Step(index, key, task, case, self.sitting, self.turn, self.cases, None, reveals or Reveals()))
        return self.steps[-1]

    def ask(self, pages: Sequence[Questionnaire]) -> None:
        for page in pages:
            if page.arms is None or self.arm in page.arms:
                self.add("questionnaire", reveals=Reveals(page=page.name))

    def read(self, task: Task, case: Case, given: Reveals, flow: str) -> None:
        """Every case of a task has the same steps, so that no index tells what will come."""
        self.turn += 1
        if flow != "ai_first":
            self.add("initial", task.name, case.id)
        if flow == "sequential" and task.intermediate:
            self.add("intermediate", task.name, case.id, given | Reveals(explanations=[]))
        if flow != "unaided":
            self.add("final", task.name, case.id, given.copy())
        if case.use != "practice":
            self.cases += 1
        elif case.truth or case["feedback"]:
            self.add("feedback", task.name, case.id)


def draw_plan(protocol: Protocol, stratum: str, place: int, chosen: Collection[str] | None = None) -> ReadingPlan:
    study = protocol.definition
    seat = arm_place_for(protocol, stratum, place)
    tasks = [task for task in study.tasks if chosen is None or task.name in chosen]
    given = {task.name: allocate(protocol, task, seat) for task in tasks}
    batches = {task.name: _batches(protocol, task, seat, given[task.name]) for task in tasks}
    sittings = [(flow, at) for flow, at in _sittings(study.schedule, seat) if any(b[at] for b in batches.values())]

    plan = ReadingPlan(seat.arm.name, len(opening_steps(study)), sitting=int(len(sittings) == 1))
    if study.instructions:
        plan.add("instructions")
    plan.ask(study.before)
    introduced: set[str] = set()
    batch_ends: dict[int, int] = {}
    for plan.sitting, (flow, batch) in enumerate(sittings, 1):
        if len(sittings) > 1:
            plan.add("sitting", reveals=Reveals(sittings=len(sittings))).waits_for = batch_ends.get(batch)
        before = plan.cases
        for task in tasks:
            cases = batches[task.name][batch]
            if batch in batch_ends:
                cases = _ordered(protocol, task, seat, cases, again=True)
            if cases and task.name not in introduced:
                introduced.add(task.name)
                cases = [*protocol.cases_of(task.name, "practice"), *cases]
                if task.instructions or len(study.tasks) > 1:
                    plan.add("task", task.name)
            for case in cases:
                read, every = plan.cases - before, study.schedule.break_every
                if every and read and read % every == 0 and case.use != "practice":
                    plan.add("break")
                plan.read(task, case, given[task.name][case], flow)
        batch_ends[batch] = plan.steps[-1].index
    plan.ask(study.after)
    if study.debrief:
        plan.add("debrief")
    _look_ahead(plan.steps)
    return plan


def _sittings(schedule: Schedule, seat: ArmPlace) -> Iterator[tuple[str, int]]:
    """The flow and batch of each sitting. A separate design is unaided sittings, then ones with the advice at once."""
    flows = ("unaided", "ai_first") if seat.arm.flow == "separate" else (seat.arm.flow,)
    size = schedule.batches_per_round or schedule.batches
    for start in range(0, schedule.batches, size):
        yield from ((flow, batch) for flow in flows for batch in range(start, min(start + size, schedule.batches)))


def _batches(protocol: Protocol, task: Task, seat: ArmPlace, given: Collection[Case]) -> list[list[Case]]:
    count = protocol.definition.schedule.batches
    cases = _ordered(protocol, task, seat, [case for case in given if case.use != "practice"])
    batches: list[list[Case]] = [[] for _ in range(count)]
    for at, case in enumerate(cases):
        named = cells.number(case["batch"])
        batches[int(named) - 1 if named and named in range(1, count + 1) else at * count // len(cases)].append(case)
    return batches


def _ordered(protocol: Protocol, task: Task, seat: ArmPlace, cases: Sequence[Case], again: bool = False) -> list[Case]:
    """The order depends on no truth and no advice. Attention checks that no list numbers fall anywhere."""
    draws = Draws((protocol.seed, task.name, "order", seat.stratum, seat.place, int(again), len(cases)))
    cases = sorted(cases, key=lambda case: case.row)
    if task.order == "fixed":
        return cases
    if task.order == "random":
        return draws.about(cases[0].draw_name if cases else "").shuffled(cases)
    column = task.order_lists[(seat.pair + again) % len(task.order_lists)]
    numbers = {case: number for case in cases if (number := cells.number(case[column])) is not None}
    listed = sorted(numbers, key=numbers.__getitem__)
    for case in cases:
        if case not in numbers:
            listed.insert(draws.about(case.draw_name).below(len(listed) + 1), case)
    return listed


def _look_ahead(steps: Sequence[Step]) -> None:
    turns = {step.turn: step for step in steps if step.is_read}
    for step in steps:
        if (following := turns.get(step.turn + 1)) and following.sitting == step.sitting:
            step.reveals["ahead"] = [following.task, following.case]
