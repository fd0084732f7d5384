"""From plain data to a definition, with pydantic's complaints reworded as faults."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from studies.definition.faults import Fault, Key, closest, suggest
from studies.definition.study import Definition
from studies.definition.tasks import Task

WORDING = {
    "missing": "This key is required. Add it.",
    "model_type": "Expected keys and values here, indented under it.",
    "list_type": "Expected a list. Write [one, two], or one item a line after a dash.",
    "string_type": "Expected text. Fill it in, and put quotes around text that holds a colon or a bracket.",
    "string_too_short": "This is empty. Fill it in.",
    "timezone_aware": "The time zone is missing. Write the time as 2027-03-01T09:00+01:00.",
}


def validate(data: Any) -> tuple[Definition | None, list[Task], list[Fault]]:
    """The definition if it has a valid form, the tasks if they do, and the faults.

    A misspelt key is a fault, but is then read as meant, so that it neither hides nor causes other faults.
    """
    data = deepcopy(data)
    faults: list[Fault] = []
    while True:
        try:
            definition = Definition.model_validate(data)
        except ValidationError as invalid:
            errors = invalid.errors()
        else:
            return definition, definition.tasks, faults
        unknown = [error["loc"] for error in errors if error["type"] == "extra_forbidden"]
        if not unknown:
            break
        faults += [_mend(data, key) for key in unknown]
    faults += [Fault(reword(error), key=error["loc"]) for error in errors]
    with suppress(ValidationError, KeyError, TypeError):
        return None, [Task.model_validate(task) for task in data["tasks"]], faults
    return None, [], faults


def _mend(data: Any, key: Key) -> Fault:
    *parents, wrong = key
    model: type[BaseModel] = Definition
    for parent in parents:
        data = data[parent]
        if isinstance(parent, str):
            model = next(_models(_fields_by_key(model)[parent].annotation))
    known = list(_fields_by_key(model))
    value = data.pop(wrong)
    if value is None:
        return Fault(
            "Unknown key. If a comma cut a value here, use a decimal point, or put the text in quotes.", key=key
        )
    if meant := closest(str(wrong), known):
        data.setdefault(meant, value)
    return Fault(f"Unknown key. {suggest(str(wrong), known)}", key=key)


def _fields_by_key(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _models(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def reword(error: ErrorDetails) -> str:
    if error["type"] == "string_pattern_mismatch" and error["ctx"]["pattern"].startswith("^[a-z"):
        return f"{error['input']!r} cannot be a name. Use lower-case letters, digits and _, starting with a letter."
    message = error["msg"].removeprefix("Value error, ").replace("Input", "It").replace(" after validation", "")
    given = f"Found {error['input']!r:.60}. " if isinstance(error["input"], str | int | float) else ""
    return WORDING.get(error["type"]) or f"{given}{message[0].upper()}{message[1:]}."
