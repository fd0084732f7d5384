"""What every part of the study file shares."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, WithJsonSchema

from .correctable import Correctable

UNCERTAIN = "uncertain"
# Control characters and lone surrogates: PostgreSQL, XML and spreadsheets each refuse some of them.
UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def require_storable(text: str) -> str:
    found = UNSTORABLE.search(text)
    if found:
        raise ValueError(f"holds the invisible character U+{ord(found[0]):04X}. Type the text again without it")
    return text


def bare_value_as(key: str) -> Callable[[object], object]:
    """Let a bare value stand for a mapping with that one key, so that `image` can be written for `{column: image}`."""

    def spell_out(given: object) -> object:
        if isinstance(given, dict | BaseModel):
            return given
        return {key: given}

    return spell_out


Line = Annotated[str, StringConstraints(max_length=2_000), AfterValidator(require_storable)]
Value = Annotated[str, StringConstraints(min_length=1, max_length=200), AfterValidator(require_storable)]
# An answer's value is text, but editors should accept one that is typed as a bare number.
Code = Annotated[Value, WithJsonSchema({"anyOf": [{"type": "string", "minLength": 1}, {"type": "number"}]})]
Markdown = Annotated[str, StringConstraints(max_length=100_000), AfterValidator(require_storable)]
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=50)]
ColumnName = Annotated[Value, AfterValidator(str.lower)]
Share = Annotated[float, Field(ge=0, le=1)]
Wording = Annotated[Line, Correctable.WORDING]
LongWording = Annotated[Markdown, Correctable.WORDING]


# For `create_model`. Such a class has no source, and pydantic's search for its docstrings can take most of a second.
WITHOUT_SOURCE = {"use_attribute_docstrings": False}


class Part(BaseModel):
    """A mapping in `study.yaml`. The docstring under each field is its entry on the reference page."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        use_attribute_docstrings=True,
        serialize_by_alias=True,
    )

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """pydantic would copy the cached properties too, although the update may have outdated them."""
        copy = super().model_copy(update=update, deep=deep)
        for name in vars(copy).keys() - type(self).model_fields.keys():
            del vars(copy)[name]
        return copy
