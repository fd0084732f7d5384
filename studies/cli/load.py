from pathlib import Path

import click

from studies import local
from studies.cli.reporting import echo_notes, plain_errors, progress_bar


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--reason", default="", help="Why a launched study is corrected, or its truth changed.")
def command(folder: Path, reason: str) -> None:
    """Put a study folder on the server. A study with faults loads nothing, unless they only bar its launch.

    Loading it again replaces the draft. After launch that is a correction, and needs a reason.
    """
    with plain_errors(), local.database(), progress_bar("Preparing media") as progress:
        from studies.editing.loading import load_folder

        study, checked = load_folder(folder, reason=reason, progress=progress)
        version = study.versions.count()
        revision = study.truths.count()
    echo_notes(checked)
    is_launched = version > 0
    if is_launched:
        click.echo(f"'{study.name}' is at version {version} of its protocol and revision {revision} of its truth.")
    else:
        click.echo(f"Loaded '{study.name}' with {len(checked.cases)} cases. Launch it in the console: firstread serve")
