"""Keys that a design would accept and then ignore.

Each bars a launch, because readers would not get what the author wrote. None bars loading the study, or correcting one
that already runs.
"""

from collections.abc import Iterator, Sequence

from studies.definition.base import UNCERTAIN, Part
from studies.definition.cases import Case
from studies.definition.faults import Fault, Key
from studies.definition.questions import Question, Scale
from studies.definition.study import Arm, Definition
from studies.definition.study_file.applicability import APPLIES
from studies.definition.tasks import ADVICE, STAGES, Explanation, Stage, Task

Reasons = Iterator[tuple[Key, str]]
REMOVE = "Remove the key."
NO_ADVICE = f"No advice is on screen with this question. {REMOVE}"
# A study's report sets these options of `analyze` itself.
SET_BY_THE_STUDY = (
    *("primary", "primary_group", "margin", "safety_margin", "by", "stated", "stated_by", "exact", "title"),
    *("interim", "departs_from_plan", "remarks", "protocol_digest"),
)
OF_OTHER_TABLES = ("sheet", "decimal", "wide", "scored")


def ignored_keys(study: Definition, cases: Sequence[Case], reported: Sequence[Fault] = ()) -> list[Fault]:
    """One fault for each such key, unless it lies in one that is already at fault."""
    faults: list[Fault] = []
    for key, reason in _reasons(study, cases):
        if not any(fault.key and fault.key == key[: len(fault.key)] for fault in (*reported, *faults)):
            faults.append(Fault(reason, key=key, excusable=True))
    return faults


def _reasons(study: Definition, cases: Sequence[Case]) -> Reasons:
    for at, task in enumerate(study.tasks):
        yield from _under(("tasks", at), _in_task(study, task))
    for key, part in _parts(study, ()):
        yield from _under(key, _for_another_kind(part))
        if isinstance(part, Scale):
            yield from _under(key, _in_scale(part))
    for at, arm in enumerate(study.arms):
        yield from _under(("arms", at), _in_arm(study, arm))
    yield from _around_the_cases(study)
    yield from _under(("schedule",), _in_schedule(study))
    yield from _under(("open_link",), _in_open_link(study))
    yield from _under(("analysis",), _in_analysis(study, cases))


def _under(parent: Key, reasons: Reasons) -> Reasons:
    return (((*parent, *key), reason) for key, reason in reasons)


def _parts(value: object, key: Key) -> Iterator[tuple[Key, Part]]:
    """Every part of the definition, at any depth."""
    if isinstance(value, list):
        for at, item in enumerate(value):
            yield from _parts(item, (*key, at))
    elif isinstance(value, Part):
        yield key, value
        for name, field in type(value).model_fields.items():
            yield from _parts(getattr(value, name), (*key, field.alias or name))


def _is_set(part: Part, name: str) -> bool:
    return bool(getattr(part, name) != type(part).model_fields[name].default)


def _for_another_kind(part: Part) -> Reasons:
    for name, needed in APPLIES.get(type(part).__name__, {}).items():
        if _is_set(part, name) and getattr(part, needed.key) not in needed.values:
            yield (name,), f"This applies only with {needed}. Choose that, or remove the key."


def _in_scale(scale: Scale) -> Reasons:
    for end in ("low", "high"):
        if scale.labels and getattr(scale, end):
            yield (end,), f"`labels` already names every step. {REMOVE}"


def _in_arm(study: Definition, arm: Arm) -> Reasons:
    if arm.explanations and "XAI" not in arm.support:
        yield ("explanations",), "This arm gets the advice alone. Give it `support: XAI`, or no explanations."
    if len(study.arms) == 1 and _is_set(arm, "weight"):
        yield ("weight",), f"The only arm gets all readers. {REMOVE}"


def _in_task(study: Definition, task: Task) -> Reasons:
    if task.title and not (task.instructions or study.choose_tasks or len(study.tasks) > 1):
        yield ("title",), "It heads the task's own instructions, and there are none. Write some, or remove the title."
    if task.answer.positive and task.answer.numeric_cut is not None:
        yield ("answer", "positive"), f"With a `cut`, the values at or above it are the positive ones. {REMOVE}"
    if not study.gives_advice and _is_set(task, "advice_keys"):
        yield ("advice",), "Every arm is unaided, so no one gets advice. Add an aided arm, or remove these settings."
    if task.intermediate and not study.decides_twice_in_a_sitting:
        yield ("intermediate",), f"Only an arm with `flow: sequential` has this step, and there is none. {REMOVE}"
    if not task.advice.in_words:
        for name in ("text", "confidence"):
            if _is_set(task.advice, name):
                yield ("advice", name), f"With `in_words` off, readers never see it. {REMOVE}"
    for at, explanation in enumerate(task.explanations):
        yield from _under(("explanations", at), _in_explanation(study, task, explanation))
    for stage in STAGES:
        yield from _under(("questions", stage), _at_stage(study, task, stage))


def _in_explanation(study: Definition, task: Task, explanation: Explanation) -> Reasons:
    if not any(arm.design.shows(explanation) for arm in study.arms):
        yield (), "No arm shows this explanation. Give it to an aided arm with `support: XAI`, or remove it."
    if explanation.any_advice and task.advice.in_case_table:
        yield ("any_advice",), f"This applies only to simulated or relative advice. {REMOVE}"
    if explanation.any_advice and ADVICE in explanation.column:
        yield ("any_advice",), f"The column has {ADVICE} in its name, so it follows the advice. {REMOVE}"


def _at_stage(study: Definition, task: Task, stage: Stage) -> Reasons:
    questions = task.questions.at_stage(stage)
    arms = [arm for arm in study.arms if arm.design.can_ask(stage)]
    if questions and not arms:
        remedy = "Unaided readers are asked the `initial` questions, and AI-first readers the `final` ones."
        yield (), f"No arm has this step, so no one is asked these. {remedy}"
    if questions and stage == "intermediate" and not task.intermediate:
        yield (), "The task has no intermediate step. Add `intermediate: true`."
    explained = stage == "final" and any(arm.design.shows(shown) for arm in arms for shown in task.explanations)
    for at, question in enumerate(questions):
        if question.only_with and stage == "initial":
            yield (at, "only_with"), NO_ADVICE
        if question.only_with == "explanation" and not explained:
            yield (at, "only_with"), f"No explanation is ever on screen here, so no one is asked this. {REMOVE}"
        if question.type == "multiple":
            yield from _under((at,), _classes(question))
    decisions = set(task.answer.offered_values)
    if decisions and task.answer.uncertain:
        decisions.add(UNCERTAIN)
    yield from _unmet_conditions(questions, {"answer": decisions})


def _classes(question: Question) -> Reasons:
    for at, option in enumerate(question.options):
        if option.counts_as:
            yield ("options", at, "counts_as"), f"This applies only to a single choice on a case. {REMOVE}"


def _unmet_conditions(questions: Sequence[Question], offered: dict[str, set[str]]) -> Reasons:
    """`offered` has the values of the step's built-in questions. A number or a free text has none."""
    offered = offered | {question.name: _values(question) for question in questions}
    for at, question in enumerate(questions):
        condition = question.show_if
        if not condition or not offered.get(condition.question):
            continue
        values = offered[condition.question]
        showing = values.intersection(condition.is_) if condition.is_ else values.difference(condition.is_not)
        if not showing:
            yield (at, "show_if"), "No answer meets this condition, so no one is asked the question. Correct it."


def _values(question: Question) -> set[str]:
    values = {option.value for option in question.choices}
    return values | {UNCERTAIN} if values and question.dont_know is not None else values


def _around_the_cases(study: Definition) -> Reasons:
    yield from _under(("screening",), _asked_once(study.screening))
    yield from _under(("profile",), _asked_once(study.profile))
    for when, pages in (("before", study.before), ("after", study.after)):
        for at, page in enumerate(pages):
            if page.arms == []:
                yield (when, at, "arms"), "No arm gets this questionnaire. Name one, or remove the questionnaire."
            yield from _under((when, at, "questions"), _asked_once(page.questions, page.items))


def _asked_once(questions: Sequence[Question], items: Sequence[Question] = ()) -> Reasons:
    for at, question in enumerate(questions):
        if question.only_with:
            yield (at, "only_with"), NO_ADVICE
        yield from _under((at,), _classes(question))
    yield from _unmet_conditions(questions, {item.name: _values(item) for item in items})


def _in_schedule(study: Definition) -> Reasons:
    per_round = study.schedule.batches_per_round
    separate = study.has_washout
    if study.schedule.washout_days and not separate:
        yield ("washout_days",), "A washout lies between separate sittings. Give an arm `flow: separate`, or remove it."
    if per_round and not separate:
        yield ("batches_per_round",), f"Only an arm with `flow: separate` reads in rounds, and there is none. {REMOVE}"
    if per_round and per_round > study.schedule.batches:
        yield ("batches_per_round",), "This is more than `batches`. Correct one."


def _in_open_link(study: Definition) -> Reasons:
    link = study.open_link
    if link and _is_set(link, "screened_out") and not study.screening:
        yield ("screened_out",), f"There is no `screening`, so no one is turned away. {REMOVE}"
    if link and _is_set(link, "full") and not (link.quota or study.readers):
        yield ("full",), f"Without `readers` or `quota`, the study is never full. {REMOVE}"


def _in_analysis(study: Definition, cases: Sequence[Case]) -> Reasons:
    plan = study.analysis
    # Without a case table, it is not known how many cases are checks.
    if cases and plan.exclude.failed_checks and plan.exclude.failed_checks > _attention_checks(study, cases):
        yield ("exclude", "failed_checks"), "The study has fewer attention checks than this. Add some, or lower it."
    if plan.exclude.faster_than_seconds and plan.exclude.faster_than_seconds <= study.schedule.minimum_seconds:
        yield ("exclude", "faster_than_seconds"), "No one can be that fast, because of `minimum_seconds`. Raise it."
    for name in SET_BY_THE_STUDY:
        if name in plan.options:
            yield ("options", name), f"A study sets this option itself, from its title and `analysis`. {REMOVE}"
    for name in OF_OTHER_TABLES:
        if name in plan.options:
            yield ("options", name), f"This is for reading a table that was made elsewhere. {REMOVE}"
    perceived = any(question.name == "perceived_advice" for task in study.tasks for question in task.questions.final)
    if "use_perceived_advice" in plan.options and not perceived:
        yield ("options", "use_perceived_advice"), "No final question is named perceived_advice. Add one."


def _attention_checks(study: Definition, cases: Sequence[Case]) -> int:
    """The most checks that a reader can fail."""
    once = [*study.profile, *(question for page in study.questionnaires for question in page.questions)]
    count = sum(bool(question.expect) for question in once)
    reads = max(len(arm.design.phases) for arm in study.arms)
    for task in study.tasks:
        own = [case for case in cases if case.task == task.name]
        on_each = sum(bool(question.expect) for stage in STAGES for question in task.questions.at_stage(stage))
        count += on_each * len(own) + reads * sum(case.use == "check" for case in own)
    return count
