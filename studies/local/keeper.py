"""A keeper runs a group of services, restarts any that dies, and stops them once no command uses them.

Commands hold a shared lock on the group's `users` file. The kernel drops that lock however a command ends, so
there is no count to go wrong. The keeper runs as a script, so that it starts without importing the package.
"""

import fcntl
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import psutil

TICK_SECONDS = 0.05
SETTLED_SECONDS = 30
LONGEST_PAUSE_SECONDS = 15
STOP_SECONDS = 15


@dataclass(frozen=True)
class Service:
    name: str
    command: list[str]
    folder: str
    # Only PostgreSQL has anything to finish: a job that is cut short runs again, and a page sends its answer again.
    stop_signal: int = signal.SIGKILL
    run_as: dict[str, Any] = field(default_factory=dict)
    # Lock files that name a process by its id alone, which after a crash may be a zombie's or a stranger's.
    stale_files: list[str] = field(default_factory=list)


def try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def find_process(group: Path, name: str) -> psutil.Process | None:
    """The living process last started under that name. Its time of birth tells it from a later holder of the id."""
    with suppress(KeyError, psutil.Error):
        record = recorded(group, name)
        process = psutil.Process(int(record["pid"]))
        moved = process.create_time() - record["born"]
        # When the clock is set, Linux moves the times of birth along with the time of boot.
        same = abs(moved) < 2 or abs(moved - (psutil.boot_time() - record["boot"])) < 0.005
        if same and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def recorded(group: Path, name: str) -> dict[str, float]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((group / f"{name}.pid").read_text()))
    return {}


@dataclass
class Kept:
    """A service that was killed comes back at once. One that keeps failing by itself waits longer each time."""

    service: Service
    child: subprocess.Popen[bytes] | None = None
    started_at: float = -math.inf
    failures: int = 0

    def tend(self, group: Path, logs: Path) -> None:
        age = time.monotonic() - self.started_at
        if self.child and self.child.poll() is not None:
            _kill_family(self.child.pid)
            failed = self.child.returncode != -signal.SIGKILL and age < SETTLED_SECONDS
            self.child, self.failures = None, self.failures + 1 if failed else 0
        if not self.child and age > min(0.25 * 2 ** min(self.failures, 10), LONGEST_PAUSE_SECONDS):
            self.started_at = time.monotonic()
            try:
                self.child = _start(self.service, group, logs)
            except OSError as error:
                self.failures += 1
                with suppress(OSError):
                    print(f"Could not start {self.service.name}: {error}", file=sys.stderr)
            _record(group, self.service.name, self.child, self.failures)
        elif self.child and self.failures and age > SETTLED_SECONDS:
            self.failures = 0
            _record(group, self.service.name, self.child)


def keep(group: Path, logs: Path, services: list[Service]) -> None:
    with (group / "keeper").open("a") as keeper, (group / "users").open("a") as users:
        if not try_lock(keeper):
            return
        _end_orphans(group, services)
        _record(group, "keeper", psutil.Process())
        everything = [Kept(service) for service in services]
        while not try_lock(users):
            for kept in everything:
                kept.tend(group, logs)
            time.sleep(TICK_SECONDS)
        running = [(kept.child, kept.service) for kept in everything if kept.child]
        _stop([(psutil.Process(child.pid), service) for child, service in running])
        for child, _ in running:
            child.wait()
        for scratch in group.glob("*.tmp"):
            shutil.rmtree(scratch, ignore_errors=True)
        # A command that waits for `users` must find the keeper's place free.
        keeper.close()


def _start(service: Service, group: Path, logs: Path) -> subprocess.Popen[bytes]:
    """Temporary files hold study data and can be large, so they stay in the data folder and never outlive a kill."""
    scratch = group / f"{service.name}.tmp"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(exist_ok=True)
    with (logs / f"{service.name}.log").open("ab") as log:
        return subprocess.Popen(
            service.command,
            cwd=service.folder,
            env=os.environ | {"TMPDIR": str(scratch)},
            stdout=log,
            stderr=log,
            # Not a session of its own: Linux would share the cores evenly among sessions, however nice they are.
            process_group=0,
            **service.run_as,
        )


def _record(
    group: Path, name: str, process: subprocess.Popen[bytes] | psutil.Process | None, failures: int = 0
) -> None:
    record = {"pid": process.pid, "born": psutil.Process(process.pid).create_time()} if process else {}
    with suppress(OSError):
        (group / f"{name}.pid").write_text(json.dumps(record | {"boot": psutil.boot_time(), "failures": failures}))


def _end_orphans(group: Path, services: list[Service]) -> None:
    """Stop what a killed keeper left running."""
    _stop([(process, service) for service in services if (process := find_process(group, service.name))])
    for service in services:
        (group / f"{service.name}.pid").unlink(missing_ok=True)
        for name in service.stale_files:
            Path(service.folder, name).unlink(missing_ok=True)


def _stop(processes: list[tuple[psutil.Process, Service]]) -> None:
    for process, service in processes:
        with suppress(psutil.Error):
            process.send_signal(service.stop_signal)
    deadline = time.monotonic() + STOP_SECONDS
    for process, _ in processes:
        with suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)
        _kill_family(process.pid)


def _kill_family(pid: int) -> None:
    """A dead server's children would keep its port."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    keep(Path(sys.argv[1]), Path(sys.argv[2]), [Service(**fields) for fields in json.loads(sys.argv[3])])
