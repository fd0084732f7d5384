"""The planner's inputs. The command's flags, the console's form and the API's JSON all come from here."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from metrics import sizes

Share = Annotated[float, Field(ge=0, le=1)]
ShareInside = Annotated[float, Field(gt=0, lt=1)]
ProbitDeviation = Annotated[float, Field(ge=0)]
ReaderCount = Annotated[int, Field(ge=sizes.FEW_READERS)]
CaseCount = Annotated[int, Field(ge=sizes.FEWEST_CASES)]


class Assumptions(BaseModel):
    """What `assume` takes. One that is not given is the pilot's, or else the planner's default."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    accuracy: ShareInside | None = None
    """Readers' unaided accuracy."""
    advice_accuracy: Share | None = None
    """The AI's accuracy."""
    aided_accuracy: Share | None = None
    """Readers' accuracy with the AI, in place of `follow_right`."""
    follow_right: Share | None = None
    """The share of disagreements with right advice that end with its answer."""
    follow_wrong: Share | None = None
    """The same with wrong advice."""
    skill_spread: ProbitDeviation | None = None
    """How much readers differ in skill, as a probit SD."""
    readiness_spread: ProbitDeviation | None = None
    """How much they differ in readiness to follow."""
    difficulty_spread: ProbitDeviation | None = None
    """How much cases differ in difficulty."""
    persuasion_spread: ProbitDeviation | None = None
    """How much they differ in how convincing their advice is."""
    shared_difficulty: Share | None = None
    """The correlation of what is hard for readers and for the AI."""
    second_thoughts: Share | None = None
    """The share of answers that change for no reason."""
    cases_per_patient: Annotated[float, Field(ge=1)] | None = None
    """How many cases each patient gives."""
    case_likeness: Share | None = None
    """How alike a patient's cases are in difficulty and advice, as a correlation."""
    reading_likeness: Share | None = None
    """How alike one reader's own slips on them are."""


class PlanInputs(Assumptions):
    """The assumptions, the sizes to try, and what a study is to show."""

    readers: list[ReaderCount] = Field(list(sizes.READERS), min_length=1, max_length=sizes.MOST_SIZES)
    """Numbers of readers to try."""
    cases: list[CaseCount] = Field(list(sizes.CASES), min_length=1, max_length=sizes.MOST_SIZES)
    """Numbers of cases to try."""
    margin: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """A non-inferiority margin: 0.05 is 5 points. With 0, superiority."""
    power: ShareInside = sizes.POWER
    """The power wanted."""
    seconds_per_case: Annotated[float, Field(gt=0)] | None = None
    """Both reads."""
    studies: int = Field(sizes.STUDIES, ge=sizes.FEWEST_STUDIES, le=sizes.MOST_STUDIES)
    """How many studies to simulate."""
    seed: int = Field(0, ge=0)
    """Seed of the simulation."""
