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
        if value is None:
            return {}
        first_key = next(iter(self.parts))
        return {first_key: value}


def fields_of(model: type[BaseModel], **new_titles: str) -> Field:
    """`new_titles` renames models inside this one, as in `Scale="ScaleColumns"`."""
    schema = model.model_json_schema()
    definitions = schema.get("$defs", {})
    for name, title in new_titles.items():
        definitions[name]["title"] = title
    return _build_field(model.__name__, schema, definitions)


def referenced_name(schema: Json) -> str:
    """`Task` for `{"$ref": "#/$defs/Task"}`."""
    return str(schema["$ref"]).rpartition("/")[2]


def _build_field(field_id: str, declared: Json, definitions: Json, required: bool = False) -> Field:
    schema = _resolve(declared, definitions)
    plain = Field(
        id=field_id,
        kind=schema.get("type", "string"),
        schema={**schema, "description": declared.get("description", "")},
        default=declared.get("default"),
        required=required,
        nullable={"type": "null"} in declared.get("anyOf", [declared]),
    )
    if "properties" in schema:
        return replace(plain, kind="part", model=schema["title"], parts=_build_parts(schema, definitions))
    if schema.get("type") == "array":
        item = _build_field(field_id, schema.get("items", {}), definitions)
        return replace(plain, kind="list", item=item)
    if schema.get("type") == "object":
        item = _build_field(field_id, _schema_of_values(schema), definitions)
        return replace(plain, kind="mapping", item=item)
    if "enum" in schema:
        return replace(plain, kind="choice")
    if schema.get("format") == "date-time":
        return replace(plain, kind="time")
    return plain


def _resolve(schema: Json, definitions: Json) -> Json:
    """Follow references. Of several alternatives take the first, since the others are short forms or null."""
    if "anyOf" in schema:
        return _resolve(schema["anyOf"][0], definitions)
    if "$ref" in schema:
        return _resolve(definitions[referenced_name(schema)], definitions)
    return schema


def _build_parts(schema: Json, definitions: Json) -> dict[str, Field]:
    required_keys = schema.get("required", ())
    parts = {}
    for key, declared in schema["properties"].items():
        parts[key] = _build_field(f"{schema['title']}.{key}", declared, definitions, required=key in required_keys)
    return parts


def _schema_of_values(mapping_schema: Json) -> Json:
    """pydantic puts it under `patternProperties` where the keys have a pattern, and writes `true` for any value."""
    candidates = list(mapping_schema.get("patternProperties", {}).values())
    candidates.append(mapping_schema.get("additionalProperties"))
    if isinstance(candidates[0], dict):
        return candidates[0]
    return {}


def in_order(part: Field, value: Any) -> Any:
    """The value with its keys in the schema's order, which the database does not keep. Unknown keys come last."""
    if isinstance(value, list) and part.item:
        return [in_order(part.item, item) for item in value]
    if isinstance(value, dict) and part.parts:
        known = {key: in_order(inner, value[key]) for key, inner in part.parts.items() if key in value}
        unknown = {key: item for key, item in value.items() if key not in part.parts}
        return known | unknown
    return value


def _fields_of_a_study(options: Field) -> Field:
    """The schema lets `analysis.options` be any mapping. The forms ask for the options of an analysis there."""
    study = fields_of(Definition)
    plan = study.parts["analysis"].parts
    plan["options"] = replace(plan["options"], kind="part", model=options.model, parts=options.parts, item=None)
    return study


OPTIONS = fields_of(Options, Scale="ScaleColumns")
STUDY = _fields_of_a_study(OPTIONS)
