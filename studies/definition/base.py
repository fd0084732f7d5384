"""What every part of the study file shares."""

import re
from collections.abc import Callable
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, WithJsonSchema

UNCERTAIN = "uncertain"
# Control characters and lone surrogates: PostgreSQL, XML and spreadsheets each refuse some of them.
UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    if found := UNSTORABLE.search(text):
        raise ValueError(f"holds the invisible character U+{ord(found[0]):04X}. Type the text again without it")
    return text


def shorthand(key: str) -> Callable[[object], object]:
    """Let a bare value stand for a mapping with that one key."""
    return lambda given: given if isinstance(given, dict | BaseModel) else {key: given}


Line = Annotated[str, StringConstraints(max_length=2_000), AfterValidator(storable)]
Value = Annotated[str, StringConstraints(min_length=1, max_length=200), AfterValidator(storable)]
# An answer's value is text, but editors should accept one that is typed as a bare number.
Code = Annotated[Value, WithJsonSchema({"anyOf": [{"type": "string", "minLength": 1}, {"type": "number"}]})]
Markdown = Annotated[str, StringConstraints(max_length=100_000), AfterValidator(storable)]
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=50)]
ColumnName = Annotated[Value, AfterValidator(str.lower)]
Share = Annotated[float, Field(ge=0, le=1)]


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
        serialize_by_alias=True,
    )
