from pathlib import Path
from typing import TYPE_CHECKING

import click

from studies import local
from studies.cli.reporting import plain_errors, progress_bar
from studies.definition.faults import suggest

if TYPE_CHECKING:
    from studies.models import Report

OUT = click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to fill.")


@click.command()
@click.argument("name", metavar="STUDY")
@OUT
@click.option(
    "--case-key",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the private key from the published case ids to your own, to this file outside that folder.",
)
def command(name: str, out: Path, case_key: Path | None) -> None:
    """Write a study's tables, results, report and bundle.

    While the study runs, this is an interim look at its outcomes: it is logged, and marked as interim.
    """
    if case_key and case_key.resolve().is_relative_to(out.resolve()):
        raise click.UsageError(
            "The case key names patients. Put it outside the folder of --out, which is for publishing."
        )
    with plain_errors(), local.database():
        from studies.editing.patients import open_case_key
        from studies.models import Study
        from studies.results.building import export_report

        if not (study := Study.objects.filter(name=name).first()):
            names = list(Study.objects.values_list("name", flat=True))
            raise click.ClickException(f"There is no study '{name}'. {suggest(name, names) if names else 'Load one.'}")
        if case_key:
            case_key.write_bytes(b"".join(open_case_key(study, None).chunks))
        out.mkdir(parents=True, exist_ok=True)
        with progress_bar("Analysing"):
            report = export_report(study, out)
        announce_report(report, out)


def announce_report(report: "Report", out: Path) -> None:
    if report.job.error:
        tables = f"The tables are in {out}, but there" if report.files else "There"
        raise click.ClickException(f"{tables} is no report. {report.job.error}")
    for warning in report.job.result["warnings"]:
        click.echo(f"Warning: {warning}", err=True)
    marks = "".join(
        f"{mark} " for mark, given in (("simulated", report.study.disposable), ("interim", report.interim)) if given
    )
    click.echo(f"Wrote the {marks}data and results of '{report.study.name}' to {out}. Open {out / 'report.html'}")
