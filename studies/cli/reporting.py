"""How the commands speak: progress, notes and refusals."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from studies.definition.faults import FaultyStudy
from studies.local import ServiceError
from studies.programs import InstallError
from studies.refusals import Refused

if TYPE_CHECKING:
    from studies.definition.checks.check import Checked


@contextmanager
def plain_errors() -> Iterator[None]:
    """What the user can mend ends the command with a message instead of a traceback."""
    try:
        yield
    except FaultyStudy as faulty:
        count = len(faulty.faults)
        noun = "fault" if count == 1 else "faults"
        raise click.ClickException(f"The study has {count} {noun}.\n{faulty}") from faulty
    except (Refused, ServiceError, InstallError, OSError) as error:
        raise click.ClickException(str(error)) from error


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar, if there is a terminal. Yields the function that takes how many are done, and of how many."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(description, total=None)

        def show_progress(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        yield show_progress


def echo_notes(checked: "Checked") -> None:
    for note in checked.notes:
        click.echo(f"Note: {note}")
