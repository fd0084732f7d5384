"""One value of a draft as the text in its input, and back. Nothing is validated here: a draft may be invalid."""

import re
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone

from studies.definition import cells
from studies.definition.study_file.fields import Field

from .wording import is_share, words_for

NUMBER_KINDS = ("integer", "number")
SPELLINGS_OF_TRUE = ("true", "yes", "on", "y", "t", "1")
MOST_DIGITS = 40
NUMBER_SEPARATORS = re.compile(r"[\s,;%]+")


def value_to_text(field: Field, value: Any) -> str:
    """What the field's input shows. For example, the share 0.75 shows as `75`."""
    if field.kind == "boolean":
        return _boolean_to_text(value)
    if field.item:
        return _list_to_text(field.item, value)
    if value is None:
        return ""
    if field.kind in NUMBER_KINDS:
        return _number_to_text(field, str(value))
    if field.kind == "time":
        return _time_to_text(str(value))
    return str(value)


def _boolean_to_text(value: Any) -> str:
    if str(value).lower() in SPELLINGS_OF_TRUE:
        return "true"
    return ""


def _list_to_text(item_field: Field, value: Any) -> str:
    if not isinstance(value, list):
        return ""
    texts = [value_to_text(item_field, item) for item in value]
    if item_field.kind in NUMBER_KINDS:
        return ", ".join(texts)
    return "\n".join(texts)


def _number_to_text(field: Field, stored: str) -> str:
    if cells.parse_number(stored) is None or "," in stored:
        return stored
    number = Decimal(stored)
    if is_share(field):
        number *= 100
    digits = f"{number.normalize():f}"[:MOST_DIGITS]
    if is_share(field) and 0 < number < 1:
        return f"{digits}%"  # Without its sign it would be ambiguous when the form is saved again.
    return digits


def _time_to_text(stored: str) -> str:
    try:
        local_time = timezone.localtime(datetime.fromisoformat(stored))
    except (ValueError, OverflowError):
        return stored
    return f"{local_time:%Y-%m-%dT%H:%M}"


def text_to_value(field: Field, text: str) -> Any:
    """The value to store for what was typed. Text that makes no sense is stored as it is, for the checks to report."""
    if field.kind == "boolean":
        return bool(text)
    if field.item and field.item.kind in NUMBER_KINDS:
        numbers = [number for number in NUMBER_SEPARATORS.split(text) if number]
        return [text_to_value(field.item, number) for number in numbers]
    if field.item:
        return _text_to_lines(field, text)
    if not text:
        return field.default
    if is_share(field):
        return _text_to_share(text)
    if field.kind in NUMBER_KINDS:
        return _text_to_number(text)
    if field.kind == "time":
        return _text_to_time(text)
    return text


def _text_to_lines(field: Field, text: str) -> list[str]:
    if not text:
        return []
    lines = [line.strip() for line in text.split("\n")]
    if words_for(field).blanks:
        return lines
    return [line for line in lines if line]


def _text_to_share(text: str) -> int | float | str:
    """A share is typed as a percentage: `75` and `75%` both give 0.75."""
    bare_number = cells.parse_number(text)
    if bare_number is not None and 0 < bare_number < 1:
        # `0.75` may mean 75% or 0.75%. Stored with a comma it is no number, so a fault asks which was meant.
        return text.replace(".", ",")
    percentage = cells.parse_number(text.removesuffix("%"))
    if percentage is None:
        return text
    return _int_if_whole(Decimal(repr(percentage)) / 100)


def _text_to_number(text: str) -> int | float | str:
    number = cells.parse_number(text)
    if number is None:
        return text
    return _int_if_whole(Decimal(repr(number)))


def _int_if_whole(number: Decimal) -> int | float:
    if number == int(number):
        return int(number)
    return float(number)


def _text_to_time(text: str) -> str:
    try:
        return timezone.make_aware(datetime.fromisoformat(text)).isoformat()
    except (ValueError, OverflowError):
        return text
