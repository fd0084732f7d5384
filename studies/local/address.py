"""Where the server listens, and the address in its links. Links are credentials, so they travel only under TLS."""

from pathlib import Path
from urllib.parse import urlsplit

from studies import folders
from studies.local import keeper
from studies.local.errors import ServiceError
from studies.local.home import prepare_home, save_setting
from studies.local.stack import LOOPBACK, check_port, server_folders, server_group
from studies.local.supervision import has_users

THIS_MACHINE = (LOOPBACK, "localhost", "::1")


def check_address(host: str, url: str | None, *, insecure_http: bool) -> None:
    """Refuse an address that would make broken links, or send them over the network unencrypted."""
    if url is None:
        if host not in THIS_MACHINE:
            raise ServiceError("Say where readers will find this server: --url https://NAME (see docs/deploy.md).")
        return
    if not _is_server_address(url):
        raise ServiceError(f"{url} is not a server's address. Write it like https://studies.example.org, with no path.")

    parts = urlsplit(url)
    stays_on_this_machine = host in THIS_MACHINE and parts.hostname in THIS_MACHINE
    if parts.scheme != "https" and not stays_on_this_machine and not insecure_http:
        raise ServiceError(
            "Without HTTPS, links and passwords would cross the network in the clear. "
            "Put a TLS proxy in front and give an https address (see docs/deploy.md), or add --insecure-http."
        )


def _is_server_address(url: str) -> bool:
    """Whether it has a scheme, a host and perhaps a port, and nothing else."""
    if not url.startswith(("http://", "https://")) or "@" in url:
        return False
    try:
        parts = urlsplit(url.rstrip("/"))
        port = parts.port
    except ValueError:
        return False
    if not parts.hostname or port == 0:
        return False
    return not (parts.path or parts.query or parts.fragment)


def claim_address(host: str, port: int, url: str | None) -> None:
    """Save the address for the links that other commands print, or join the server that has it already.

    A second server on the same data would take the first one's mail, and send it with its own address or not at all.
    """
    prepare_home()
    running = _server_that_sends_mail()
    if running is None:
        check_port(host, port)
        save_setting("url", url or f"http://{LOOPBACK}:{port}")
        return

    saved_url = (folders.home() / "url").read_text()
    is_same_port = running.name == server_group(port)
    is_same_url = not url or url.rstrip("/") == saved_url.rstrip("/")
    if not (is_same_port and is_same_url):
        raise ServiceError(f"These data are being served at {saved_url}. Stop that server first.")


def _server_that_sends_mail() -> Path | None:
    """The group's folder of a running server. A rehearsal's server has no mail worker, and does not count."""
    for folder in server_folders():
        if has_users(folder) and keeper.find_process(folder, "worker-mail"):
            return folder
    return None
