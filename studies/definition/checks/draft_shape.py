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
from studies.definition.study_file.yaml_text import MAX_BYTES, MAX_DEPTH

from .check import check

MISSHAPEN = ("extra_forbidden", "model_type", "list_type", "dict_type")
ABOUT_THE_WHOLE = ("missing", "too_short", "too_long", "value_error")


def as_draft(data: Any, lines: Mapping[Key, int] | None = None) -> dict[str, Any]:
    """The data as a draft holds it. Raises `FaultyStudy` for what no field could show, and a form would thus lose."""
    if faults := list(_unstorable(data, ())):
        raise FaultyStudy(faults)
    if len(json.dumps(data, ensure_ascii=False)) > 2 * MAX_BYTES:
        raise FaultyStudy([Fault(f"Larger than {MAX_BYTES:,} bytes. Shorten it.")])
    keys = set(_misshapen(Definition, data))
    plan = {} if keys else data.get("analysis", {})
    keys |= {("analysis", "options", *key) for key in _misshapen(Options, plan.get("options", {}))}
    if keys:
        faults = [fault for fault in check(data, None, (), lines).faults if fault.key in keys]
        raise FaultyStudy(faults or [Fault("This key is unknown, or has the wrong form.", key=key) for key in keys])
    if "options" in plan:
        data = {**data, "analysis": {**plan, "options": _as_text(plan["options"])}}
    definition, _, _ = parsing.parse_definition(data)
    return definition.model_dump(mode="json", exclude_unset=True) if definition else dict(data)


def _misshapen(model: type[BaseModel], data: Any) -> Iterator[Key]:
    try:
        model.model_validate(data)
    except ValidationError as invalid:
        for error in invalid.errors():
            nested = isinstance(error["input"], dict | list) and error["type"] not in ABOUT_THE_WHOLE
            if nested or error["type"] in MISSHAPEN:
                yield error["loc"]


def _unstorable(data: Any, key: Key) -> Iterator[Fault]:
    if len(key) > MAX_DEPTH:
        yield Fault(f"Nested deeper than {MAX_DEPTH} levels. Flatten it.", key=key)
    elif isinstance(data, dict):
        for name, value in data.items():
            yield from list(_unstorable(name, key)) or _unstorable(value, (*key, name))
    elif isinstance(data, list):
        for at, value in enumerate(data):
            yield from _unstorable(value, (*key, at))
    elif isinstance(data, str) and (found := UNSTORABLE.search(data)):
        yield Fault(f"It holds the invisible character U+{ord(found[0]):04X}. Type the text again without it.", key=key)
    elif isinstance(data, float) and not math.isfinite(data):
        yield Fault("This number is too large.", key=key)


def _as_text(data: Any) -> Any:
    """The schema types no further option of the analysis, so these stay text, as they are when read from a file."""
    if isinstance(data, dict):
        return {name: _as_text(value) for name, value in data.items()}
    if isinstance(data, list):
        return [_as_text(value) for value in data]
    return data if data is None or isinstance(data, str) else json.dumps(data)
