"""Which keys of the study file can be corrected after launch.

A field says so itself, as in `title: Annotated[Line, Correctable.WORDING]`. A field with no mark cannot change, since
stored answers and plans must keep their meaning.
"""

from enum import Enum, auto

from pydantic.fields import FieldInfo


class Correctable(Enum):
    WORDING = auto()
    """It can be reworded."""
    WORDING_OF_STEPS = auto()
    """It can be reworded, but neither added nor removed, because it makes a step or an answer exist."""
    FREELY = auto()
    """It is about how the study is run, so it can take any value."""


def how_correctable(field: FieldInfo) -> Correctable | None:
    for mark in field.metadata:
        if isinstance(mark, Correctable):
            return mark
    return None
