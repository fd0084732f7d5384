"""What a reader's browser sends."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from studies.definition.base import UNSTORABLE

from .forms import tidy

MAX_EVENTS = 5_000
Details = dict[str, str | bool | float | None]
Index = Annotated[int, Field(ge=0, lt=2**31)]
Milliseconds = Annotated[float, Field(ge=0, le=1e12)]


def _storable(events: list[dict[str, object]]) -> list[Details]:
    """An event never costs the answer that it came with: what cannot be stored is cut, not refused."""

    def clean(value: object) -> str | bool | float | None:
        if value is None or (isinstance(value, int | float) and abs(value) < 1e15):
            return value
        return UNSTORABLE.sub("", str(value))[:2_000]

    kept = events[:MAX_EVENTS]
    return [{UNSTORABLE.sub("", key)[:50]: clean(value) for key, value in list(e.items())[:30]} for e in kept]


Events = Annotated[list[dict[str, object]], AfterValidator(_storable)]


class Sent(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, use_attribute_docstrings=True)


class EventReport(Sent):
    index: Index
    """The step at which they happened."""
    events: Events = []
    """Each has a `type`, and flat details."""


class Submission(EventReport):
    values: Annotated[dict[str, str | float | list[str]], AfterValidator(tidy)] = {}
    """The answer to each question, by its name."""
    version: Annotated[int, Field(ge=1, lt=2**31)] | None = None
    """The version whose wording was on screen."""
    visible_ms: Milliseconds | None = None
    """From media on screen to confirmation, while the page was visible."""
    hidden_ms: Milliseconds | None = None
    """The rest of that time."""


class Play(Sent):
    play: Annotated[int, Field(ge=1, lt=2**31)]
    """Which play of the clip this is."""
    ended: bool = False
    seconds: Annotated[float, Field(ge=0, le=1e9)] = 0
    """How far it has got."""


class Withdrawal(Sent):
    keep_answers: bool
