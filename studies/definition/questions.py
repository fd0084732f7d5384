"""Questions and questionnaires."""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from .base import Code, Line, LongWording, Name, Part, Wording, bare_value_as
from .correctable import Correctable

LOWEST_RATING = 0
HIGHEST_RATING = 100


class Option(Part):
    """One answer to choose. A bare text stands for its `value`."""

    value: Code
    """What is stored."""
    label: Wording = ""
    """What the reader sees. By default, the value. It can be corrected after launch."""
    counts_as: Code | None = None
    """The class that this option is analysed as, or `uncertain`. It applies to a single choice on a case."""


Options = list[Annotated[Option, BeforeValidator(bare_value_as("value"), json_schema_input_type=Option | str | float)]]
YES_NO = (Option(value="yes"), Option(value="no"))


def class_of(options: Iterable[Option], value: str) -> str:
    """What a picked value is analysed as."""
    for option in options:
        if option.value == value and option.counts_as:
            return option.counts_as
    return value


def with_labels(options: Iterable[Option]) -> list[Option]:
    """Readers see the value of an option that has no label."""
    return [option.model_copy(update={"label": option.label or option.value}) for option in options]


class Scale(Part):
    """Steps from 1, the lowest, to `levels`."""

    levels: int = Field(5, ge=2, le=11)
    """The number of steps."""
    labels: Annotated[list[Line], Correctable.WORDING] = []
    """A label for every step, lowest first."""
    low: Wording = ""
    """A label for the lowest step alone."""
    high: Wording = ""
    """A label for the highest step alone."""

    @cached_property
    def steps(self) -> list[Option]:
        labels = self.labels
        if not labels:
            unlabelled = [""] * (self.levels - 2)
            labels = [self.low, *unlabelled, self.high]
        return [Option(value=str(step), label=label) for step, label in enumerate(labels, 1)]


class ShowIf(Part):
    """Show a question only for some answers to an earlier question of the same step."""

    question: Name
    """That question's name. On a case, the decision is `answer` and its confidence `confidence`."""
    is_: list[Code] = Field([], alias="is")
    """Show it for these values."""
    is_not: list[Code] = []
    """Show it for all values but these. Give it in the place of `is`."""


class Question(Scale):
    """A question on any step."""

    name: Name
    """Its column in the exports."""
    text: Wording
    """The question."""
    type: Literal["choice", "multiple", "scale", "number", "rating", "text"] = "choice"
    """`choice`: one of `options`. `multiple`: several of them. `scale`: a step from 1 to `levels`. `number`: a typed
    number. `rating`: a slider from 0 to 100. `text`: free text."""
    options: Options = Field([], max_length=300)
    """The answers to choose from."""
    unit: Line = ""
    """Shown beside the number."""
    min: float | None = None
    """The lowest number accepted."""
    max: float | None = None
    """The highest number accepted."""
    help: Wording = ""
    """A hint under the question."""
    required: bool = True
    """Whether it must be answered."""
    dont_know: Annotated[Line | None, Correctable.WORDING] = None
    """The label of a way out, such as "I don't know". It is stored as `uncertain`."""
    show_if: ShowIf | None = None
    """Ask only for some answers to an earlier question."""
    only_with: Literal["advice", "explanation"] | None = None
    """Ask this question only on the cases that show advice, or an explanation."""
    expect: list[Code] = []
    """The answers that pass. With them, the question is an attention check. Under `screening`, it decides who may take
    part."""

    @property
    def choices(self) -> list[Option]:
        if self.type == "scale":
            return self.steps
        return self.options


class Instrument(Scale):
    """A scale of several items, which become the questions `NAME_1`, `NAME_2`... of their questionnaire."""

    items: Annotated[list[Line], Correctable.WORDING_OF_STEPS] = Field(min_length=2, max_length=200)
    """The statements to rate."""
    subscales: dict[Name, list[int]] = {}
    """The item numbers of each subscale."""
    reversed: list[int] = []
    """The numbers of the items that are reversed in the overall score."""

    @staticmethod
    def item_name(questionnaire: str, number: int) -> str:
        return f"{questionnaire[:45]}_{number}"


class Questionnaire(Part):
    """One page of questions before or after the cases."""

    name: Name
    """Its name in the exports."""
    title: Wording = ""
    """The heading."""
    text: LongWording = ""
    """An introduction."""
    scale: Instrument | None = None
    """Items on one scale, scored in the report."""
    questions: list[Question] = []
    """Other questions."""
    arms: list[Name] | None = None
    """The arms that get it. By default, all."""

    @cached_property
    def items(self) -> list[Question]:
        if not self.scale:
            return []
        scale_keys = self.scale.model_dump(include=set(Scale.model_fields))
        items = []
        for number, text in enumerate(self.scale.items, 1):
            name = self.scale.item_name(self.name, number)
            items.append(Question(name=name, text=text, type="scale", **scale_keys))
        return items

    @property
    def asked(self) -> list[Question]:
        """All its questions, with the scale's items first."""
        return [*self.items, *self.questions]
