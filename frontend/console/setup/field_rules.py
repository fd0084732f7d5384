"""How a form treats a field of the schema. Drawing a form and reading it back both go by these rules."""

from collections.abc import Collection
from typing import Any

from studies.definition.study_file.fields import Field, Json

from .field_text import value_to_text
from .wording import conditions_for_asking, words_for


def is_repeated(field: Field) -> bool:
    """Whether its items are added and removed one by one, as a task's views are."""
    if field.kind == "mapping":
        return True
    return field.item is not None and field.item.kind == "part"


def is_checkbox_list(field: Field) -> bool:
    """Whether it is a list whose items are picked by ticking boxes."""
    if field.kind != "list":
        return False
    if words_for(field).pick:
        return True
    return field.item is not None and field.item.kind == "choice"


def has_switch(field: Field) -> bool:
    """Whether a box turns it on and off as a whole, as for the confidence scale."""
    return field.nullable and field.kind in ("part", "list")


def asked_fields(parent: Field, values: Json, unasked: Collection[str], only: Collection[str]) -> dict[str, Field]:
    """The fields of a part that the form has controls for, by key.

    `unasked` has the ids of fields to leave out unless they already have a value. If `only` has any keys, all other
    keys are left out.
    """
    asked = {}
    for key, field in parent.parts.items():
        if only and key not in only:
            continue
        if field.id in unasked and key not in values:
            continue
        asked[key] = field
    return asked


def field_applies(field: Field, parent: Field, values: Json) -> bool:
    """Whether the other values of its part call for it. For example, `accuracy` needs `source: simulated`."""
    for key, allowed in conditions_for_asking(field).items():
        if values.get(key, parent.parts[key].default) not in allowed:
            return False
    return True


def is_default(field: Field, value: Any) -> bool:
    if value is None or field.default is None:
        return value is None and field.default is None
    if field.kind == "part":
        return _has_only_defaults(field, field.spelt_out(value))
    if is_repeated(field):
        return bool(value == field.default)
    return value_to_text(field, value) == value_to_text(field, field.default)


def _has_only_defaults(parent: Field, values: Json) -> bool:
    for key, value in values.items():
        if key not in parent.parts or not is_default(parent.parts[key], value):
            return False
    return True


def keyed_items(value: Any) -> list[tuple[str | int, Any]]:
    """A mapping's items with their keys, or a list's with their indexes. Any other value in a draft has none."""
    if isinstance(value, dict):
        return list(value.items())
    if isinstance(value, list):
        return list(enumerate(value))
    return []


def items_in(value: Any) -> list[Any]:
    return [item for _, item in keyed_items(value)]
