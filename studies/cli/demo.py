from collections.abc import Callable

import click

from studies.cli.reporting import plain_errors, progress_bar
from studies.cli.serve import port_option, serve, show_address, show_owner_link
from studies.local import address
from studies.local.stack import LOOPBACK


@click.command()
@port_option
def command(port: int) -> None:
    """Start everything on this machine, with one example to read and one finished with its report."""
    address.announce(LOOPBACK, port, None)
    with plain_errors():
        serve(LOOPBACK, port, _show_examples)


def _show_examples(address_once_up: Callable[[], str]) -> None:
    from studies.rehearsal import demo

    with progress_bar("Setting up the example"):
        reader = demo.reader_to_try()
        url = address_once_up()
    show_address()
    click.echo(f"\nTake a study as a reader:\n  {reader.link}")
    show_owner_link()
    with progress_bar("Meanwhile, simulated readers take a second example") as progress:
        demo.finished_study(url, progress)
