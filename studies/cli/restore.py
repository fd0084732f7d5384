import os
from pathlib import Path

import click

from studies import local
from studies.local.stack import is_served


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace the present data, after saving them in the data folder.")
def command(file: Path, replace: bool) -> None:
    """Restore a backup, made by this release or an earlier one."""
    with local.database(migrate=False):
        from studies.local import backups, upgrade

        with upgrade.schema_lock(), backups.checked(file) as (archive, manifest):
            if is_served():
                raise click.ClickException("A server is using these data. Stop it, on every machine, then try again.")
            if backups.holds_data() or any(backups.our_files()):
                if not replace:
                    raise click.ClickException(
                        "There are data here already. Set FIRSTREAD_HOME to a new folder, or add --replace."
                    )
                if not upgrade.is_half_restored():
                    click.echo(f"The present data are saved in {backups.save_aside('before-restore', files=True)}.")
            backups.restore(archive, manifest)
            key = archive.read("secret_key").decode()
    rows = sum(manifest.rows.values())
    click.echo(f"Restored {rows:,} rows and {manifest.files:,} files, as of {manifest.made_at:%Y-%m-%d %H:%M} UTC.")
    if (os.environ.get("FIRSTREAD_SECRET_KEY") or key) != key:
        click.echo("FIRSTREAD_SECRET_KEY differs from the backup's key, which is now in the data folder as secret_key.")
