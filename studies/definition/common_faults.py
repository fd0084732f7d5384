"""Faults that answers and further questions can both have. Their keys start at that answer or question."""

from collections.abc import Iterable, Iterator, Sequence

from .faults import Fault, Key
from .questions import Option


def repeated_names(key: Key, names: Iterable[str], what: str = "") -> Iterator[Fault]:
    """`what` begins the sentence, as in "The task name"."""
    seen = set()
    for name in names:
        if name.lower() in seen:
            message = f"{what} '{name}' occurs twice. Rename or remove one.".lstrip()
            yield Fault(message, key=key, code="repeated_name")
        seen.add(name.lower())


def option_faults(type_name: str, options: Sequence[Option]) -> Iterator[Fault]:
    """For a type that needs options."""
    yield from repeated_names(("options",), (option.value for option in options))
    if len(options) < 2:
        message = f"A `{type_name}` needs two options or more. List them, or give another type."
        yield Fault(message, key=("options",), code="too_few_options")


def needless_options(type_name: str) -> Fault:
    remedy = "Write `type: choice`, or remove them."
    return Fault(f"A `{type_name}` takes no options.", key=("options",), code="needless_options", remedy=remedy)


def range_faults(lowest: float | None, highest: float | None) -> Iterator[Fault]:
    if lowest is not None and highest is not None and lowest >= highest:
        yield Fault("`min` is not below `max`. Correct one.", key=("min",), code="empty_range")
