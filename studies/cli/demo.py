from collections.abc import Callable

import click

from studies.cli.reporting import plain_errors, progress_bar
from studies.cli.serve import port_option, serve_until_stopped, show_address, show_owner_link
from studies.local.address import claim_address
from studies.local.stack import LOOPBACK


@click.command()
@port_option
def command(port: int) -> None:
    """Start everything on this machine, with one example to read and one finished with its report."""
    claim_address(LOOPBACK, port, None)
    with plain_errors():
        serve_until_stopped(LOOPBACK, port, _show_examples)


def _show_examples(wait_for_server: Callable[[], str]) -> None:
    from studies.rehearsal import demo

    with progress_bar("Setting up the example"):
        reader = demo.reader_to_try()
        url = wait_for_server()
    show_address()
    click.echo(f"\nTake a study as a reader:\n  {reader.link}")
    show_owner_link()
    with progress_bar("Meanwhile, simulated readers take a second example") as progress:
        demo.finished_study(url, progress)
