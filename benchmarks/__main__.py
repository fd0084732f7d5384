"""`./run bench [NAME]...`: each benchmark is a module whose `measure()` yields figures."""

import subprocess
import sys
from importlib import import_module

import click

NAMES = ("influence", "coverage", "verdicts", "models", "enrolment", "reading", "console", "commands", "load", "faults")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names: tuple[str, ...]) -> None:
    """Print each benchmark's figures, and exit 1 where a target is missed."""
    if len(names) != 1:  # Each gets a process of its own, since Django reads its settings once.
        runs = [subprocess.run([sys.executable, "-m", "benchmarks", name], check=False) for name in names or NAMES]
        raise SystemExit(int(any(run.returncode for run in runs)))
    click.secho(names[0], bold=True)
    missed = False
    for figure in import_module(f"benchmarks.{names[0]}").measure():
        click.echo(f"  {figure}")
        missed |= figure.missed
    raise SystemExit(int(missed))


if __name__ == "__main__":
    main()
