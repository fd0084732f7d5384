import os
import signal
from collections.abc import Callable
from contextlib import suppress

import click

from studies import folders, local
from studies.local import address
from studies.local import parts as roles
from studies.local.stack import LOOPBACK

port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


@click.command()
@port_option
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on.")
@click.option("--url", envvar="FIRSTREAD_URL", help="Where readers find this server, such as https://NAME.")
@click.option("--insecure-http", is_flag=True, help="Allow plain HTTP beyond this machine.")
@click.option("--only", type=click.Choice(roles.PARTS), help="Run one part, for a container or one of many machines.")
def command(port: int, host: str, url: str | None, insecure_http: bool, only: str | None) -> None:
    """Start everything, and keep it running until Ctrl-C."""
    address.check(host, url, insecure_http=insecure_http)
    if url:
        os.environ["FIRSTREAD_URL"] = url
    if only:
        _run_apart(only, host, port)
    else:
        address.announce(host, port, url)
        serve(host, port, _show_link)


def serve(host: str, port: int, show: Callable[[Callable[[], str]], None]) -> None:
    """`show` prints the links, and is given the function that waits for the web server."""
    # A service manager's request to stop is as good as Ctrl-C. A shell starts its background jobs deaf to SIGINT.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), local.starting(port, host) as address_once_up:
        from django.db import connections

        show(address_once_up)
        click.echo(f"\nData and logs are in {folders.home()}. Press Ctrl-C to stop.")
        connections.close_all()
        while True:
            signal.pause()


def _show_link(address_once_up: Callable[[], str]) -> None:
    address_once_up()
    show_address()
    show_owner_link()


def show_address() -> None:
    from django.conf import settings

    click.secho(f"firstread is running at {settings.PUBLIC_URL}", bold=True)


def show_owner_link() -> None:
    from django.conf import settings

    from studies.people.accounts import owner_link

    if link := owner_link():
        click.echo(f"\nCreate the coordinator's account (this link works once):\n  {link}")
    else:
        click.echo(f"\nSign in as a coordinator:\n  {settings.PUBLIC_URL}/")


def _run_apart(part: str, host: str, port: int) -> None:
    if not all(map(os.environ.get, ("DATABASE_URL", "REDIS_URL", "FIRSTREAD_URL"))):
        raise click.ClickException("Parts that run apart need DATABASE_URL, REDIS_URL and FIRSTREAD_URL.")
    with local.database():
        pass  # The tables are now current.
    roles.main(part, f"{host}:{port}")
