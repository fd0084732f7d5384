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

Schema = dict[str, Any]
INTRODUCTION = """\
# The study file

<!-- Written by `python -m studies.definition.study_file.reference docs`. Edit the schema's docstrings instead. -->

Every key of `study.yaml`. [Designing a study](designs.md) shows them in use, and describes the case table.

For completion and checks in an editor, copy [study.schema.json](study.schema.json) into the study's folder and start
the file with `# yaml-language-server: $schema=study.schema.json`.
"""
KINDS = {"string": "text", "integer": "whole number", "boolean": "`true` or `false`"}


def json_schema() -> Schema:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Definition.model_json_schema()}


def files() -> dict[str, str]:
    schema = json_schema()
    return {"study.schema.json": json.dumps(schema, indent=1) + "\n", "study-file.md": "\n".join(_page(schema)) + "\n"}


def _page(schema: Schema) -> Iterator[str]:
    yield INTRODUCTION.rstrip()
    for name, part in {"Study": schema, **schema["$defs"]}.items():
        yield f"\n## {name}\n\n{_flat(part['description'])}\n\n| key | takes | default | meaning |\n|---|---|---|---|"
        for key, field in part["properties"].items():
            default = "required" if key in part.get("required", ()) else _default(field.get("default"))
            # pydantic leaves out a description that repeats that of the part referred to.
            meaning = field.get("description") or schema["$defs"][field["$ref"].rpartition("/")[2]]["description"]
            if needed := APPLIES.get(name, {}).get(key):
                meaning += f" Only with {needed}."
            yield f"| `{key}` | {_kind(field)} | {default} | {_flat(meaning)} |"


def _kind(field: Schema) -> str:
    if reference := field.get("$ref"):
        name = reference.rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in field:
        return _kind(field["anyOf"][0])
    if "enum" in field:
        return ", ".join(f"`{value}`" for value in field["enum"])
    if field["type"] == "array":
        return f"list of {_kind(field['items'])}"
    if field["type"] == "object":
        return "keys and values"
    return "date and time" if field.get("format") == "date-time" else KINDS.get(field["type"], str(field["type"]))


def _default(value: Any) -> str:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = [next(iter(item.values())) for item in value]
    if value is None or value in ("", []) or isinstance(value, dict):
        return ""
    return "`" + json.dumps(value).replace('"', "") + "`"


def _flat(description: str) -> str:
    return " ".join(description.split()).replace("|", r"\|")


if __name__ == "__main__":
    for name, content in files().items():
        Path(sys.argv[1], name).write_text(content, encoding="utf-8")
