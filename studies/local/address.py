"""Where the server listens, and the address in its links. Links are credentials, so they travel only under TLS."""

from urllib.parse import urlsplit

from studies import folders
from studies.local import keeper
from studies.local.stack import LOOPBACK, check_port, keep_setting, prepare_home, server_group
from studies.local.supervision import ServiceError, group_folder, has_users

THIS_MACHINE = (LOOPBACK, "localhost", "::1")


def check(host: str, url: str | None, *, insecure_http: bool) -> None:
    if url is None:
        if host not in THIS_MACHINE:
            raise ServiceError("Say where readers will find this server: --url https://NAME (see docs/deploy.md).")
        return
    try:
        parts = urlsplit(url.rstrip("/"))
        plain = parts.hostname and parts.port != 0 and not (parts.path or parts.query or parts.fragment or "@" in url)
    except ValueError:
        plain = False
    if not plain or not url.startswith(("http://", "https://")):
        raise ServiceError(f"{url} is not a server's address. Write it like https://studies.example.org, with no path.")
    beyond_loopback = host not in THIS_MACHINE or parts.hostname not in THIS_MACHINE
    if beyond_loopback and parts.scheme != "https" and not insecure_http:
        raise ServiceError(
            "Without HTTPS, links and passwords would cross the network in the clear. "
            "Put a TLS proxy in front and give an https address (see docs/deploy.md), or add --insecure-http."
        )


def announce(host: str, port: int, url: str | None) -> None:
    """Keep the address for the links that other commands print, or join the server that has it.

    A second server on the same data would take the first one's mail, and send it with its own address or not at all.
    """
    prepare_home()
    for group in group_folder("").glob("server-*"):
        # A rehearsal's server has no mail worker.
        if has_users(group) and keeper.find_process(group, "worker-mail"):
            kept = (folders.home() / "url").read_text()
            if group.name != server_group(port) or (url or kept).rstrip("/") != kept.rstrip("/"):
                raise ServiceError(f"These data are being served at {kept}. Stop that server first.")
            return
    check_port(host, port)
    keep_setting("url", url or f"http://{LOOPBACK}:{port}")
