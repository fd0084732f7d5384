"""Writes `screen.d.ts`, the browser's types for a screen, from `studies.protocol.screens`.

Run `python -m frontend.reading.screen_types` after changing the shape of a screen.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from studies.protocol.screens import Screen

JsonSchema = dict[str, Any]

DECLARATIONS_FILE = Path(__file__).parent / "static" / "reading" / "screen.d.ts"
HEADER = "// Made from studies/protocol/screens.py by `python -m frontend.reading.screen_types`. Do not edit.\n"
SCALAR_TYPES = {"string": "string", "integer": "number", "number": "number", "boolean": "boolean", "null": "null"}


def screen_declarations() -> str:
    """The text of `screen.d.ts`: `Screen`, then each type that it is made of."""
    schema = TypeAdapter(Screen).json_schema()
    blocks = [HEADER, _declaration("Screen", schema)]
    for name, part in schema["$defs"].items():
        blocks.append(_declaration(name, part))
    return "\n".join(blocks)


def _declaration(name: str, schema: JsonSchema) -> str:
    lines = _comment_lines(schema, indent="")
    if "properties" not in schema:
        lines.append(f"export type {name} = {_typescript_type(schema)};")
        return "\n".join(lines) + "\n"

    lines.append(f"export type {name} = {{")
    for key, field in schema["properties"].items():
        lines += _comment_lines(field, indent="  ")
        if key in schema.get("required", []):
            lines.append(f"  {key}: {_typescript_type(field)};")
        else:
            lines.append(f"  {key}?: {_typescript_type(field)};")
    lines.append("};")
    return "\n".join(lines) + "\n"


def _comment_lines(schema: JsonSchema, indent: str) -> list[str]:
    if "description" not in schema:
        return []
    one_line = " ".join(schema["description"].split())
    return [f"{indent}/** {one_line} */"]


def _typescript_type(schema: JsonSchema) -> str:
    if "$ref" in schema:
        return str(schema["$ref"]).removeprefix("#/$defs/")
    if "anyOf" in schema:
        return " | ".join(_typescript_type(option) for option in schema["anyOf"])
    if "enum" in schema:
        return " | ".join(json.dumps(value) for value in schema["enum"])
    if "const" in schema:
        return json.dumps(schema["const"])
    if "type" not in schema:
        return "any"
    if schema["type"] == "array":
        return f"Array<{_typescript_type(schema['items'])}>"
    if schema["type"] == "object":
        return f"Record<string, {_value_type(schema)}>"
    return SCALAR_TYPES[schema["type"]]


def _value_type(dictionary: JsonSchema) -> str:
    values = dictionary.get("additionalProperties", True)
    if values is True:
        return "any"
    return _typescript_type(values)


if __name__ == "__main__":
    DECLARATIONS_FILE.write_text(screen_declarations())
