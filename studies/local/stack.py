"""What a command needs running: the database, and perhaps the server."""

import errno
import os
import socket
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from studies.local import stores
from studies.local.errors import ServiceError
from studies.local.home import prepare_home
from studies.local.keeper import Service
from studies.local.supervision import group_folder, has_users, is_running, log_folder, using_group, wait_until

from .parts import CONNECTION_NAME, PARTS, command_line

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"
CONNECT_SECONDS = 10

# Django is imported within the functions, so that PostgreSQL is already starting while it loads.


@contextmanager
def database(*, migrate: bool = True) -> Iterator[None]:
    """Within this block PostgreSQL and Redis are up, Django is set up, and the tables are current."""
    prepare_home()
    with ExitStack() as stack:
        if not os.environ.get("DATABASE_URL"):
            stack.enter_context(using_group("postgres", [stores.postgres_service()]))
        if not os.environ.get("REDIS_URL"):
            stack.enter_context(using_group("redis", [stores.redis_service()]))
        _set_up_django()

        from django.db import connections

        stack.callback(connections.close_all)
        _wait_for_database()
        if migrate:
            from studies.local.upgrade import upgrade_database

            upgrade_database(serving=is_served())
        yield


@contextmanager
def services(port: int | None = None, host: str = LOOPBACK, parts: Collection[str] = PARTS) -> Iterator[str]:
    """The database, the web server, the workers and the scheduler are up. Yields the server's address on this machine.

    Without a port, it joins a server that is running on this data folder, or else starts one on a free port.
    """
    with starting(port, host, parts) as wait_for_server:
        yield wait_for_server()


@contextmanager
def starting(
    port: int | None = None, host: str = LOOPBACK, parts: Collection[str] = PARTS
) -> Iterator[Callable[[], str]]:
    """Like `services`, for a command that has work to do while the server starts.

    Yields a function that waits for the web server and returns its address.
    """
    with database():
        if not port:
            host, port = _running_or_free_address(host)
        check_port(host, port)
        group = server_group(port)
        _record_host(group_folder(group), host)
        url = _url_on_this_machine(host, port)

        def wait_for_server() -> str:
            wait_until(lambda: web_answers(url), group, "web")
            return url

        part_services = []
        for part in parts:
            command = command_line(part, f"{host}:{port}")
            part_services.append(Service(part, command, folder=str(log_folder())))
        with using_group(group, part_services):
            yield wait_for_server


def _running_or_free_address(host: str) -> tuple[str, int]:
    """The host and port of the running server, or else this host and a free port."""
    port = running_port()
    if port is None:
        return host, free_port()
    host_file = group_folder(server_group(port)) / "host"
    return host_file.read_text(), port


def _record_host(group: Path, host: str) -> None:
    """Tell the commands that join this server where it listens."""
    group.mkdir(exist_ok=True)
    if not has_users(group):
        (group / "host").write_text(host)


def _url_on_this_machine(host: str, port: int) -> str:
    if host == EVERY_ADDRESS:
        host = LOOPBACK
    return f"http://{host}:{port}"


def server_group(port: int) -> str:
    return f"server-{port}"


def server_folders() -> list[Path]:
    """The group's folder of every server that has run on this data folder."""
    return sorted(group_folder("").glob("server-*"))


def running_port() -> int | None:
    for folder in server_folders():
        if is_running(folder.name):
            return int(folder.name.removeprefix("server-"))
    return None


def is_served() -> bool:
    """Whether a server is using the database, from this data folder or from a container or another machine."""
    from django.db import connection

    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = %s",
            [CONNECTION_NAME],
        )
        is_connected = cursor.fetchone() is not None
    return is_connected or running_port() is not None


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def check_port(host: str, port: int) -> None:
    """Refuse an address that cannot be listened on, unless it is our own server that has it."""
    if is_running(server_group(port)):
        return
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        # Python adds the address in brackets, which our message has already.
        reason = (error.strerror or "").partition(" (")[0].lower()
        if error.errno in (errno.EADDRINUSE, errno.EACCES):
            remedy = "Choose another port with --port."
        else:
            remedy = "Choose another IPv4 address with --host."
        raise ServiceError(f"Cannot listen on {host}:{port} ({reason}). {remedy}") from None


def web_answers(url: str) -> bool:
    connection = HTTPConnection(urlsplit(url).netloc, timeout=5)
    try:
        connection.request("GET", "/health/live", headers={"Host": "localhost"})
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


def _set_up_django() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.environ["DJANGO_SETTINGS_MODULE"] = "studies.config.settings"
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise ServiceError(str(error)) from None


def _wait_for_database() -> None:
    from django.db import OperationalError, connection

    from studies.config.health import database_answers

    if not os.environ.get("DATABASE_URL"):
        wait_until(database_answers, "postgres", "postgres")
        return
    deadline = time.monotonic() + CONNECT_SECONDS
    while not database_answers() and time.monotonic() < deadline:
        time.sleep(0.2)
    try:
        connection.ensure_connection()
    except OperationalError as error:
        reason = str(error).partition("\n")[0]
        raise ServiceError(f"Cannot reach the database ({reason}). Check DATABASE_URL.") from None
