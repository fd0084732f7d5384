"""Between a draft's values and what is typed into a form. Nothing is validated here: a draft may be invalid."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.http import QueryDict
from django.utils import timezone

from studies.definition import cells
from studies.definition.study_file.fields import Field, Json

from .wording import conditions_for_asking, is_share, words_for

TRUE = ("true", "yes", "on", "y", "t", "1")
NUMBERS = ("integer", "number")


def is_repeated(part: Field) -> bool:
    """Whether its items are added and removed one by one."""
    return part.kind == "mapping" or bool(part.item and part.item.kind == "part")


def is_ticked(part: Field) -> bool:
    """Whether a list is a set of boxes to tick."""
    return part.kind == "list" and bool(words_for(part).pick or (part.item and part.item.kind == "choice"))


def has_switch(part: Field) -> bool:
    return part.nullable and part.kind in ("part", "list")


def shown(part: Field, value: Any) -> str:
    """A value as its one control shows it."""
    if part.kind == "boolean":
        return "true" if str(value).lower() in TRUE else ""
    if part.item:
        items = [shown(part.item, item) for item in value] if isinstance(value, list) else []
        return (", " if part.item.kind in NUMBERS else "\n").join(items)
    text = "" if value is None else str(value)
    if part.kind in NUMBERS and cells.parse_number(text) is not None and "," not in text:
        number = Decimal(text) * (100 if is_share(part) else 1)
        figures = f"{number.normalize():f}"[:40]
        return f"{figures}%" if is_share(part) and 0 < number < 1 else figures
    if part.kind == "time":
        with suppress(ValueError, OverflowError):
            return f"{timezone.localtime(datetime.fromisoformat(text)):%Y-%m-%dT%H:%M}"
    return text


def _meant(part: Field, text: str) -> Any:
    if part.kind == "boolean":
        return bool(text)
    if part.item and part.item.kind in NUMBERS:
        return [_meant(part.item, item) for item in re.split(r"[\s,;%]+", text) if item]
    if part.item:
        lines = [line.strip() for line in text.split("\n")] if text else []
        return lines if words_for(part).blanks else list(filter(None, lines))
    if not text:
        return part.default
    if is_share(part) and 0 < (cells.parse_number(text) or 0) < 1:
        return text.replace(".", ",")  # It may mean 75% or 0.75%. With a comma it is no number, and is asked about.
    if (
        part.kind in NUMBERS
        and (number := cells.parse_number(text.removesuffix("%") if is_share(part) else text)) is not None
    ):
        exact = Decimal(repr(number)) / 100 if is_share(part) else Decimal(repr(number))
        return int(exact) if exact == int(exact) else float(exact)
    if part.kind == "time":
        with suppress(ValueError, OverflowError):
            return timezone.make_aware(datetime.fromisoformat(text)).isoformat()
    return text


def applies(part: Field, whole: Field, value: Json) -> bool:
    return all(
        value.get(key, whole.parts[key].default) in allowed for key, allowed in conditions_for_asking(part).items()
    )


def is_default(part: Field, value: Any) -> bool:
    if value is None or part.default is None:
        return value is None and part.default is None
    if part.kind == "part":
        return all(key in part.parts and is_default(part.parts[key], v) for key, v in part.spelt_out(value).items())
    return value == part.default if is_repeated(part) else shown(part, value) == shown(part, part.default)


def read_part(
    whole: Field, name: str, post: QueryDict, old: Json, unasked: Collection[str] = (), only: Collection[str] = ()
) -> Json:
    """What was posted for a part. Keys that the form did not ask for keep their values, and defaults are left out."""
    new = dict(old)
    asked = {key: part for key, part in whole.parts.items() if is_asked(part, key, old, unasked, only)}
    for key, part in asked.items():
        new[key] = _read(part, f"{name}.{key}", post, old.get(key, part.default), unasked)
    for key, part in asked.items():
        # A value that does not apply goes, unless it was there before: then the form showed it, for the user to clear.
        stray = key in old and not applies(part, whole, old) and not is_default(part, old[key])
        # A box that was unticked is written out, because a study of an earlier format has other defaults.
        left_out = is_default(part, new[key]) and not (part.kind == "boolean" and key in old)
        if left_out or not (stray or applies(part, whole, new)):
            del new[key]
    return new


def is_asked(part: Field, key: str, value: Json, unasked: Collection[str], only: Collection[str] = ()) -> bool:
    return (not only or key in only) and (part.id not in unasked or key in value)


def _read(part: Field, name: str, post: QueryDict, old: Any, unasked: Collection[str]) -> Any:
    if has_switch(part) and f"{name}:on" not in post:
        return None
    if part.kind == "part":
        return read_part(part, name, post, part.spelt_out(old), unasked)
    if part.item and is_repeated(part):
        # An item that was there has its old place as its tag, wherever it has been moved.
        earlier = {str(at): item for at, (_, item) in enumerate(items_of(old))}
        items = {tag: _read(part.item, f"{name}.{tag}", post, earlier.get(tag), unasked) for tag in post.getlist(name)}
        if part.kind == "list":
            return list(items.values())
        named: Json = {}
        for tag, item in items.items():
            key = post.get(f"{name}.{tag}:key", "").strip()
            while key in named:
                key += "_2"
            named[key] = item
        return named
    if is_ticked(part):
        return post.getlist(name)
    text = post.get(name, "").replace("\r\n", "\n").strip()
    # A control can lose what it cannot show, such as a time's zone, so an untouched one keeps the old value.
    return old if old is not None and text == shown(part, old).strip() else _meant(part, text)


def items_of(value: Any) -> list[tuple[str | int, Any]]:
    return list(value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ())
