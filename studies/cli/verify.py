"""`firstread verify`: recompute a published bundle."""

from pathlib import Path

import click

from metrics.bundle import Examination, Manifest, examine_bundle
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
    examination = examine_bundle(bundle)
    manifest = examination.manifest
    print_corrections(examination)
    for difference in examination.differences[:MOST_LINES]:
        click.echo(printable(difference))
    if manifest and not examination.redrawn:
        made_with = describe_other_versions(manifest)
        click.echo(printable(f"The bundle was made with {made_with}, so its report was not drawn again."))
    if examination.differences or not manifest:
        raise click.ClickException(f"Not verified: {count(len(examination.differences), 'difference')}.")
    print_summary(examination, manifest)


def print_corrections(examination: Examination) -> None:
    for reason, lines in examination.corrected.items():
        click.echo(f"Corrected since this bundle was made: {reason}.")
        listing = "".join(f"  corrected: {line}\n" for line in lines)
        click.echo(printable(listing))


def describe_other_versions(manifest: Manifest) -> str:
    """The packages that the bundle was made with, where they differ from those installed."""
    descriptions = []
    for package, installed in versions().items():
        made_with = manifest.versions.get(package, "unknown")
        if made_with != installed:
            descriptions.append(f"{package} {made_with} (here {installed})")
    return ", ".join(descriptions) or "earlier methods"


def print_summary(examination: Examination, manifest: Manifest) -> None:
    results = count(examination.results, "result")
    files = count(len(manifest.files), "file")
    click.echo(f"Verified: {results} recomputed, {files} unchanged.")

    corrected_count = sum(len(lines) for lines in examination.corrected.values())
    if corrected_count:
        corrected = count(corrected_count, "result")
        click.echo(
            f"Corrected since: {corrected}, listed above. Their published values cannot be checked, "
            "and the report's conclusions may no longer hold. For today's, analyse the bundle's decisions.csv with its "
            "analysis.json."
        )
    if examination.added:
        click.echo(f"New since: {count(examination.added, 'result')}.")
    if examination.redacted:
        click.echo(printable(f"Protocol digest, as stated: {manifest.protocol_digest}"))
        click.echo("protocol.json leaves out what could identify patients, so the digest cannot be recomputed from it.")
    elif manifest.protocol_digest:
        click.echo(f"Protocol digest: {manifest.protocol_digest}")
