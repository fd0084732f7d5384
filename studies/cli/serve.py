import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

import click

from studies import folders, local
from studies.local.address import check_address, claim_address
from studies.local.parts import PARTS, run_part
from studies.local.stack import LOOPBACK

port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


@click.command()
@port_option
@click.option("--host", default=LOOPBACK, show_default=True, help="The address to listen on.")
@click.option("--url", envvar="FIRSTREAD_URL", help="Where readers find this server, such as https://NAME.")
@click.option("--insecure-http", is_flag=True, help="Allow plain HTTP beyond this machine.")
@click.option("--only", type=click.Choice(PARTS), help="Run one part, for a container or one of many machines.")
def command(port: int, host: str, url: str | None, insecure_http: bool, only: str | None) -> None:
    """Start everything, and keep it running until Ctrl-C."""
    check_address(host, url, insecure_http=insecure_http)
    if url:
        os.environ["FIRSTREAD_URL"] = url
    if only:
        _run_one_part(only, host, port)
    else:
        claim_address(host, port, url)
        serve_until_stopped(host, port, _show_links)


def serve_until_stopped(host: str, port: int, show_links: Callable[[Callable[[], str]], None]) -> None:
    """`show_links` is called while the server starts, with the function that waits for it."""
    # A service manager's request to stop is as good as Ctrl-C. A shell starts its background jobs deaf to SIGINT.
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.default_int_handler)
    with suppress(KeyboardInterrupt), local.starting(port, host) as wait_for_server:
        from django.db import connections

        show_links(wait_for_server)
        click.echo(f"\nData and logs are in {folders.home()}. Press Ctrl-C to stop.")
        connections.close_all()
        # Not signal.pause(): it sleeps on if the signal came just before it, or went to another thread.
        while True:
            time.sleep(0.1)


def _show_links(wait_for_server: Callable[[], str]) -> None:
    wait_for_server()
    show_address()
    show_owner_link()


def show_address() -> None:
    from django.conf import settings

    click.secho(f"firstread is running at {settings.PUBLIC_URL}", bold=True)


def show_owner_link() -> None:
    from django.conf import settings

    from studies.people.accounts import owner_link

    link = owner_link()
    if link:
        click.echo(f"\nCreate the coordinator's account (this link works once):\n  {link}")
    else:
        click.echo(f"\nSign in as a coordinator:\n  {settings.PUBLIC_URL}/")


def _run_one_part(part: str, host: str, port: int) -> None:
    needed_variables = ("DATABASE_URL", "REDIS_URL", "FIRSTREAD_URL")
    if not all(os.environ.get(name) for name in needed_variables):
        raise click.ClickException("Parts that run apart need DATABASE_URL, REDIS_URL and FIRSTREAD_URL.")
    with local.database():
        pass  # Entering the block brings the tables up to date.
    run_part(part, f"{host}:{port}")
