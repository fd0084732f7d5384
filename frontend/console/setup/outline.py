"""The diagram of a study's flow. It is read off a real plan for each arm, so it cannot differ from what readers get."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from studies.definition.study import Arm, Definition
from studies.drafts.review import Review
from studies.plurals import counted
from studies.protocol.plan import draw_plan
from studies.protocol.steps import Step, opening_steps

PAGES = {"tasks": "Choice of tasks", "task": "Task instructions"}


@dataclass
class Box:
    label: str
    note: str = ""
    tone: str = ""
    inside: list["Box"] = field(default_factory=list)


@dataclass
class Outline:
    arm: Arm
    share: float
    boxes: list[Box]


def arm_outlines(found: Review) -> list[Outline]:
    """Empty while the design or the table has faults. Missing files do not matter."""
    unsound = set(found.checked.faults).difference(found.media_faults)
    if not found.protocol or any("' is missing." not in fault.message for fault in unsound):
        return []
    study = found.protocol.definition
    drawn = []
    for arm in study.arms:
        alone = replace(found.protocol, definition=study.model_copy(update={"arms": [arm]}))
        steps = [*opening_steps(study), *draw_plan(alone, "[]", 0).steps]
        practice = {key for key, case in alone.cases.items() if case.use == "practice"}
        share = 100 * arm.weight / sum(one.weight for one in study.arms)
        drawn.append(Outline(arm, share, list(_boxes(study, steps, practice))))
    return drawn


def _boxes(study: Definition, steps: Sequence[Step], practice: set[tuple[str, str]]) -> Iterator[Box]:
    several = len({step.sitting for step in steps if step.sitting}) > 1
    shown = [step for step in steps if step.key != "break" and (step.key != "sitting" or step.washout_after)]

    def run(step: Step) -> tuple[object, ...]:
        return (step.task, step.sitting, (step.task, step.case) in practice) if step.case else (step.index,)

    for key, group in groupby(shown, run):
        first, *_ = reads = list(group)
        if first.key == "sitting":
            if days := study.schedule.washout_days:
                yield Box("Washout", f"{days:g} days", "wait")
        elif not first.case:
            page = next((one for one in study.questionnaires if one.name == first.reveals.get("page")), None)
            yield (
                Box(page.title or page.name, "questionnaire") if page else Box(PAGES.get(first.key, first.key.title()))
            )
        else:
            task = study.task(first.task)
            count = counted(len({step.turn for step in reads}), "practice case" if key[2] else "case")
            where = [f"Sitting {first.sitting}"] * several + [task.title or task.name] * (len(study.tasks) > 1)
            yield Box(" · ".join([*where, count]), inside=list(_read(reads, bool(task.confidence))))


def _read(steps: Sequence[Step], confidence: bool) -> Iterator[Box]:
    """The steps of one case. What only some cases get says on how many."""
    keys = dict.fromkeys(step.key for step in steps)
    finals = [step.reveals for step in steps if step.key == "final"]

    def on(count: int) -> str:
        return "" if count == len(finals) else f"on {count} of {len(finals)}"

    advice = Box("Advice", on(sum(bool(reveals["advice"]) for reveals in finals)), "advice")
    explained = [reveals["explanations"] for reveals in finals if reveals.get("explanations")]
    for key in keys:
        if key == "intermediate" or (key == "final" and "intermediate" not in keys):
            yield advice
        if key == "final" and explained:
            yield Box("Explanation", " ".join([", ".join(explained[0]), on(len(explained))]), "advice")
        if key == "feedback":
            yield Box("Feedback")
        else:
            label = f"{key.title()} decision" if len(keys.keys() - {"feedback"}) > 1 else "Decision"
            yield Box(label, "with confidence" * confidence, "decision")
