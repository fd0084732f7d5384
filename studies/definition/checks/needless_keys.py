"""What the checks for ignored keys share.

Each gives its remedy apart from its problem, because a study that was launched with such a key is told to keep it.
"""

from studies.definition.base import Part
from studies.definition.faults import Fault, Key


def is_set(part: Part, name: str) -> bool:
    """Whether the key has another value than its default."""
    return bool(getattr(part, name) != type(part).model_fields[name].default)


def needless_key(key: Key, problem: str) -> Fault:
    """An ignored key for which there is no other remedy than to remove it."""
    return Fault(problem, key=key, code="needless_key", remedy="Remove the key.")
