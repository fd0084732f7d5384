"""From plain data to a definition, with pydantic's errors reworded as faults."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from studies.definition.faults import Fault, Key, closest, suggest
from studies.definition.study import Definition
from studies.definition.tasks import Task

# Our own words for some of pydantic's types of error.
WORDING = {
    "missing": "This key is required. Add it.",
    "model_type": "Expected keys and values here, indented under it.",
    "list_type": "Expected a list. Write [one, two], or one item a line after a dash.",
    "string_type": "Expected text. Fill it in, and put quotes around text that holds a colon or a bracket.",
    "string_too_short": "This is empty. Fill it in.",
    "timezone_aware": "The time zone is missing. Write the time as 2027-03-01T09:00+01:00.",
}
NAME_PATTERN_START = "^[a-z"
ADDRESS_PATTERN = r"^(https?://\S+)?$"


def parse_definition(data: Any) -> tuple[Definition | None, list[Task], list[Fault]]:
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
        unknown_keys = [error["loc"] for error in errors if error["type"] == "extra_forbidden"]
        if not unknown_keys:
            break
        for key in unknown_keys:
            faults.append(_take_out_unknown_key(data, key))
    faults += [schema_fault(error) for error in errors]
    return None, _tasks_if_valid(data), faults


def _tasks_if_valid(data: Any) -> list[Task]:
    try:
        return [Task.model_validate(task) for task in data["tasks"]]
    except (ValidationError, KeyError, TypeError):
        return []


def _take_out_unknown_key(data: Any, key: Key) -> Fault:
    """Remove the key from `data`. If it is a slip for a known key, that one gets its value."""
    *parents, unknown = key
    model: type[BaseModel] = Definition
    for parent in parents:
        data = data[parent]
        if isinstance(parent, str):
            annotation = _fields_by_key(model)[parent].annotation
            model = next(_models_in(annotation))
    value = data.pop(unknown)
    if value is None:
        # YAML reads `{margin: 0,5}` as two keys, of which the second has no value.
        remedy = "If a comma cut a value here, use a decimal point, or put the text in quotes."
        return Fault("Unknown key.", key=key, code="key_without_value", remedy=remedy)
    known = list(_fields_by_key(model))
    meant = closest(str(unknown), known)
    if meant:
        data.setdefault(meant, value)
    return Fault("Unknown key.", key=key, code="unknown_key", remedy=suggest(str(unknown), known))


def _fields_by_key(model: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in model.model_fields.items()}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def schema_fault(error: ErrorDetails) -> Fault:
    """One of pydantic's errors as a fault. Its code is pydantic's type of error, unless we have a more exact one."""
    key = error["loc"]
    given = error["input"]
    code = _code_of(error)
    if code in WORDING:
        return Fault(WORDING[code], key=key, code=code)
    if code == "not_a_name":
        remedy = "Use lower-case letters, digits and _, starting with a letter."
        return Fault(f"{given!r} cannot be a name.", key=key, code=code, remedy=remedy)

    problem = ""
    values = _lengths_in(error)
    if isinstance(given, str | int | float):
        problem = f"Found {given!r:.60}."
        values["typed"] = str(given)
    return Fault(problem, key=key, code=code, remedy=_as_sentence(error["msg"]), values=values)


def _code_of(error: ErrorDetails) -> str:
    context = error.get("ctx", {})
    if error["type"] == "string_pattern_mismatch":
        if context["pattern"].startswith(NAME_PATTERN_START):
            return "not_a_name"
        if context["pattern"] == ADDRESS_PATTERN:
            return "not_an_address"
    if context.get("field_type") == "List":
        return f"list_{error['type']}"
    return error["type"]


def _lengths_in(error: ErrorDetails) -> dict[str, str]:
    """For a list or a text of the wrong length: its `limit`, such as "2 items", and a list's own `length`."""
    context = error.get("ctx", {})
    limit = context.get("min_length", context.get("max_length"))
    if limit is None:
        return {}
    unit = "character" if error["type"] == "string_too_long" else "item"
    if limit != 1:
        unit += "s"
    return {"limit": f"{limit} {unit}", "length": str(context.get("actual_length"))}


def _as_sentence(pydantic_message: str) -> str:
    text = pydantic_message.removeprefix("Value error, ")
    text = text.replace("Input", "It").replace(" after validation", "")
    return f"{text[0].upper()}{text[1:]}."
