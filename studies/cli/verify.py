"""`firstread verify`: recompute a published bundle."""

from pathlib import Path

import click

from metrics.bundle import examine_bundle
from metrics.report.terminal import printable
from metrics.report.wording import count
from metrics.versions import versions

MOST_LINES = 40


@click.command()
@click.argument("bundle", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(bundle: Path) -> None:
    """Recompute a bundle's results from its own data, and fail if any figure or file differs.

    A figure of an earlier release that has been corrected since is named, with both values.
    """
    found = examine_bundle(bundle)
    manifest = found.manifest
    for reason, lines in found.corrected.items():
        click.echo(f"Corrected since this bundle was made: {reason}.")
        click.echo(printable("".join(f"  corrected: {line}\n" for line in lines)))
    for line in found.differences[:MOST_LINES]:
        click.echo(printable(line))
    if manifest and not found.redrawn:
        made = {name: manifest.versions.get(name, "unknown") for name in versions()}
        others = [f"{name} {made[name]} (here {here})" for name, here in versions().items() if made[name] != here]
        made_with = ", ".join(others) or "earlier methods"
        click.echo(printable(f"The bundle was made with {made_with}, so its report was not drawn again."))
    if found.differences or not manifest:
        raise click.ClickException(f"Not verified: {count(len(found.differences), 'difference')}.")
    click.echo(
        f"Verified: {count(found.results, 'result')} recomputed, {count(len(manifest.files), 'file')} unchanged."
    )
    if corrected := sum(map(len, found.corrected.values())):
        click.echo(
            f"Corrected since: {count(corrected, 'result')}, listed above. Their published values cannot be checked, "
            "and the report's conclusions may no longer hold. For today's, analyse the bundle's decisions.csv with its "
            "analysis.json."
        )
    if found.added:
        click.echo(f"New since: {count(found.added, 'result')}.")
    if found.redacted:
        click.echo(printable(f"Protocol digest, as stated: {manifest.protocol_digest}"))
        click.echo("protocol.json leaves out what could identify patients, so the digest cannot be recomputed from it.")
    elif manifest.protocol_digest:
        click.echo(f"Protocol digest: {manifest.protocol_digest}")
