"""A task: one question about a set of cases, with its advice and explanations."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from .answer import Answer
from .base import UNCERTAIN, ColumnName, Line, Markdown, Name, Part, Share, shorthand
from .questions import Question, Scale

Stage = Literal["initial", "intermediate", "final"]
STAGES: tuple[Stage, ...] = ("initial", "intermediate", "final")
ADVICE = "{advice}"


class View(Part):
    """An image, series or clip of each case. A bare text stands for its `column`."""

    column: ColumnName
    """The column of the case table with the path of a file, or of a folder that holds a series."""
    label: Line = ""
    """Its caption."""
    max_plays: int | None = Field(None, ge=1)
    """How often a clip may be played."""


class Fact(Part):
    """A column of the case table that readers see. A bare text stands for its `column`."""

    column: ColumnName
    """The column."""
    label: Line = ""
    """Its caption, where that differs."""
    markdown: bool = False
    """Read its cells as Markdown. By default they show as typed."""


class Advice(Part):
    """What the AI advises."""

    source: Literal["table", "simulated", "relative"] = "table"
    """The case table's `advice` column (`uncertain` where the AI abstained); drawn from the truth at an exact rate; or
    the reader's own number, moved up on half of the cases and down on the others."""
    confidence: ColumnName | None = None
    """The column with the AI's confidence, shown as it is written."""
    text: ColumnName | None = None
    """The column with the advice as a sentence, shown as typed in the place of the bare answer. `{advice}` in a cell
    becomes the advice. The column's name may hold it too, as an explanation's may."""
    accuracy: Share | None = None
    """The share of right advice."""
    sensitivity: Share | None = None
    """Or: that share among positive cases..."""
    specificity: Share | None = None
    """...and among negative cases."""
    per_reader: bool = False
    """Draw the wrong cases anew for each reader. By default all readers meet the same errors."""
    change: list[Share] = Field([0.1, 0.2], min_length=2, max_length=2)
    """The least and the most that the advice differs by, as shares of the reader's number."""
    decimals: int = Field(0, ge=0, le=6)
    """The decimals that the advice is rounded to."""
    withhold: Share = 0
    """The share of each reader's cases on which no advice comes."""
    media: ColumnName | None = None
    """The column of a clip or image that takes the first view's place with the advice. Its name may hold `{advice}`,
    as an explanation's may."""
    in_words: bool = True
    """Whether the advice is also written out. Turn it off where `media` alone should carry it."""


class Explanation(Part):
    """Something shown with the advice, to readers whose support is `XAI`."""

    kind: Literal[
        "heatmap", "mask", "overlay", "boxes", "text", "counterfactual", "features", "similar", "image", "clip"
    ]
    """What the cells hold. A path for `heatmap` and `mask` (grey), `overlay` (colour), `image` and `clip`. Words for
    `text` and `counterfactual`, where `{advice}` becomes the advice. `Size: 0.4 | Age: -0.2` for `features`.
    `a.png: caption | b.png` for `similar`. `x y width height [slice]: label | ...` in pixels for `boxes`. `none` for
    nothing."""
    column: ColumnName
    """The column of the case table. `heatmap_{advice}` reads `heatmap_yes` where the advice shown is `yes`; for
    relative advice it reads `heatmap_up` or `heatmap_down`. Simulated advice is drawn among the answers whose cells are
    filled."""
    name: Name | None = None
    """What arms call it. By default its kind, which stands for all of that kind that have no name."""
    label: Line = ""
    """Its heading."""
    view: int = Field(1, ge=1)
    """The number of the view that it is drawn over."""
    any_advice: bool = False
    """Show one column whatever the simulated or relative advice says, even where it does not fit."""
    markdown: bool = False
    """Read the cells as Markdown. By default they show as typed."""

    @property
    def key(self) -> str:
        return self.name or self.kind


class Further(Part):
    """Further questions on each case, exported as `STEP_NAME`."""

    initial: list[Question] = []
    """With the initial decision, and on unaided reads. An unaided arm's are exported as `final_NAME`."""
    intermediate: list[Question] = []
    """With the intermediate decision."""
    final: list[Question] = []
    """With the final decision. `perceived_advice` and `perceived_advice_confidence` keep those names."""


class Task(Part):
    """One question about a set of cases."""

    name: Name = "main"
    """With several tasks: what the case table's `task` column calls it."""
    title: Line = ""
    """Its name for readers, above its instructions and in the choice of tasks."""
    instructions: Markdown = ""
    """Shown before its first case."""
    question: Line = Field(min_length=1)
    """What the reader decides."""
    answer: Answer = Answer()
    """The form of the decision."""
    confidence: Scale | None = Scale()
    """The confidence scale, or `null` for none."""
    views: list[Annotated[View, BeforeValidator(shorthand("column"), json_schema_input_type=View | str)]] = Field(
        [View(column="image")], max_length=8
    )
    """The media of a case, side by side."""
    facts: list[Annotated[Fact, BeforeValidator(shorthand("column"), json_schema_input_type=Fact | str)]] = []
    """The columns that readers see. No other column reaches them."""
    advice: Advice = Advice()
    """What the AI advises."""
    explanations: list[Explanation] = []
    """What comes with the advice."""
    intermediate: bool = False
    """Ask for a decision (HD2) after the advice and before the explanation."""
    show_earlier: bool = True
    """Remind readers of their earlier answers to this case in this sitting."""
    questions: Further = Further()
    """Further questions on each case."""
    order: Literal["random", "fixed", "listed"] = "random"
    """Drawn for each reader; as in the case table; or by `order_lists`."""
    order_lists: list[ColumnName] = []
    """Columns that each number the cases. Readers take them in turn; an aided sitting takes the next."""
    cases_per_reader: int | None = Field(None, ge=1)
    """Split-plot: each reader gets this many cases, balanced over truth and over right and wrong advice."""
    markdown_feedback: bool = False
    """Read the `feedback` of practice cases as Markdown. By default it shows as typed."""

    @property
    def shown_columns(self) -> list[str]:
        """The columns that readers see before any advice."""
        return [view.column for view in self.views] + [fact.column for fact in self.facts]

    @cached_property
    def with_advice(self) -> list[Explanation]:
        """All that can come with the advice: the aided medium, its sentence, and the explanations."""
        shown = []
        if self.advice.media:
            shown.append(Explanation(kind="clip", column=self.advice.media))
        if self.advice.text:
            shown.append(Explanation(kind="text", column=self.advice.text, label="The advice in words"))
        return shown + self.explanations

    @property
    def advice_columns(self) -> set[str]:
        """The columns that those can be read from, whatever the advice."""
        advice = (*self.answer.classes, UNCERTAIN, "up", "down")
        return {column_for(shown.column, name) for shown in self.with_advice for name in advice}


def column_for(template: str, advice: str) -> str:
    return template.replace(ADVICE, advice.lower())
