"""The private PostgreSQL and Redis: each on a Unix socket in a folder of mode 0700, with no TCP port."""

import os
import pwd
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from filelock import FileLock

from studies import folders, programs
from studies.local.errors import ServiceError
from studies.local.keeper import Service
from studies.storage.durability import sync_folder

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
INITDB_OPTIONS = [
    "--username=firstread",
    "--auth=trust",
    "--encoding=UTF8",
    "--locale=C",
    "--data-checksums",
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
]
REDIS_OPTIONS = ["--port", "0", "--unixsocket", "socket", "--save", "", "--loglevel", "warning"]


def program_path(name: str) -> str:
    """The path of a program of PostgreSQL or Redis. Both are installed on first use."""
    try:
        prefix = programs.install("services", ["postgresql 17.*", "redis-server"])
    except programs.InstallError as error:
        raise ServiceError(str(error)) from error
    return str(prefix / "bin" / name)


def postgres_service() -> Service:
    folder = folders.home() / "postgres"
    with FileLock(folders.home() / "run" / "initdb"):
        if not folder.exists():
            _create_cluster(folder)
    options = [f"--{name}={value}" for name, value in POSTGRES_SETTINGS.items()]
    if sys.platform == "darwin":
        # With any other method, macOS confirms a commit that is still in the drive's cache.
        options.append("--wal_sync_method=fsync_writethrough")
    return Service(
        name="postgres",
        command=[program_path("postgres"), "-D", _path_for_postgres(folder), *options],
        folder=str(folder),
        stop_signal=signal.SIGINT,
        run_as=_unprivileged_user(),
        stale_files=["postmaster.pid", ".s.PGSQL.5432.lock"],
    )


def redis_service() -> Service:
    folder = folders.home() / "redis"
    folder.mkdir(mode=0o700, exist_ok=True)
    return Service(name="redis", command=[program_path("redis-server"), *REDIS_OPTIONS], folder=str(folder))


def _create_cluster(folder: Path) -> None:
    """It is built under another name, so that an interrupted first start leaves no half of a database."""
    unfinished = folder.with_suffix(".new")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(mode=0o700)
    user = _unprivileged_user()
    if user:
        os.chown(unfinished, user["user"], user["group"])
    command = [program_path("initdb"), "-D", _path_for_postgres(unfinished), *INITDB_OPTIONS]
    try:
        subprocess.run(command, cwd=unfinished, check=True, capture_output=True, text=True, **user)
    except PermissionError as error:
        raise ServiceError(
            f"PostgreSQL may not be run from {folders.programs()}. Set FIRSTREAD_PROGRAMS to a folder open to all."
        ) from error
    except subprocess.CalledProcessError as error:
        reason = " ".join(error.stderr.split())
        raise ServiceError(f"Could not create a database ({reason}). Try another FIRSTREAD_HOME.") from error
    unfinished.rename(folder)
    sync_folder(folder.parent)


def _unprivileged_user() -> dict[str, Any]:
    """The arguments of `subprocess` that run PostgreSQL as `nobody` if we are root, as which it refuses to run."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _path_for_postgres(folder: Path) -> str:
    """The path by which PostgreSQL can reach the folder that it starts in.

    Root's folders are closed to PostgreSQL's user and must stay so. On Linux there is a path that avoids them.
    """
    working_folder = Path("/proc/self/cwd")
    if os.geteuid() == 0 and working_folder.exists():
        return str(working_folder)
    return str(folder)
