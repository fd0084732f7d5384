"""A command's side of the keeper: use a group of services, and wait for them."""

import fcntl
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import click

from studies import folders
from studies.local import keeper
from studies.local.keeper import Service

START_SECONDS = 300
MOST_FAILURES = 5


class ServiceError(click.ClickException):
    """The message is one line, and says what to do."""


def group_folder(name: str) -> Path:
    return folders.home() / "run" / name


def log_folder() -> Path:
    return folders.home() / "logs"


def is_running(name: str) -> bool:
    """Whether any process of the group lives. Using the group then joins it, or takes over what a crash left."""
    return any(keeper.find_process(record.parent, record.stem) for record in group_folder(name).glob("*.pid"))


@contextmanager
def using(name: str, services: list[Service]) -> Iterator[None]:
    """Keep a group running, whether this command starts it or joins it. The last user to leave waits for it to stop."""
    group = group_folder(name)
    group.mkdir(parents=True, exist_ok=True)
    arguments = [str(group), str(log_folder()), json.dumps([asdict(service) for service in services])]
    variables = {**os.environ, "FIRSTREAD_HOME": str(folders.home())}
    leaving = threading.Event()

    def keep_a_keeper() -> None:
        joined = bool(keeper.find_process(group, "keeper"))
        child, vacant, unreported = None, 0, {service.name for service in services}
        while not leaving.is_set():
            vacant = vacant + 1 if (child is None or child.poll() is not None) and _is_free(group / "keeper") else 0
            # The command that started the group has its settings, so it gets the first chance to replace a keeper.
            if vacant > (0 if child or not joined else 2):
                with (log_folder() / "keeper.log").open("ab") as log:
                    child = subprocess.Popen(
                        [sys.executable, "-P", keeper.__file__, *arguments],
                        stdin=subprocess.DEVNULL,
                        stdout=log,
                        stderr=log,
                        env=variables,
                        start_new_session=True,
                    )
            for failing in [service for service in unreported if _keeps_failing(group, service)]:
                unreported.remove(failing)
                click.echo(f"{failing} keeps failing. See {log_folder() / failing}.log and keeper.log.", err=True)
            leaving.wait(0.5)
        if child:
            threading.Thread(target=child.wait, daemon=True).start()

    watcher = threading.Thread(target=keep_a_keeper, daemon=True)
    try:
        with (group / "users").open("a") as users:
            fcntl.flock(users, fcntl.LOCK_SH)
            watcher.start()
            try:
                yield
            finally:
                leaving.set()
                watcher.join()
    finally:
        while not _is_free(group / "keeper") and not has_users(group):
            time.sleep(0.01)


def wait_until(answers: Callable[[], bool], group: str, service: str) -> None:
    """Waits as long as the service is busy starting, as after a crash, but not while it keeps dying."""
    deadline = time.monotonic() + START_SECONDS
    # Until a keeper has taken over, what answers may be an orphan that is about to be stopped.
    while not (keeper.find_process(group_folder(group), "keeper") and answers()):
        if time.monotonic() > deadline or _keeps_failing(group_folder(group), service):
            raise ServiceError(f"{service} did not start. The reason is at the end of {log_folder() / service}.log.")
        time.sleep(0.05)


def _keeps_failing(group: Path, service: str) -> bool:
    return (
        bool(keeper.find_process(group, "keeper"))
        and keeper.recorded(group, service).get("failures", 0) >= MOST_FAILURES
    )


def _is_free(lock: Path) -> bool:
    with lock.open("a") as file:
        return keeper.try_lock(file)


def has_users(group: Path) -> bool:
    """Users share the lock. A keeper that is stopping holds it alone."""
    with (group / "users").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return not keeper.try_lock(file)
