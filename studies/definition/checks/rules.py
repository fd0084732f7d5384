"""Faults that lie between the keys of a study file."""

from collections.abc import Iterator, Sequence

from studies.definition.base import UNCERTAIN
from studies.definition.cells import parse_number
from studies.definition.column_names import reserved_further_names, reserved_names
from studies.definition.common_faults import needless_options, option_faults, range_faults, repeated_names
from studies.definition.conditions import AdviceTiming
from studies.definition.faults import Fault, Key, suggest
from studies.definition.questions import Question, Questionnaire, Scale
from studies.definition.study import Definition
from studies.definition.tasks import ADVICE, STAGES, Task

Faults = Iterator[Fault]
Offered = dict[str, list[str] | None]  # Each question's values: none for free text, and None for a number.
SECRET_COLUMNS = {"truth", "advice", "use", "feedback", "excluded", "misleading", "advice_frames"}


def study_faults(study: Definition) -> Faults:
    yield from repeated_names(("arms",), (arm.name for arm in study.arms))
    yield from _question_faults(("screening",), study.screening)
    if study.screening and not any(question.expect for question in study.screening):
        yield Fault("No question says who may take part. Give one an `expect`.", key=("screening",))
    yield from _question_faults(("profile",), study.profile)
    for when, pages in (("before", study.before), ("after", study.after)):
        for at, page in enumerate(pages):
            yield from _questionnaire_faults((when, at), page)
            yield from _value_faults((when, at, "arms"), page.arms or [], [arm.name for arm in study.arms])
    names = [question.name for question in study.reader_questions]
    yield from repeated_names((), names, "The question name")
    yield from repeated_names((), (page.name for page in study.questionnaires), "The questionnaire name")
    for name in sorted(set(names) & reserved_names(study.tasks)):
        yield Fault(f"The question name '{name}' is a column of the decision table. Choose another.")
    strata = [question.name for question in study.profile if question.type == "choice"]
    for name in study.stratify_by:
        if name not in strata:
            yield Fault(f"'{name}' is no choice question of the profile. {suggest(name, strata)}", key=("stratify_by",))
    explanations = dict.fromkeys(explanation.key for task in study.tasks for explanation in task.explanations)
    for at, arm in enumerate(study.arms):
        yield from repeated_names(("arms", at, "support"), arm.support)
        for name in arm.explanations or ():
            if name not in explanations:
                message = f"No task has the explanation '{name}'. {suggest(name, explanations)}"
                yield Fault(message, key=("arms", at, "explanations"))
        if len(arm.support) > 1 and (not explanations or arm.explanations == []):
            yield Fault("Without an explanation, AI and XAI are the same. Add one.", key=("arms", at, "support"))
    schedule = study.schedule
    if schedule.opens and schedule.closes and schedule.closes <= schedule.opens:
        yield Fault("The study closes before it opens. Correct a date.", key=("schedule", "closes"))
    if study.gives_advice and not study.debrief and not all(task.advice.is_real for task in study.tasks):
        yield Fault("The advice does not come from a real AI. Add a debrief that tells readers so.", key=("debrief",))
    for at, task in enumerate(study.tasks):
        advises_at_once = any(arm.design.has_timing(AdviceTiming.AT_ONCE) for arm in study.arms)
        if task.advice.needs_initial_decision and advises_at_once:
            message = "Relative advice needs the reader's own number just before it. Use the sequential flow."
            yield Fault(message, key=("tasks", at, "advice", "source"))


def notes(study: Definition) -> Faults:
    """What is allowed, but may not be meant."""
    if study.choose_tasks and len(study.tasks) == 1:
        yield Fault("Readers are asked to choose, but there is only one task.", key=("choose_tasks",))
    for at, task in enumerate(study.tasks):
        if (
            study.has_unaided_arm
            and study.gives_advice
            and any(not question.only_with for question in task.questions.final)
        ):
            message = "Unaided readers are asked the `initial` questions alone. Put there what they should answer too."
            yield Fault(message, key=("tasks", at, "questions", "final"))
        if "show_earlier" in task.model_fields_set and not study.decides_twice_in_a_sitting:
            message = "This changes nothing, because no arm decides twice on a case in one sitting."
            yield Fault(message, key=("tasks", at, "show_earlier"))
    for at, arm in enumerate(study.arms):
        shows_advice_alone = arm.support == ["AI"] or arm.explanations == []
        if shows_advice_alone and not any(task.explanations for task in study.tasks):
            name = "support" if arm.support == ["AI"] else "explanations"
            yield Fault("This changes nothing, because no task has an explanation.", key=("arms", at, name))


def task_faults(tasks: Sequence[Task]) -> Faults:
    yield from repeated_names(("tasks",), (task.name for task in tasks), "The task name")
    for at, task in enumerate(tasks):
        key = ("tasks", at)
        for fault in _answer_faults(task):
            yield fault.under(*key, "answer")
        yield from _advice_faults((*key, "advice"), task)
        yield from _shown_faults(key, task)
        if task.confidence:
            yield from _scale_faults((*key, "confidence"), task.confidence)
        built_in: Offered = {"answer": task.answer.offered_values or None}
        if task.confidence:
            built_in["confidence"] = [step.value for step in task.confidence.steps]
        for stage in STAGES:
            questions = task.questions.at_stage(stage)
            yield from _question_faults((*key, "questions", stage), questions, built_in)
            names = reserved_further_names([task])
            names += [question.name for question in questions]
            yield from repeated_names((*key, "questions", stage), names, "With the built-in ones, the name")
        if task.order == "listed" and not task.order_lists:
            yield Fault("With `order: listed`, name the columns in `order_lists`.", key=(*key, "order"))


def _scale_faults(key: Key, scale: Scale) -> Faults:
    if scale.labels and len(scale.labels) != scale.levels:
        message = f"{len(scale.labels)} labels for {scale.levels} levels. Set `levels: {len(scale.labels)}`."
        yield Fault(message, key=(*key, "labels"))


def _answer_faults(task: Task) -> Faults:
    # Those who list options and forget the type should learn that, and not that each truth is neither yes nor no.
    if task.answer_keys.model_dump()["options"] and "options" not in type(task.answer).model_fields:
        yield needless_options(task.answer.type)
    yield from task.answer.faults()


def _advice_faults(key: Key, task: Task) -> Faults:
    advice = task.advice
    for fault in advice.faults(task.answer):
        yield fault.under(*key)
    if not advice.in_words and not advice.media:
        yield Fault("Without words or `media`, the advice shows nothing. Add one.", key=(*key, "in_words"))
    if advice.media and not task.views:
        yield Fault("It takes the place of the first view, and there is none. Add a view.", key=(*key, "media"))
    if advice.media and not advice.in_case_table and ADVICE not in advice.media:
        yield Fault(_unfit(advice.media), key=(*key, "media"))
    if advice.text and not advice.in_case_table and ADVICE not in advice.text:
        yield Fault(_unfit(advice.text), key=(*key, "text"))


def _unfit(column: str) -> str:
    return f"One column cannot fit advice that is drawn. Write '{column}_{ADVICE}', with a column for each advice."


def _shown_faults(key: Key, task: Task) -> Faults:
    if not task.views and not task.facts:
        yield Fault("A case would show nothing. Give `views` or `facts`.", key=(*key, "views"))
    yield from repeated_names((*key, "explanations"), (one.name for one in task.explanations if one.name), "The name")
    for at, explanation in enumerate(task.explanations):
        here = (*key, "explanations", at)
        if not task.advice.in_case_table and ADVICE not in explanation.column and not explanation.any_advice:
            yield Fault(f"{_unfit(explanation.column)} Or say `any_advice: true`.", key=(*here, "column"))
        if explanation.kind in ("heatmap", "mask", "overlay", "boxes") and explanation.view > len(task.views):
            yield Fault(f"There is no view {explanation.view} to draw it on. Correct it.", key=(*here, "view"))
    secret = SECRET_COLUMNS | {task.advice.confidence} | task.advice_columns
    for where, columns in (("views", [v.column for v in task.views]), ("facts", [f.column for f in task.facts])):
        for column in secret.intersection(columns):
            yield Fault(
                f"Showing '{column}' before the initial decision breaks the blind. Remove it.", key=(*key, where)
            )


def _question_faults(key: Key, questions: list[Question], built_in: Offered | None = None) -> Faults:
    earlier = dict(built_in or {})
    for at, question in enumerate(questions):
        here = (*key, at)
        values = None if question.type in ("number", "rating") else [option.value for option in question.choices]
        if question.type in ("choice", "multiple"):
            yield from (fault.under(*here) for fault in option_faults(question.type, question.options))
        elif question.options:
            yield needless_options(question.type).under(*here)
        yield from _scale_faults(here, question)
        yield from (fault.under(*here) for fault in range_faults(question.min, question.max))
        yield from _value_faults((*here, "expect"), question.expect, values)
        if question.expect and not question.required:
            yield Fault("A check that can be skipped cannot be failed. Make it required.", key=(*here, "required"))
        if condition := question.show_if:
            if condition.question not in earlier:
                message = f"'{condition.question}' is no earlier question here. {suggest(condition.question, earlier)}"
                yield Fault(message, key=(*here, "show_if"))
            elif bool(condition.is_) == bool(condition.is_not):
                yield Fault("Give either `is` or `is_not`.", key=(*here, "show_if"))
            else:
                named = [value for value in (*condition.is_, *condition.is_not) if value != UNCERTAIN]
                yield from _value_faults((*here, "show_if"), named, earlier[condition.question])
        earlier[question.name] = values


def _value_faults(key: Key, named: list[str], values: list[str] | None) -> Faults:
    for value in named:
        if values is None and parse_number(value) is None:
            yield Fault(f"That answer is a number, so it is never '{value}'. Name numbers.", key=key)
        if values and value not in values:
            yield Fault(f"'{value}' is none of the options. {suggest(value, values)}", key=key)


def _questionnaire_faults(key: Key, page: Questionnaire) -> Faults:
    items: Offered = {item.name: [step.value for step in item.steps] for item in page.items}
    yield from _question_faults((*key, "questions"), page.questions, items or None)
    if scale := page.scale:
        yield from _scale_faults((*key, "scale"), scale)
        for item in (*scale.reversed, *(item for items in scale.subscales.values() for item in items)):
            if not 1 <= item <= len(scale.items):
                yield Fault(f"There is no item {item}. Number them from 1 to {len(scale.items)}.", key=(*key, "scale"))
