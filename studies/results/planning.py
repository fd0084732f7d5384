"""The planner as a job. Its numbers and words are those of `firstread plan`."""

from dataclasses import asdict, astuple, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from pydantic import Field

from metrics import sizes
from metrics.options import Options
from studies.definition.base import UNSTORABLE, ColumnName, Line, Part, Share
from studies.jobs.queue import progress_callback
from studies.models import Calculation, Job
from studies.refusals import Refused

from .calculations import fetch_table, keep, note_remedy

Spread = Annotated[float, Field(ge=0, le=5)]
Readers = Annotated[int, Field(ge=sizes.FEW_READERS, le=100_000)]
Cases = Annotated[int, Field(ge=sizes.FEWEST_CASES, le=100_000)]
OF_THE_PLAN = {"title", "readers", "cases", "margin", "power", "seconds_per_case", "studies", "seed"}
OF_THE_PILOT = {"task", "sheet", "columns"}


class Expectations(Part):
    """What to plan for. A rate that is not given is the pilot's, or else the planner's default."""

    title: Line = ""
    accuracy: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Readers' unaided accuracy."""
    advice_accuracy: Share | None = None
    """The AI's accuracy."""
    aided_accuracy: Share | None = None
    """Readers' accuracy with the AI, in the place of `follow_right`."""
    follow_right: Share | None = None
    """The share of disagreements with right advice that end with its answer."""
    follow_wrong: Share | None = None
    """The same with wrong advice."""
    skill_spread: Spread | None = None
    """How much readers differ in skill, as a probit SD."""
    readiness_spread: Spread | None = None
    """How much they differ in readiness to follow."""
    difficulty_spread: Spread | None = None
    """How much cases differ in difficulty."""
    persuasion_spread: Spread | None = None
    """How much they differ in how convincing their advice is."""
    shared_difficulty: Share | None = None
    """The correlation of what is hard for readers and for the AI."""
    second_thoughts: Share | None = None
    """The share of answers that change for no reason."""
    cases_per_patient: Annotated[float, Field(ge=1, le=1000)] | None = None
    """How many cases each patient gives."""
    case_likeness: Share | None = None
    """How alike a patient's cases are in difficulty and advice, as a correlation."""
    reading_likeness: Share | None = None
    """How alike one reader's own slips on them are."""
    readers: list[Readers] = Field(list(sizes.READERS), min_length=1, max_length=sizes.MOST_SIZES)
    """Numbers of readers to try."""
    cases: list[Cases] = Field(list(sizes.CASES), min_length=1, max_length=sizes.MOST_SIZES)
    """Numbers of cases to try."""
    margin: Annotated[float, Field(ge=0, lt=1)] = 0
    """A non-inferiority margin. With 0, superiority."""
    power: Annotated[float, Field(gt=0, lt=1)] = 0.8
    """The power wanted."""
    seconds_per_case: Annotated[float, Field(gt=0, le=86_400)] | None = None
    """For both reads."""
    studies: int = Field(sizes.STUDIES, ge=sizes.FEWEST_STUDIES, le=sizes.MOST_STUDIES)
    """How many studies to simulate."""
    seed: int = Field(0, ge=0, lt=2**53)
    """Seed of the simulation."""
    task: Line | None = None
    """The pilot's task, where it has several."""
    sheet: Line | None = None
    """The pilot's sheet, in a workbook with several."""
    columns: dict[ColumnName, Line] = {}
    """For each role, the pilot's column that holds it, if named otherwise."""


def make_plan(job: Job) -> dict[str, Any]:
    # Imported here, so that the web process can read the form without SciPy and Matplotlib.
    from metrics.planning import PlanError, Size, assume, from_pilot, plan
    from metrics.planning.power import SECONDS_PER_CASE
    from metrics.report import planning
    from metrics.simulation.model import DEFAULT
    from metrics.table import TableError
    from metrics.table.writing import csv_lines

    calculation, given = Calculation.objects.get(job=job), Expectations.model_validate(job.payload["inputs"])
    with TemporaryDirectory() as scratch, TemporaryDirectory() as out:
        try:
            table = fetch_table(calculation, Path(scratch)) if calculation.table else None
            pilot = from_pilot(table, Options(columns=given.columns, sheet=given.sheet), given.task) if table else None
            found = plan(
                assume(pilot.population if pilot else DEFAULT, **given.model_dump(exclude=OF_THE_PLAN | OF_THE_PILOT)),
                seconds_per_case=given.seconds_per_case or (pilot and pilot.seconds_per_case) or SECONDS_PER_CASE,
                progress=progress_callback(job),
                **given.model_dump(include={"readers", "cases", "margin", "studies", "seed"}),
            )
        except PlanError as error:
            if isinstance(error.__cause__, TableError):
                note_remedy(job, error.__cause__.option)
            raise Refused(str(error)) from error
        figure = planning.plot(found, given.power)
        sentences = [UNSTORABLE.sub("", sentence) for sentence in planning.sentences(found, pilot, given.power)]
        table_lines = csv_lines([column.name for column in fields(Size)], map(astuple, found.sizes))
        for name, text in (("svg", figure.svg), ("csv", "".join(table_lines)), ("txt", "\n\n".join(sentences) + "\n")):
            Path(out, f"plan.{name}").write_bytes(text.encode())
        keep(calculation, Path(out))
    rows = [[asdict(size) for size in found.row(readers)] for readers in found.readers]
    return {"sentences": sentences, "power": given.power, "rows": rows, "caption": figure.caption, "alt": figure.alt}
