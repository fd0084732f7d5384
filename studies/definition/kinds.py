"""Parts of the study file that come in kinds, such as the answer and the advice.

Each kind is a class with its own keys and behaviour. The study file still has one flat part for all kinds, with their
keys side by side. So one form can offer them all, and a key of another kind gets a fault that names that kind.
"""

from collections.abc import Sequence
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

from pydantic import ConfigDict, Field, create_model

from .base import WITHOUT_SOURCE, Part


class Kind(Part):
    # The flat part does the validating, so a kind needs no validator of its own.
    model_config = ConfigDict(defer_build=True)

    title: ClassVar[str]
    """Its name in the console."""


SomeKind = TypeVar("SomeKind", bound=Kind)


class KindRegistry(Generic[SomeKind]):
    """`key` is the key that names the kind, such as `type`. The first kind is the default."""

    def __init__(self, key: str, kinds: Sequence[type[SomeKind]]) -> None:
        self.key = key
        self.by_name: dict[str, type[SomeKind]] = {kind.model_fields[key].default: kind for kind in kinds}

    def flat_part(self, name: str, description: str) -> Any:
        """The class of the part as it is written, with every kind's keys. Kinds that share a key share its field."""
        fields: dict[str, Any] = {self.key: self._naming_field()}
        for kind in self.by_name.values():
            for key, field in kind.model_fields.items():
                fields.setdefault(key, (field.annotation, field))
        return create_model(name, __base__=Part, __doc__=description, __cls_kwargs__=WITHOUT_SOURCE, **fields)

    def _naming_field(self) -> tuple[Any, Any]:
        names = tuple(self.by_name)
        sentences = [f"`{name}`: {kind.model_fields[self.key].description}" for name, kind in self.by_name.items()]
        return Literal[names], Field(names[0], description=" ".join(sentences))

    def kind_of(self, written: Part) -> SomeKind:
        """The kind that a flat part names, with the values of its own keys."""
        kind = self.by_name[getattr(written, self.key)]
        values = {key: getattr(written, key) for key in kind.model_fields}
        return cast(SomeKind, kind.model_construct(**values))

    def owners_of_keys(self) -> dict[str, list[str]]:
        """For each key that only some kinds have, the names of those kinds."""
        owners: dict[str, list[str]] = {}
        for name, kind in self.by_name.items():
            for key in kind.model_fields:
                owners.setdefault(key, []).append(name)
        return {key: names for key, names in owners.items() if len(names) < len(self.by_name)}
