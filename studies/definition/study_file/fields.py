"""A pydantic model as a tree of fields. Forms are drawn from it, so no key is left out or defined twice."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import BaseModel

from metrics.options import Options
from studies.definition.study import Definition

from .applicability import APPLIES, OnlyWith

Json = dict[str, Any]
Kind = Literal["string", "integer", "number", "boolean", "time", "choice", "part", "list", "mapping"]


@dataclass(frozen=True, eq=False)
class Field:
    """`id` is `Model.key`. A part has `parts`, and a list or a mapping has an `item`."""

    id: str
    kind: Kind
    schema: Json
    default: Any = None
    required: bool = False
    nullable: bool = False
    model: str = ""
    parts: dict[str, "Field"] = field(default_factory=dict)
    item: "Field | None" = None

    @property
    def only_with(self) -> OnlyWith | None:
        model, _, key = self.id.partition(".")
        return APPLIES.get(model, {}).get(key)

    def spelt_out(self, value: Any) -> Json:
        """A part's value as a mapping. A bare value stands for its first key."""
        if isinstance(value, dict):
            return value
        return {} if value is None else {next(iter(self.parts)): value}


def fields_of(model: type[BaseModel], **renamed: str) -> Field:
    schema = model.model_json_schema()
    for name, title in renamed.items():
        schema["$defs"][name]["title"] = title
    return _field(model.__name__, schema, schema.get("$defs", {}))


def _field(name: str, given: Json, known: Json, required: bool = False) -> Field:
    kinds = given.get("anyOf", [given])
    schema = kinds[0]
    while "anyOf" in schema or "$ref" in schema:
        schema = schema["anyOf"][0] if "anyOf" in schema else known[schema["$ref"].rpartition("/")[2]]
    nullable = {"type": "null"} in kinds
    described = {**schema, "description": given.get("description", "")}
    found = Field(name, schema.get("type", "string"), described, given.get("default"), required, nullable)
    if "properties" in schema:
        model, needed = schema["title"], schema.get("required", ())
        parts = {
            key: _field(f"{model}.{key}", part, known, key in needed) for key, part in schema["properties"].items()
        }
        return replace(found, kind="part", model=model, parts=parts)
    if schema.get("type") == "array":
        return replace(found, kind="list", item=_field(name, schema.get("items", {}), known))
    if schema.get("type") == "object":
        values = [*schema.get("patternProperties", {}).values(), schema.get("additionalProperties")][0]
        return replace(found, kind="mapping", item=_field(name, values if isinstance(values, dict) else {}, known))
    if "enum" in schema:
        return replace(found, kind="choice")
    return replace(found, kind="time") if schema.get("format") == "date-time" else found


def in_order(part: Field, value: Any) -> Any:
    """With its keys in the schema's order, which the database does not keep."""
    if isinstance(value, list) and part.item:
        return [in_order(part.item, item) for item in value]
    if isinstance(value, dict) and part.parts:
        return {key: in_order(inner, value[key]) for key, inner in part.parts.items() if key in value} | {
            key: item for key, item in value.items() if key not in part.parts
        }
    return value


OPTIONS = fields_of(Options, Scale="ScaleColumns")
STUDY = fields_of(Definition)
_plan = STUDY.parts["analysis"].parts
_plan["options"] = replace(_plan["options"], kind="part", model=OPTIONS.model, parts=OPTIONS.parts, item=None)
