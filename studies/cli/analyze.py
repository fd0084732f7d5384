"""`firstread analyze`: a table in, results out. It must start fast, so it imports neither Django nor Matplotlib."""

import json
import sys
from pathlib import Path
from typing import Any

import click
from pydantic import ValidationError

from metrics.analyses import NEEDS, Analysis, analyze
from metrics.options import Options
from metrics.report import terminal
from metrics.table import TableError
from metrics.table.writing import frame_lines

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def pairs(text: str) -> dict[str, str]:
    items = [item.partition("=") for item in text.split(",")]
    if not all(name.strip() and equals for name, equals, _ in items):
        raise click.BadParameter(f"write NAME=VALUE,NAME=VALUE, not “{text}”.")
    return {name.strip(): value.strip() for name, _, value in items}


def assignments(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    return {name: value for text in texts for name, value in pairs(text).items()}


def codes(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> dict[str, dict[str, str]]:
    return {column.strip(): pairs(rest) for column, _, rest in (text.partition(":") for text in texts)}


@click.command()
@click.argument("file", type=FILE)
@click.option("--analysis", "analyses", multiple=True, type=click.Choice(list(NEEDS)), help="Default: all that apply.")
@click.option(
    "--by", multiple=True, metavar="COL", help="Group by a column, skill or confidence_level. Repeat to cross."
)
@click.option("--positive", metavar="LABEL", help="The positive class.")
@click.option("--tolerance", type=float, help="A number this close to the truth is right.")
@click.option("--cut", type=float, help="Numbers at or above this are high, the others low.")
@click.option(
    "--columns", multiple=True, callback=assignments, metavar="ROLE=COL,...", help="Your names for the roles."
)
@click.option("--wide", multiple=True, callback=assignments, metavar="ROLE=PATTERN,...", help="As in initial=Q{case}a.")
@click.option("--cases", type=FILE, help="A table of case, truth and advice.")
@click.option(
    "--codes", multiple=True, callback=codes, metavar="COL:CODE=VALUE,...", help="As in answers:A1=yes,A2=no."
)
@click.option("--labels", multiple=True, metavar="LABEL", help="An answer that is never the truth or the advice.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where 1,234 could be either.")
@click.option("--scored", is_flag=True, help="The decisions are already 1 for right and 0 for wrong.")
@click.option("--exact", is_flag=True, help="Letter case counts, and NA is an answer.")
@click.option("--confidence-levels", type=int, help="Points on the confidence scale.")
@click.option("--confidence-reversed", is_flag=True, help="In the file, 1 is the highest confidence.")
@click.option("--exclude", "exclude_readers", multiple=True, metavar="READER", help="Leave a reader out.")
@click.option(
    "--resample", type=click.Choice(["both", "readers", "decisions"]), help="Default: readers and cases both."
)
@click.option("--agreement", type=click.Choice(["kappa", "alpha"]), help="The influence index's score. Default: kappa.")
@click.option("--split", type=click.Choice(["cross-fitted", "paper"]), help="The paper's split by skill is biased.")
@click.option("--resamples", type=int, help="Default: 10,000.")
@click.option("--seed", type=int, help="Default: fixed.")
@click.option("--title", help="The report's title.")
@click.option("--options", "options_file", type=FILE, help="An analysis.json. The other flags override it.")
@click.option("--format", "form", type=click.Choice(["table", "csv", "json"]), default="table", help="What to print.")
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Write the report, results and figures here."
)
def command(
    file: Path, cases: Path | None, options_file: Path | None, form: str, out: Path | None, **flags: Any
) -> None:
    """Analyse a decision table in CSV, TSV, XLSX or ODS. Needs no server."""
    given = {name: value for name, value in flags.items() if value is not False and value not in (None, (), {})}
    try:
        options = Options.model_validate_json(options_file.read_text("utf-8-sig")) if options_file else None
        found = analyze(file, options=options, cases=cases, **given)
    except TableError as error:
        raise click.ClickException(terminal.printable(error.with_flag)) from error
    except ValidationError as error:
        faults = [": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors()]
        raise click.ClickException(f"The options cannot be used. {'; '.join(faults)}.") from error
    except UnicodeError as error:
        raise click.ClickException(f"{options_file} is not UTF-8 text.") from error
    problems = found.problems
    if out:
        save(found, out, [file, cases])
        problems += found.report.failures
    show(found, form)
    for kind, lines in (("Note", found.table.notes), ("Warning", found.warnings), ("Error", problems)):
        for line in lines:
            click.echo(f"{kind}: {terminal.printable(line)}", err=True)
    if out:
        click.echo(f"The report is {out / 'report.html'}", err=True)
    sys.exit(1 if problems else 0)


def save(found: Analysis, out: Path, inputs: list[Path | None]) -> None:
    for path in filter(None, inputs):
        if path.resolve() in ((out / name).resolve() for name in ("results.csv", "results.xlsx")):
            raise click.ClickException(f"Writing to {out} would overwrite {path.name}. Choose another folder.")
    try:
        found.save(out)
    except OSError as error:
        raise click.ClickException(f"Cannot write {error.filename or out}: {error.strerror}.") from error


def show(found: Analysis, form: str) -> None:
    if form == "csv":
        sys.stdout.writelines(frame_lines(found.results))
    elif form == "json":
        # JSON has no infinity. As text, it is what JavaScript's Number and Python's float both read.
        plain = found.results.astype(object).replace({float("inf"): "Infinity", float("-inf"): "-Infinity"})
        records = plain.where(found.results.notna(), None).to_dict("records")
        click.echo(json.dumps(records, indent=1, ensure_ascii=False, allow_nan=False))
    else:
        click.echo("\n".join(terminal.result_lines(found.unmarked_results, found.marks)))
