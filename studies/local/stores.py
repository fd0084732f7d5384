"""The private PostgreSQL and Redis: each on a Unix socket in a folder of mode 0700, with no TCP port."""

import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any

from filelock import FileLock

from studies import folders, programs
from studies.local.keeper import Service
from studies.local.supervision import ServiceError

POSTGRES_SETTINGS = {
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_directories": ".",
    "max_connections": "200",
    "jit": "off",
    # A failed statement and its details would carry tokens and addresses into the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_min_messages": "log",
    "log_checkpoints": "off",
}


def program_path(name: str) -> str:
    try:
        return str(programs.install("services", ["postgresql 17.*", "redis-server"]) / "bin" / name)
    except programs.InstallError as error:
        raise ServiceError(str(error)) from error


def postgres() -> Service:
    folder = folders.home() / "postgres"
    with FileLock(folders.home() / "run" / "initdb"):
        if not folder.exists():
            _create_cluster(folder)
    options = [f"--{name}={value}" for name, value in POSTGRES_SETTINGS.items()]
    return Service(
        "postgres",
        [program_path("postgres"), "-D", _seen_from_inside(folder), *options],
        str(folder),
        stop_signal=signal.SIGINT,
        run_as=_unprivileged(),
        stale_files=["postmaster.pid", ".s.PGSQL.5432.lock"],
    )


def redis() -> Service:
    folder = folders.home() / "redis"
    folder.mkdir(mode=0o700, exist_ok=True)
    options = ["--port", "0", "--unixsocket", "socket", "--save", "", "--loglevel", "warning"]
    return Service("redis", [program_path("redis-server"), *options], str(folder))


def _create_cluster(folder: Path) -> None:
    """Built aside and renamed, so that an interrupted first start leaves no half of a database."""
    draft = folder.with_suffix(".new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(mode=0o700)
    if user := _unprivileged():
        os.chown(draft, user["user"], user["group"])
    options = ["--username=firstread", "--auth=trust", "--encoding=UTF8", "--locale=C", "--data-checksums"]
    options += ["--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    command = [program_path("initdb"), "-D", _seen_from_inside(draft), *options]
    try:
        subprocess.run(command, cwd=draft, check=True, capture_output=True, text=True, **user)
    except PermissionError as error:
        raise ServiceError(
            f"PostgreSQL may not be run from {folders.programs()}. Set FIRSTREAD_PROGRAMS to a folder open to all."
        ) from error
    except subprocess.CalledProcessError as error:
        reason = " ".join(error.stderr.split())
        raise ServiceError(f"Could not create a database ({reason}). Try another FIRSTREAD_HOME.") from error
    draft.rename(folder)


def _unprivileged() -> dict[str, Any]:
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _seen_from_inside(folder: Path) -> str:
    """Root's folders are closed to PostgreSQL's user and must stay so. Linux lets it name the one it starts in."""
    inside = Path("/proc/self/cwd")
    return str(inside if os.geteuid() == 0 and inside.exists() else folder)
