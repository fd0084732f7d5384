"""`firstread plan`: power, interval width and hours over a grid of readers × cases. Needs no server."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import pandas as pd
from pydantic import ValidationError
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from metrics.options import Options
from metrics.planning import CASES, READERS, Pilot, Plan, PlanError, Size, assume, from_pilot, plan
from metrics.planning.power import SECONDS_PER_CASE
from metrics.report import planning, terminal
from metrics.simulation.model import DEFAULT
from metrics.sizes import STUDIES
from metrics.table import TableError
from metrics.table.writing import frame_lines, write_csv

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def numbers(_context: click.Context, _option: click.Parameter, text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError as error:
        raise click.BadParameter(f"write whole numbers with commas between them, not “{text}”.") from error


def rate(name: str, meaning: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        f"--{name.replace('_', '-')}", type=float, help=f"{meaning} [default: {getattr(DEFAULT, name)}]"
    )


@click.command(context_settings={"show_default": True})
@rate("accuracy", "Readers' unaided accuracy.")
@rate("advice_accuracy", "The AI's accuracy.")
@click.option("--aided-accuracy", type=float, help="Readers' accuracy with the AI, in place of --follow-right.")
@rate("follow_right", "The share of disagreements with right advice that end with its answer.")
@rate("follow_wrong", "The same with wrong advice.")
@rate("skill_spread", "How much readers differ in skill, as a probit SD.")
@rate("readiness_spread", "How much they differ in readiness to follow.")
@rate("difficulty_spread", "How much cases differ in difficulty.")
@rate("persuasion_spread", "How much they differ in how convincing their advice is.")
@rate("shared_difficulty", "The correlation of what is hard for readers and for the AI.")
@rate("second_thoughts", "The share of answers that change for no reason.")
@rate("cases_per_patient", "How many cases each patient gives.")
@rate("case_likeness", "How alike a patient's cases are in difficulty and advice, as a correlation.")
@rate("reading_likeness", "How alike one reader's own slips on them are.")
@click.option("--pilot", type=FILE, help="A decision table to take the defaults above from.")
@click.option("--options", "options_file", type=FILE, help="The pilot's analysis.json, if it needs one to be read.")
@click.option("--task", help="The pilot's task, where it has several.")
@click.option("--readers", default=",".join(map(str, READERS)), callback=numbers, help="Numbers of readers to try.")
@click.option("--cases", default=",".join(map(str, CASES)), callback=numbers, help="Numbers of cases to try.")
@click.option("--margin", default=0.0, help="A non-inferiority margin: 0.05 is 5 points. With 0, superiority.")
@click.option("--power", default=0.8, type=click.FloatRange(0.05, 0.999), help="The power wanted.")
@click.option("--seconds-per-case", type=float, help=f"Both reads. [default: the pilot's, or {SECONDS_PER_CASE:g}]")
@click.option("--studies", default=STUDIES, help="How many studies to simulate.")
@click.option("--seed", default=0, type=click.IntRange(0), help="Seed of the simulation.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", help="What to print.")
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="Write plan.svg, .csv and .txt here.")
def command(
    pilot: Path | None,
    options_file: Path | None,
    task: str | None,
    readers: list[int],
    cases: list[int],
    margin: float,
    power: float,
    seconds_per_case: float | None,
    studies: int,
    seed: int,
    form: str,
    out: Path | None,
    **rates: Any,
) -> None:
    """Find how many readers and cases a study needs to show its accuracy gain."""
    if not pilot and (options_file or task):
        raise click.UsageError("--options and --task describe a pilot: give --pilot too.")
    errors = Console(stderr=True)
    try:
        fitted = from_pilot(pilot, read_options(options_file), task) if pilot else None
        population = assume(fitted.population if fitted else DEFAULT, **rates)
        if seconds_per_case is None:
            seconds_per_case = (fitted.seconds_per_case if fitted else None) or SECONDS_PER_CASE
        with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
            job = bar.add_task("Simulating studies", total=studies)
            found = plan(
                population,
                readers,
                cases,
                margin=margin,
                seconds_per_case=seconds_per_case,
                studies=studies,
                seed=seed,
                progress=lambda done, _: bar.update(job, completed=done),
            )
    except PlanError as error:
        message = str(error)
        if isinstance(error.__cause__, TableError) and error.__cause__.option:
            message += f" Give “{error.__cause__.option}” in the analysis.json of --options."
        raise click.ClickException(terminal.printable(message)) from error
    show(found, fitted, power, form)
    if out:
        save(found, fitted, power, out)
        click.echo(f"The plot is {out / 'plan.svg'}", err=True)
    elif form == "table":
        click.echo("For a plot, add --out DIR.", err=True)


def read_options(path: Path | None) -> Options | None:
    try:
        return Options.model_validate_json(path.read_text("utf-8-sig")) if path else None
    except (ValidationError, UnicodeError) as error:
        raise click.ClickException(f"{path} is not an analysis.json: {error}") from error


def frame(found: Plan) -> pd.DataFrame:
    return pd.DataFrame([asdict(size) for size in found.sizes])


def show(found: Plan, pilot: Pilot | None, power: float, form: str) -> None:
    if form == "csv":
        sys.stdout.writelines(frame_lines(frame(found)))
    elif form == "json":
        click.echo(json.dumps(asdict(found) | {"expected_gain": found.population.expected_gain}, indent=1))
    else:
        # Wide enough for any grid: a narrow terminal may wrap a row, but no figure is cut short.
        console = Console(highlight=False, markup=False, width=max(Console().width, 14 + 11 * len(found.cases)))
        *assumed, advice = planning.sentences(found, pilot, power)
        console.print(*assumed, sep="\n\n", end="\n\n")
        console.print(grid(found, "Power", lambda size: f"{'*' * (size.power >= power)}{size.power:.0%}"))
        console.print(grid(found, "Width of the 95% interval, in points", lambda size: f"{100 * size.width:.1f}"))
        console.print(f"* {power:.0%} or more. {advice}")


def grid(found: Plan, title: str, cell: Callable[[Size], str]) -> Table:
    table = Table(title=title, title_justify="left", title_style="bold", box=None, caption=" ", min_width=len(title))
    table.add_column("\nreaders", justify="right")
    for size in found.row(found.readers[0]):
        table.add_column(f"{size.cases:,} cases\n{size.hours:.1f} h", justify="right")
    for readers in found.readers:
        table.add_row(f"{readers:,}", *map(cell, found.row(readers)))
    return table


def save(found: Plan, pilot: Pilot | None, power: float, out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        write_csv(frame(found), out / "plan.csv")
        (out / "plan.svg").write_text(planning.plot(found, power).svg, "utf-8")
        (out / "plan.txt").write_text("\n\n".join(planning.sentences(found, pilot, power)) + "\n", "utf-8")
    except OSError as error:
        raise click.ClickException(f"Cannot write {error.filename or out}: {error.strerror}.") from error
