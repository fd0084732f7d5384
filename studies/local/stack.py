"""What a command needs running, from the data folder up."""

import errno
import os
import secrets
import socket
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from studies import folders
from studies.local import stores
from studies.local.keeper import Service
from studies.local.supervision import ServiceError, group_folder, has_users, is_running, log_folder, using, wait_until

from .parts import CONNECTION_NAME, PARTS, command_line

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = "0.0.0.0"
CONNECT_SECONDS = 10


def prepare_home() -> None:
    home, short = folders.home(), folders.short_home()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("run", "logs", "storage"):
            (home / name).mkdir(mode=0o700, exist_ok=True)
        with FileLock(home / "run" / "prepare"):
            if not (home / "secret_key").exists():
                keep_setting("secret_key", secrets.token_urlsafe(50))
            if not short.exists():
                short.parent.mkdir(parents=True, exist_ok=True)
                short.symlink_to(home)
    except OSError as error:
        reason = f"Cannot write to {home} ({error.strerror}). Set FIRSTREAD_HOME to another folder."
        raise ServiceError(reason) from None


def keep_setting(name: str, value: str) -> None:
    """For the settings of every later command on this data folder."""
    with tempfile.NamedTemporaryFile("w", dir=folders.home() / "run", delete=False) as draft:
        draft.write(value)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(folders.home() / name)


@contextmanager
def database(*, migrate: bool = True) -> Iterator[None]:
    """PostgreSQL and Redis are up, Django is set up, and the tables are current."""
    prepare_home()
    with ExitStack() as stack:
        if not os.environ.get("DATABASE_URL"):
            stack.enter_context(using("postgres", [stores.postgres()]))
        if not os.environ.get("REDIS_URL"):
            stack.enter_context(using("redis", [stores.redis()]))

        import django
        from django.core.exceptions import ImproperlyConfigured
        from django.db import connections

        os.environ["DJANGO_SETTINGS_MODULE"] = "studies.config.settings"
        try:
            django.setup()
        except ImproperlyConfigured as error:
            raise ServiceError(str(error)) from None
        stack.callback(connections.close_all)
        _await_database()
        if migrate:
            from studies.local.upgrade import upgrade

            upgrade(serving=is_served())
        yield


@contextmanager
def services(port: int | None = None, host: str = LOOPBACK, parts: Collection[str] = PARTS) -> Iterator[str]:
    """The database, the web server, the workers and the scheduler are up. Yields the server's address on this machine.

    Without a port, it joins a server that is running on this data folder, or else starts one on a free port.
    """
    with starting(port, host, parts) as address_once_up:
        yield address_once_up()


@contextmanager
def starting(
    port: int | None = None, host: str = LOOPBACK, parts: Collection[str] = PARTS
) -> Iterator[Callable[[], str]]:
    """`services`, for a command that has work to do meanwhile. Yields the function that waits for the web server."""
    with database():
        if not port and (port := running_port()):
            host = (group_folder(server_group(port)) / "host").read_text()
        port = port or free_port()
        check_port(host, port)
        group, url = server_group(port), f"http://{LOOPBACK if host == EVERY_ADDRESS else host}:{port}"
        group_folder(group).mkdir(exist_ok=True)
        if not has_users(group_folder(group)):
            (group_folder(group) / "host").write_text(host)

        def address_once_up() -> str:
            wait_until(lambda: web_answers(url), group, "web")
            return url

        with using(group, [Service(part, command_line(part, f"{host}:{port}"), str(log_folder())) for part in parts]):
            yield address_once_up


def server_group(port: int) -> str:
    return f"server-{port}"


def running_port() -> int | None:
    groups = sorted(group_folder("").glob("server-*"))
    return next((int(group.name.removeprefix("server-")) for group in groups if is_running(group.name)), None)


def is_served() -> bool:
    """Whether a server is using the database, from this data folder or from a container or another machine."""
    from django.db import connection

    with connection.cursor() as cursor:
        named = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = %s"
        cursor.execute(named, [CONNECTION_NAME])
        return bool(cursor.fetchone() or running_port())


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def check_port(host: str, port: int) -> None:
    if is_running(server_group(port)):
        return
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0].lower()
        other = "port with --port" if error.errno in (errno.EADDRINUSE, errno.EACCES) else "IPv4 address with --host"
        raise ServiceError(f"Cannot listen on {host}:{port} ({reason}). Choose another {other}.") from None


def web_answers(url: str) -> bool:
    connection = HTTPConnection(urlsplit(url).netloc, timeout=5)
    try:
        connection.request("GET", "/health/live", headers={"Host": "localhost"})
        return connection.getresponse().status == 200
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


def _await_database() -> None:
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
