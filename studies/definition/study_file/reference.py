"""The JSON Schema of `study.yaml`, and the reference page made from it.

`python -m studies.definition.study_file.reference docs` writes both.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from studies.definition.study import Definition

from .applicability import APPLIES
from .fields import Json, referenced_name

INTRODUCTION = """\
# The study file

<!-- Written by `python -m studies.definition.study_file.reference docs`. Edit the schema's docstrings instead. -->

Every key of `study.yaml`. [Designing a study](designs.md) shows them in use, and describes the case table.

For completion and checks in an editor, copy [study.schema.json](study.schema.json) into the study's folder and start
the file with `# yaml-language-server: $schema=study.schema.json`.
"""
TYPE_NAMES = {
    "string": "text",
    "integer": "whole number",
    "boolean": "`true` or `false`",
    "object": "keys and values",
}


def json_schema() -> Json:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Definition.model_json_schema()}


def files() -> dict[str, str]:
    """The content of each file, by its name."""
    schema = json_schema()
    return {
        "study.schema.json": json.dumps(schema, indent=1) + "\n",
        "study-file.md": "\n".join(_page_lines(schema)) + "\n",
    }


def _page_lines(schema: Json) -> Iterator[str]:
    yield INTRODUCTION.rstrip()
    definitions = schema["$defs"]
    for name, part in {"Study": schema, **definitions}.items():
        yield f"\n## {name}\n"
        yield f"{_on_one_line(part['description'])}\n"
        yield "| key | takes | default | meaning |"
        yield "|---|---|---|---|"
        for key in part["properties"]:
            yield _table_row(name, part, key, definitions)


def _table_row(part_name: str, part: Json, key: str, definitions: Json) -> str:
    field = part["properties"][key]
    default = _describe_default(field.get("default"))
    if key in part.get("required", ()):
        default = "required"
    # pydantic leaves out a description that repeats that of the part referred to.
    meaning = field.get("description") or definitions[referenced_name(field)]["description"]
    needed = APPLIES.get(part_name, {}).get(key)
    if needed:
        meaning += f" Only with {needed}."
    return f"| `{key}` | {_describe_type(field)} | {default} | {_on_one_line(meaning)} |"


def _describe_type(field: Json) -> str:
    if "$ref" in field:
        name = referenced_name(field)
        return f"[{name}](#{name.lower()})"
    if "anyOf" in field:
        return _describe_type(field["anyOf"][0])
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    if field["type"] == "array":
        return f"list of {_describe_type(field['items'])}"
    if field.get("format") == "date-time":
        return "date and time"
    return TYPE_NAMES.get(field["type"], str(field["type"]))


def _describe_default(value: Any) -> str:
    if value in (None, "", []) or isinstance(value, dict):
        return ""
    if isinstance(value, list) and isinstance(value[0], dict):
        # Each part in a list is shown in its short form, which is the value of its first key.
        value = [next(iter(item.values())) for item in value]
    unquoted = json.dumps(value).replace('"', "")
    return f"`{unquoted}`"


def _on_one_line(description: str) -> str:
    """For a cell of a Markdown table."""
    return " ".join(description.split()).replace("|", r"\|")


if __name__ == "__main__":
    for name, content in files().items():
        Path(sys.argv[1], name).write_text(content, encoding="utf-8")
