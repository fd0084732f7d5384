"""The questions of a step, in the form that the browser gets and that answers are checked against."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from studies.definition.answer import YES_NO, Answer
from studies.definition.base import UNCERTAIN, UNSTORABLE
from studies.definition.questions import Option, Question, ShowIf
from studies.definition.study import Definition

from .frozen import Protocol
from .steps import Step

Field = dict[str, Any]
Values = dict[str, str | float | list[str]]
MAX_TEXT = 10_000
MAX_NUMBER = 1e12


def questions_of(study: Definition, step: Step) -> list[Question]:
    """The study's own questions on a step, without the built-in ones."""
    return _questions(study, step.key, step.task or step.reveals.get("page", ""))


def _questions(study: Definition, key: str, name: str) -> list[Question]:
    if key == "questionnaire":
        return next(page.asked for page in study.questionnaires if page.name == name)
    if key in ("screening", "profile"):
        return list(getattr(study, key))
    return list(getattr(study.task(name).questions, key, [])) if name else []


def form(protocol: Protocol, step: Step, advised: bool = False, explained: bool = False) -> list[Field]:
    return _form(protocol, step.key, step.task or step.reveals.get("page", ""), step.is_read, advised, explained)


@lru_cache(maxsize=512)
def _form(protocol: Protocol, key: str, name: str, is_read: bool, advised: bool, explained: bool) -> list[Field]:
    study = protocol.definition
    if key == "consent":
        return [_field(Question(name="consent", text=""), _options(YES_NO, built_in=True))]
    if key == "tasks":
        options = [Option(value=task.name, label=task.title or task.question) for task in study.tasks]
        return [_field(Question(name="tasks", text="", type="multiple", options=options))]
    present = {None: True, "advice": advised, "explanation": explained}
    fields = [_field(question) for question in _questions(study, key, name) if present[question.only_with]]
    if not is_read:
        return fields
    task = study.task(name)
    decision = [_decision(task.question, task.answer)]
    if task.confidence:
        unsure = [o.value for o in task.answer.choices if task.answer.classify(o.value) == UNCERTAIN]
        unsure += [UNCERTAIN] if task.answer.uncertain else []
        condition = ShowIf(question="answer", is_not=unsure) if unsure else None
        scale = task.confidence.model_dump()
        decision.append(_field(Question(name="confidence", text="", type="scale", show_if=condition, **scale)))
    return decision + fields


def _decision(text: str, answer: Answer) -> Field:
    shape = answer.model_dump(include={"unit", "min", "max", "low", "high"})
    kind = "choice" if answer.choices else answer.type
    question = Question(name="answer", text=text, type=kind, dont_know="" if answer.uncertain else None, **shape)
    return _field(question, _options(answer.choices, built_in=answer.type == "yes_no"))


def _options(options: Iterable[Option], built_in: bool = False) -> list[dict[str, str]]:
    """An empty label leaves the wording to the page, in the reader's language."""
    return [{"value": o.value, "label": o.label if built_in else o.label or o.value} for o in options]


def _field(question: Question, options: list[dict[str, str]] | None = None) -> Field:
    field = question.model_dump(
        include={"name", "type", "text", "help", "required", "min", "max", "unit", "low", "high"}
    )
    if question.type == "rating":
        field |= {"min": 0, "max": 100}
    return field | {
        "options": options or _options(question.choices, built_in=question.type == "scale"),
        "escape": None if question.dont_know is None else {"value": UNCERTAIN, "label": question.dont_know},
        "show_if": question.show_if and question.show_if.model_dump(exclude_defaults=True),
    }


def tidy(values: Mapping[str, str | float | list[str]]) -> Values:
    """One spelling for each answer, so that the same answer sent twice compares equal."""
    tidied: Values = {}
    for name, value in values.items():
        if isinstance(value, str):
            value = UNSTORABLE.sub("", value).strip()
        elif isinstance(value, list):
            value = sorted(set(value))
        if value not in ("", []):
            tidied[name] = value
    return tidied


def errors_in(fields: Sequence[Field], values: Values) -> dict[str, str]:
    """For each question whose answer cannot be accepted, a code for why."""
    errors, asked = {}, set()
    for field in fields:
        if not is_asked(field, values):
            continue
        name = field["name"]
        asked.add(name)
        if error := _error(field, values[name]) if name in values else field["required"] and "required":
            errors[name] = error
    return errors | {UNSTORABLE.sub("", name[:50]): "not_asked" for name in values if name not in asked}


def is_asked(field: Field, values: Values) -> bool:
    if not (condition := field["show_if"]):
        return True
    if (earlier := values.get(condition["question"])) is None:
        return False
    named = matches(earlier, condition.get("is") or condition["is_not"])
    return named if "is" in condition else not named


def matches(value: str | float | list[str], named: Sequence[str]) -> bool:
    picked = value if isinstance(value, list) else [value if isinstance(value, str) else f"{value:.15g}"]
    return any(one in named for one in picked)


def passes(question: Question, values: Values) -> bool:
    """Whether an attention check or a screening question is met. One that was not asked cannot be failed."""
    if not question.expect or question.name not in values:
        return True
    value = values[question.name]
    if isinstance(value, list):
        return set(value) <= set(question.expect)
    return matches(value.lower() if isinstance(value, str) else value, [one.lower() for one in question.expect])


def _error(field: Field, value: str | float | list[str]) -> str | None:
    kind, offered = field["type"], [option["value"] for option in field["options"]]
    if field["escape"] and value in (UNCERTAIN, [UNCERTAIN]):
        return None
    if kind == "multiple":
        return None if isinstance(value, list) and all(one in offered for one in value) else "not_an_option"
    if kind == "text":
        return None if isinstance(value, str) and len(value) <= MAX_TEXT else "too_long"
    if offered:
        return None if value in offered else "not_an_option"
    if isinstance(value, str | list):
        return "not_a_number"
    low, high = (-MAX_NUMBER if field["min"] is None else field["min"]), field["max"]
    return None if low <= value <= (MAX_NUMBER if high is None else high) else "out_of_range"


def decision_in(values: Values) -> str | float:
    """The decision among a read's checked answers."""
    decision = values["answer"]
    assert not isinstance(decision, list)
    return decision
