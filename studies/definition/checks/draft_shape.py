"""What even a draft must be. Its values may be wrong or missing, but it can be stored, and shown in the forms."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from metrics.options import Options
from studies.definition.base import UNSTORABLE
from studies.definition.faults import Fault, FaultyStudy, Key
from studies.definition.study import Definition
from studies.definition.study_file import parsing
from studies.definition.study_file.yaml_text import MAX_BYTES, MAX_DEPTH, TOO_LARGE

from .check import check

# pydantic's types of error for a key that no field shows, and for a value in the place of a list or a mapping.
WRONG_SHAPE = ("extra_forbidden", "model_type", "list_type", "dict_type")
# These can be about a list or a mapping that has the right shape.
RIGHT_SHAPE = ("missing", "too_short", "too_long", "value_error")


def as_draft(data: Any, lines: Mapping[Key, int] | None = None) -> dict[str, Any]:
    """The data as a draft holds it. Raises `FaultyStudy` for what no field could show, and a form would thus lose."""
    _require_storable(data)
    _require_shape(data, lines)
    plan = data.get("analysis", {})
    if "options" in plan:
        plan = {**plan, "options": _as_text(plan["options"])}
        data = {**data, "analysis": plan}
    definition, _, _ = parsing.parse_definition(data)
    if definition:
        return definition.model_dump(mode="json", exclude_unset=True)
    return dict(data)


def _require_storable(data: Any) -> None:
    faults = list(_storage_faults(data, ()))
    if faults:
        raise FaultyStudy(faults)
    if len(json.dumps(data, ensure_ascii=False)) > 2 * MAX_BYTES:
        raise FaultyStudy([TOO_LARGE])


def _storage_faults(data: Any, key: Key) -> Iterator[Fault]:
    if len(key) > MAX_DEPTH:
        yield Fault(f"Nested deeper than {MAX_DEPTH} levels. Flatten it.", key=key, code="too_deep")
    elif isinstance(data, dict):
        for name, value in data.items():
            faults_in_name = list(_storage_faults(name, key))
            if faults_in_name:
                yield from faults_in_name
            else:
                yield from _storage_faults(value, (*key, name))
    elif isinstance(data, list):
        for index, value in enumerate(data):
            yield from _storage_faults(value, (*key, index))
    elif isinstance(data, str):
        invisible = UNSTORABLE.search(data)
        if invisible:
            message = f"It holds the invisible character U+{ord(invisible[0]):04X}. Type the text again without it."
            yield Fault(message, key=key, code="invisible_character")
    elif isinstance(data, float) and not math.isfinite(data):
        yield Fault("This number is too large.", key=key, code="number_too_large")


def _require_shape(data: Any, lines: Mapping[Key, int] | None) -> None:
    keys = set(_misshapen_keys(Definition, data))
    if not keys:
        options = data.get("analysis", {}).get("options", {})
        keys = {("analysis", "options", *key) for key in _misshapen_keys(Options, options)}
    if not keys:
        return
    # The full check words these faults better, and knows their lines.
    faults = [fault for fault in check(data, None, (), lines).faults if fault.key in keys]
    if not faults:
        faults = [Fault("This key is unknown, or has the wrong form.", key=key, code="misshapen") for key in keys]
    raise FaultyStudy(faults)


def _misshapen_keys(model: type[BaseModel], data: Any) -> Iterator[Key]:
    try:
        model.model_validate(data)
    except ValidationError as invalid:
        for error in invalid.errors():
            is_nested = isinstance(error["input"], dict | list)
            if error["type"] in WRONG_SHAPE or (is_nested and error["type"] not in RIGHT_SHAPE):
                yield error["loc"]


def _as_text(data: Any) -> Any:
    """The schema types no further option of the analysis, so these stay text, as they are when read from a file."""
    if isinstance(data, dict):
        return {name: _as_text(value) for name, value in data.items()}
    if isinstance(data, list):
        return [_as_text(value) for value in data]
    if data is None or isinstance(data, str):
        return data
    return json.dumps(data)
