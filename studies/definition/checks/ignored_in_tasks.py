"""Keys of a task that its study would ignore. See `ignored`."""

from collections.abc import Iterator

from studies.definition.faults import Fault, faults_under
from studies.definition.study import Definition
from studies.definition.tasks import ADVICE, STAGES, Explanation, Task

from .ignored_in_questions import ignored_at_stage
from .needless_keys import is_set, needless_key


def ignored_in_task(study: Definition, task: Task) -> Iterator[Fault]:
    title_is_shown = task.instructions or study.choose_tasks or len(study.tasks) > 1
    if task.title and not title_is_shown:
        yield Fault(
            "It heads the task's own instructions, and there are none.",
            key=("title",),
            code="title_never_shown",
            remedy="Write some, or remove the title.",
        )
    if task.answer.positive and task.answer.numeric_cut is not None:
        yield needless_key(("answer", "positive"), "With a `cut`, the values at or above it are the positive ones.")
    if not study.gives_advice and is_set(task, "advice_keys"):
        yield Fault(
            "Every arm is unaided, so no one gets advice.",
            key=("advice",),
            code="advice_never_shown",
            remedy="Add an aided arm, or remove these settings.",
        )
    if task.intermediate and not study.decides_twice_in_a_sitting:
        yield needless_key(("intermediate",), "Only an arm with `flow: sequential` has this step, and there is none.")
    if not task.advice.in_words:
        for name in ("text", "confidence"):
            if is_set(task.advice, name):
                yield needless_key(("advice", name), "With `in_words` off, readers never see it.")
    for index, explanation in enumerate(task.explanations):
        yield from faults_under(("explanations", index), _ignored_in_explanation(study, task, explanation))
    for stage in STAGES:
        yield from faults_under(("questions", stage), ignored_at_stage(study, task, stage))


def _ignored_in_explanation(study: Definition, task: Task, explanation: Explanation) -> Iterator[Fault]:
    if not any(arm.design.shows(explanation) for arm in study.arms):
        remedy = "Give it to an aided arm with `support: XAI`, or remove it."
        yield Fault("No arm shows this explanation.", code="explanation_never_shown", remedy=remedy)
    if explanation.any_advice and task.advice.in_case_table:
        yield needless_key(("any_advice",), "This applies only to simulated or relative advice.")
    if explanation.any_advice and ADVICE in explanation.column:
        yield needless_key(("any_advice",), f"The column has {ADVICE} in its name, so it follows the advice.")
