"""A command's side of the keeper: using a group of services, and waiting for them."""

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
from studies.local.errors import ServiceError
from studies.local.keeper import Service

START_SECONDS = 300
MOST_FAILURES = 5
CHECK_SECONDS = 0.5
# The command that started a group has its settings, so it gets the first chance to replace a dead keeper.
# A command that joined the group lets this many checks pass first.
CHECKS_LEFT_TO_STARTER = 2


def group_folder(name: str) -> Path:
    return folders.home() / "run" / name


def log_folder() -> Path:
    return folders.home() / "logs"


def is_running(name: str) -> bool:
    """Whether any process of the group lives. Using the group then joins it, or takes over what a crash left."""
    group = group_folder(name)
    return any(keeper.find_process(group, record.stem) for record in group.glob("*.pid"))


def has_users(group: Path) -> bool:
    """Whether any command is using the group."""
    with (group / "users").open("a") as users_lock:
        try:
            fcntl.flock(users_lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return False  # Users share the lock. Only a keeper that is stopping holds it alone.
        return not keeper.try_lock(users_lock)


@contextmanager
def using_group(name: str, services: list[Service]) -> Iterator[None]:
    """Keep a group running, whether this command starts it or joins it. The last user to leave waits for it to stop."""
    group = group_folder(name)
    group.mkdir(parents=True, exist_ok=True)
    watcher = KeeperWatcher(group, services)
    try:
        with (group / "users").open("a") as users_lock:
            fcntl.flock(users_lock, fcntl.LOCK_SH)
            watcher.start()
            try:
                yield
            finally:
                watcher.stop()
    finally:
        while _is_keeper_locked(group) and not has_users(group):
            time.sleep(0.01)


class KeeperWatcher(threading.Thread):
    """Starts a keeper whenever the group has none, and tells the user of a service that keeps failing."""

    def __init__(self, group: Path, services: list[Service]) -> None:
        super().__init__(daemon=True)
        self.group = group
        services_json = json.dumps([asdict(service) for service in services])
        self.keeper_command = [sys.executable, "-P", keeper.__file__, str(group), str(log_folder()), services_json]
        self.keeper_environment = {**os.environ, "FIRSTREAD_HOME": str(folders.home())}
        self.own_keeper: subprocess.Popen[bytes] | None = None
        self.unreported_services = {service.name for service in services}
        self.stopping = threading.Event()

    def run(self) -> None:
        checks_to_let_pass = 0
        if keeper.find_process(self.group, "keeper"):
            checks_to_let_pass = CHECKS_LEFT_TO_STARTER
        checks_without_keeper = 0
        while not self.stopping.is_set():
            if self._group_has_keeper():
                checks_without_keeper = 0
            else:
                checks_without_keeper += 1
            if checks_without_keeper > checks_to_let_pass:
                self._start_keeper()
                checks_to_let_pass = 0
            self._report_failing_services()
            self.stopping.wait(CHECK_SECONDS)
        if self.own_keeper:
            # It may run on for other commands. When it ends, it must not stay a zombie.
            threading.Thread(target=self.own_keeper.wait, daemon=True).start()

    def stop(self) -> None:
        self.stopping.set()
        self.join()

    def _group_has_keeper(self) -> bool:
        # A keeper that has only just been started does not hold its lock yet.
        if self.own_keeper and self.own_keeper.poll() is None:
            return True
        return _is_keeper_locked(self.group)

    def _start_keeper(self) -> None:
        with (log_folder() / "keeper.log").open("ab") as log:
            self.own_keeper = subprocess.Popen(
                self.keeper_command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=self.keeper_environment,
                start_new_session=True,
            )

    def _report_failing_services(self) -> None:
        for service in sorted(self.unreported_services):
            if _keeps_failing(self.group, service):
                self.unreported_services.remove(service)
                click.echo(f"{service} keeps failing. See {log_folder() / service}.log and keeper.log.", err=True)


def wait_until(answers: Callable[[], bool], group_name: str, service: str) -> None:
    """Wait until a service answers. It may take long to start, as after a crash, but must not keep dying."""
    group = group_folder(group_name)
    deadline = time.monotonic() + START_SECONDS
    while True:
        # Until a keeper has taken over, what answers may be an orphan that is about to be stopped.
        if keeper.find_process(group, "keeper") and answers():
            return
        if time.monotonic() > deadline or _keeps_failing(group, service):
            raise ServiceError(f"{service} did not start. The reason is at the end of {log_folder() / service}.log.")
        time.sleep(0.05)


def _keeps_failing(group: Path, service: str) -> bool:
    if not keeper.find_process(group, "keeper"):
        return False  # The record is that of an earlier keeper.
    failures: int = keeper.read_record(group, service).get("failures", 0)
    return failures >= MOST_FAILURES


def _is_keeper_locked(group: Path) -> bool:
    with (group / "keeper").open("a") as keeper_lock:
        return not keeper.try_lock(keeper_lock)
