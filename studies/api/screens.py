"""What the reader's API answers, for the schema alone: that API is too busy to pass its answers through models."""

from datetime import datetime
from typing import Any, Literal

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from pydantic import ConfigDict

from studies.protocol.submissions import EventReport, Play, Submission, Withdrawal

from . import reading
from .shapes import Out


class Exact(Out):
    model_config = ConfigDict(extra="forbid")


class StudyOnScreen(Exact):
    title: str
    language: str
    synthetic: bool
    rehearsal: bool
    contact: str
    screen: dict[str, int] | None
    """The least `width` and `height`."""


class Choice(Exact):
    value: str
    label: str


class QuestionOnScreen(Exact):
    name: str
    type: Literal["choice", "multiple", "scale", "number", "rating", "text"]
    text: str
    """Empty for a built-in question, which the client words."""
    help: str
    required: bool
    options: list[Choice]
    escape: Choice | None
    min: float | None
    max: float | None
    unit: str
    low: str
    high: str
    show_if: dict[str, Any] | None
    """`question`, with `is` or `is_not`."""


class MediumOnScreen(Exact):
    label: str
    url: str
    """Add the name of one of the manifest's `parts`."""
    manifest: dict[str, Any]
    max_plays: int | None
    """With a limit, post to `url` plus `plays` before each play."""


class CaseOnScreen(Exact):
    number: int
    practice: bool
    views: list[MediumOnScreen]
    facts: list[dict[str, str]]
    """Each has a `label`, its cell's `value`, and that cell as `html`."""


class AdviceOnScreen(Exact):
    status: Literal["given", "abstained", "none"]
    label: str
    text: str
    """The advice as a sentence, which takes the label's place."""
    confidence: str


class DeadlineOnScreen(Exact):
    closes: datetime
    read_by: datetime | None
    """When this sitting must be finished, for the later ones to open before the closing."""
    too_late: bool
    """The last sitting cannot open before the closing."""


class PlaysSoFar(Exact):
    play: int
    """The number of the last play begun, or 0."""
    ended: bool
    seconds: float


class Step(Exact):
    study: StudyOnScreen
    index: int
    version: int | None
    kind: Literal["page", "read", "feedback", "wait", "end"]
    key: str
    """Such as `consent`, `initial`, `final` or `finished`."""
    title: str
    html: str
    questions: list[QuestionOnScreen]
    minimum_seconds: float
    opens_at: datetime | None
    deadline: DeadlineOnScreen | None
    """Before a sitting, where a washout lies ahead and the study has a closing date."""
    sitting: dict[str, int] | None
    progress: dict[str, int] | None
    """Cases `done`, and their `total`."""
    completion: dict[str, str] | None
    """At an end: the `code` and `url` for the crowd platform."""
    case: CaseOnScreen | None
    next: list[MediumOnScreen]
    """The next case's plain media, to fetch ahead."""
    advice: AdviceOnScreen | None
    """Null until the initial decision is stored."""
    explanations: list[dict[str, Any]]
    earlier: list[dict[str, str]]
    feedback: dict[str, Any] | None


def _refusal(description: str, **more: Any) -> OpenApiResponse:
    properties = {"code": {"type": "string"}, "detail": {"type": "string"}, **more}
    return OpenApiResponse({"type": "object", "properties": properties, "required": ["detail"]}, description)


def _described(name: str, summary: str, request: Any, answers: dict[Any, Any]) -> Any:
    responses = {404: _refusal("The link is unknown or revoked."), 503: _refusal("Send it again."), **answers}
    if request:
        responses[400] = _refusal("`errors` has a code for each name.", errors={"type": "object"})
        step = {"$ref": "#/components/schemas/Step"}
        responses[409] = _refusal("`answered`, `ahead`, `early`, `unplayed` or `closed`. Show `step`.", step=step)
    return extend_schema(
        operation_id=name, summary=summary, tags=["Reading"], auth=[], request=request, responses=responses
    )


def describe_reading() -> None:
    step = {200: OpenApiResponse(Step, "The step that the reader is now at.")}
    media = {
        (status, "*/*"): OpenApiResponse(OpenApiTypes.BINARY, text)
        for status, text in ((200, "The part."), (206, "The range."))
    }
    plays = {200: OpenApiResponse(PlaysSoFar, "How far the reader has got.")}
    for view, method, description in (
        (reading.CurrentStep, "get", _described("get_step", "The current step", None, step)),
        (reading.Answers, "post", _described("answer_step", "Answer the current step", Submission, step)),
        (reading.Events, "post", _described("note_events", "Note events", EventReport, {204: None})),
        (reading.Withdraw, "post", _described("withdraw", "Withdraw", Withdrawal, step)),
        (reading.Plays, "get", _described("get_plays", "The plays of a limited clip", None, plays)),
        (reading.Plays, "post", _described("count_play", "Count a play", Play, plays)),
        (reading.Media, "get", _described("get_medium", "A part of a medium", None, {**media, 416: None})),
    ):
        extend_schema_view(**{method: description})(view)
