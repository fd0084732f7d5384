"""Names for the questions, questionnaires and arms whose name was left empty. Exports and the report show them."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from django.utils.text import slugify

from studies.definition.column_names import reserved_further_names, reserved_names
from studies.definition.study_file.fields import STUDY, Field, Json

from .values import items_of
from .wording import words_for

LONGEST = 30


def fill_in_names(data: Json, columns: list[str]) -> None:
    """Name each after its own wording, and unlike any other name or column. One without wording stays unnamed."""
    parts = list(_nameable(STUDY, data))
    taken = {*reserved_names(()), *reserved_further_names(()), *columns, *(value.get("name") for _, value in parts)}
    for part, value in parts:
        source = words_for(part.parts["name"]).named_after
        stem = _stem(str(value.get(source, part.parts[source].default) or ""))
        if stem and not value.get("name"):
            value["name"] = next(name for name in _numbered(stem) if name not in taken)
            taken.add(value["name"])


def _nameable(part: Field, value: Any) -> Iterator[tuple[Field, Json]]:
    if part.item:
        for _, item in items_of(value):
            yield from _nameable(part.item, item)
    elif isinstance(value, dict):
        if "name" in part.parts and words_for(part.parts["name"]).named_after:
            yield part, value
        for key, inner in part.parts.items():
            yield from _nameable(inner, value.get(key))


def _stem(wording: str) -> str:
    """Its first words, as a name: in lower case, and starting with a letter."""
    name = re.sub("^[^a-z]+", "", slugify(wording).replace("-", "_"))
    if len(name) <= LONGEST:
        return name
    return name[: LONGEST + 1].rsplit("_", 1)[0]


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))
