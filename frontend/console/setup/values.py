"""Reading a posted form back into a draft's values. Nothing is validated here: a draft may be invalid.

An input is named by the path to its value, such as `f.tasks.0.question`. A switch adds `:on` to that name, and the
key of a mapping's item adds `:key`. A list posts the tags of its items, in their order, under its own name.
"""

from collections.abc import Collection
from typing import Any

from django.http import QueryDict

from studies.definition.study_file.fields import Field, Json

from .field_rules import asked_fields, field_applies, has_switch, is_checkbox_list, is_default, is_repeated, items_in
from .field_text import text_to_value, value_to_text


def read_part(
    parent: Field, name: str, post: QueryDict, old: Json, unasked: Collection[str] = (), only: Collection[str] = ()
) -> Json:
    """What was posted for a part. Keys that the form did not ask for keep their values, and defaults are left out."""
    asked = asked_fields(parent, old, unasked, only)
    new = dict(old)
    for key, field in asked.items():
        old_value = old.get(key, field.default)
        new[key] = _read_field(field, f"{name}.{key}", post, old_value, unasked)
    for key in asked:
        if not _is_worth_storing(parent, key, old, new):
            del new[key]
    return new


def _is_worth_storing(parent: Field, key: str, old: Json, new: Json) -> bool:
    field = parent.parts[key]
    # A box that had a value is always written out, because a study of an earlier format has other defaults.
    is_written_box = field.kind == "boolean" and key in old
    if is_default(field, new[key]) and not is_written_box:
        return False
    if field_applies(field, parent, new):
        return True
    # A value goes when it stops applying. One that did not apply before either stays: the form showed it, for the
    # user to clear.
    had_own_value = key in old and not is_default(field, old[key])
    return had_own_value and not field_applies(field, parent, old)


def _read_field(field: Field, name: str, post: QueryDict, old: Any, unasked: Collection[str]) -> Any:
    if has_switch(field) and f"{name}:on" not in post:
        return None
    if field.kind == "part":
        return read_part(field, name, post, field.spelt_out(old), unasked)
    if field.item and is_repeated(field):
        items_by_tag = _read_items(field.item, name, post, old, unasked)
        if field.kind == "list":
            return list(items_by_tag.values())
        return _under_typed_keys(items_by_tag, name, post)
    if is_checkbox_list(field):
        return post.getlist(name)
    return _read_input(field, name, post, old)


def _read_items(item_field: Field, name: str, post: QueryDict, old: Any, unasked: Collection[str]) -> Json:
    """The posted items by their tags. An old item's tag is its old index, wherever it has been moved."""
    old_items = {str(index): item for index, item in enumerate(items_in(old))}
    items = {}
    for tag in post.getlist(name):
        items[tag] = _read_field(item_field, f"{name}.{tag}", post, old_items.get(tag), unasked)
    return items


def _under_typed_keys(items_by_tag: Json, name: str, post: QueryDict) -> Json:
    """A key that was typed twice gets a suffix, so that neither item is lost."""
    mapping: Json = {}
    for tag, item in items_by_tag.items():
        key = post.get(f"{name}.{tag}:key", "").strip()
        while key in mapping:
            key += "_2"
        mapping[key] = item
    return mapping


def _read_input(field: Field, name: str, post: QueryDict, old: Any) -> Any:
    text = post.get(name, "").replace("\r\n", "\n").strip()
    # An input loses what it cannot show, such as a time's zone. So an untouched one keeps the old value.
    if old is not None and text == value_to_text(field, old).strip():
        return old
    return text_to_value(field, text)
