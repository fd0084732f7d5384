"""A keeper is the process that runs a group of services, restarts any that dies, and stops them when they are unused.

A group has a folder, with these files:

- `users`, on which each command that needs the group holds a shared lock. The kernel drops that lock however a
  command ends, so there is no count to go wrong.
- `keeper`, which the group's one keeper holds locked.
- `NAME.pid`, the record of each service's process, and of the keeper's.

The keeper runs as a script, so that it starts without importing the package.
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
# A service that has run for this long has started well, whatever happens to it later.
SETTLED_SECONDS = 30
SHORTEST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 15
STOP_SECONDS = 15
MAX_LOG_BYTES = 10_000_000

Record = dict[str, Any]


@dataclass(frozen=True)
class Service:
    name: str
    command: list[str]
    folder: str
    # Only PostgreSQL has anything to finish: a job that is cut short runs again, and a page sends its answer again.
    stop_signal: int = signal.SIGKILL
    # The arguments of `Popen` that choose another user.
    run_as: dict[str, Any] = field(default_factory=dict)
    # Lock files that name a process by its id alone, which after a crash may be a zombie's or a stranger's.
    stale_files: list[str] = field(default_factory=list)


def try_lock(file: IO[str]) -> bool:
    """Take the exclusive lock on a file, if nobody holds a lock on it."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def find_process(group: Path, name: str) -> psutil.Process | None:
    """The living process that was last started under that name, for this data folder."""
    record = read_record(group, name)
    process = _living_process(record)
    if process and not _is_copied_record(group, record):
        return process
    return None


def _living_process(record: Record) -> psutil.Process | None:
    with suppress(KeyError, psutil.Error):
        process = psutil.Process(int(record["pid"]))
        if _is_recorded_process(process, record) and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _is_copied_record(group: Path, record: Record) -> bool:
    """A copy of a data folder holds the records of the original's processes, which it must leave alone.

    In doubt the record is this folder's own, as after a move. Otherwise two PostgreSQLs could start on the same files.
    """
    original = record.get("group") or _group_of_keeper(group)
    with suppress(OSError):
        return not group.samefile(original)
    return False


def _group_of_keeper(group: Path) -> Path:
    """Earlier releases did not record the group's folder, but it is the keeper's first argument of three."""
    keeper = _living_process(read_record(group, "keeper"))
    if keeper:
        with suppress(psutil.Error, IndexError):
            return Path(keeper.cmdline()[-3])
    return group


def _is_recorded_process(process: psutil.Process, record: Record) -> bool:
    """The time at which a process started tells it from a later one with the same id."""
    start_shift: float = process.create_time() - record["born"]
    if abs(start_shift) < 2:
        return True
    # When the clock is set, Linux moves the start of every process along with the time of boot.
    boot_shift: float = psutil.boot_time() - record["boot"]
    return abs(start_shift - boot_shift) < 0.005


def read_record(group: Path, name: str) -> Record:
    try:
        text = (group / f"{name}.pid").read_text()
        return dict(json.loads(text))
    except (OSError, ValueError, TypeError):
        return {}


def write_record(group: Path, name: str, pid: int | None, failures: int = 0) -> None:
    """`pid` is None for a service that could not be started."""
    record: Record = {"group": str(group)}
    if pid is not None:
        record["pid"] = pid
        record["born"] = psutil.Process(pid).create_time()
    with suppress(OSError):
        record["boot"] = psutil.boot_time()
        record["failures"] = failures
        (group / f"{name}.pid").write_text(json.dumps(record))


@dataclass
class SupervisedService:
    """A service that was killed comes back at once. One that keeps failing by itself waits longer each time."""

    service: Service
    group: Path
    logs: Path
    child: subprocess.Popen[bytes] | None = None
    started_at: float = -math.inf
    failures: int = 0
    # The return code of the last process: its exit status, or minus the signal that ended it.
    last_exit: str = ""

    def keep_running(self) -> None:
        age = time.monotonic() - self.started_at
        if self.child and self.child.poll() is not None:
            self._note_exit(self.child, age)
        if self.child is None:
            if age > self._pause_seconds():
                self._start()
        elif self.failures and age > SETTLED_SECONDS:
            self.failures = 0
            self._write_record()

    def _note_exit(self, child: subprocess.Popen[bytes], age: float) -> None:
        _kill_process_group(child.pid)
        self.child = None
        self.last_exit = str(child.returncode)
        was_killed = child.returncode == -signal.SIGKILL
        if age < SETTLED_SECONDS and not was_killed:
            self.failures += 1
        else:
            self.failures = 0

    def _pause_seconds(self) -> float:
        doublings = min(self.failures, 10)
        return min(SHORTEST_PAUSE_SECONDS * 2.0**doublings, LONGEST_PAUSE_SECONDS)

    def _start(self) -> None:
        self.started_at = time.monotonic()
        try:
            self.child = _start_process(self.service, self.group, self.logs, self.last_exit)
        except OSError as error:
            self.failures += 1
            with suppress(OSError):
                print(f"Could not start {self.service.name}: {error}", file=sys.stderr)
        self._write_record()

    def _write_record(self) -> None:
        pid = self.child.pid if self.child else None
        write_record(self.group, self.service.name, pid, self.failures)


def run_keeper(group: Path, logs: Path, services: list[Service]) -> None:
    with (group / "keeper").open("a") as keeper_lock, (group / "users").open("a") as users_lock:
        if not try_lock(keeper_lock):
            return  # The group has a keeper already.
        _stop_orphans(group, services)
        write_record(group, "keeper", os.getpid())

        supervised = [SupervisedService(service, group, logs) for service in services]
        log_files = [logs / f"{service.name}.log" for service in services]
        log_files.append(logs / "keeper.log")
        # The lock is free once the last user has left.
        while not try_lock(users_lock):
            for service in supervised:
                service.keep_running()
            for log in log_files:
                rotate_if_full(log)
            time.sleep(TICK_SECONDS)

        _stop_children(supervised)
        for scratch in group.glob("*.tmp"):
            shutil.rmtree(scratch, ignore_errors=True)
        # A command that waits for `users` must find the keeper's place free.
        keeper_lock.close()


def rotate_if_full(log: Path) -> None:
    """Move a full log's lines to `NAME.log.1`. The file is emptied in place, because its service keeps it open."""
    with suppress(OSError):
        if log.stat().st_size <= MAX_LOG_BYTES:
            return
        with log.open("r+b") as file:
            file.seek(-MAX_LOG_BYTES, os.SEEK_END)
            newest_lines = file.read()
            file.truncate(0)
        log.with_suffix(".log.1").write_bytes(newest_lines)


def _start_process(service: Service, group: Path, logs: Path, last_exit: str) -> subprocess.Popen[bytes]:
    # Temporary files hold study data and can be large, so they stay in the data folder and never outlive a kill.
    scratch = group / f"{service.name}.tmp"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(exist_ok=True)
    with (logs / f"{service.name}.log").open("ab") as log:
        return subprocess.Popen(
            service.command,
            cwd=service.folder,
            # A worker that finds a job cut short can so say what became of the worker before it.
            env=os.environ | {"TMPDIR": str(scratch), "FIRSTREAD_LAST_EXIT": last_exit},
            stdout=log,
            stderr=log,
            # Not a session of its own: Linux would share the cores evenly among sessions, however nice they are.
            process_group=0,
            **service.run_as,
        )


def _stop_children(supervised: list[SupervisedService]) -> None:
    children = []
    stop_signals = {}
    for entry in supervised:
        if entry.child:
            children.append(entry.child)
            stop_signals[psutil.Process(entry.child.pid)] = entry.service.stop_signal
    _stop_processes(stop_signals)
    for child in children:
        child.wait()


def _stop_orphans(group: Path, services: list[Service]) -> None:
    """Stop what a killed keeper left running, and remove its records and lock files."""
    stop_signals = {}
    for service in services:
        orphan = find_process(group, service.name)
        if orphan:
            stop_signals[orphan] = service.stop_signal
    _stop_processes(stop_signals)

    for service in services:
        (group / f"{service.name}.pid").unlink(missing_ok=True)
        for name in service.stale_files:
            Path(service.folder, name).unlink(missing_ok=True)


def _stop_processes(stop_signals: dict[psutil.Process, int]) -> None:
    """Send each process its signal, give them time to end, and kill whatever is left."""
    for process, stop_signal in stop_signals.items():
        with suppress(psutil.Error):
            process.send_signal(stop_signal)
    deadline = time.monotonic() + STOP_SECONDS
    for process in stop_signals:
        with suppress(psutil.Error):
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)
        _kill_process_group(process.pid)


def _kill_process_group(pid: int) -> None:
    """A dead server's children would keep its port."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)


def main() -> None:
    group, logs, services_json = sys.argv[1:]
    services = [Service(**fields) for fields in json.loads(services_json)]
    run_keeper(Path(group), Path(logs), services)


if __name__ == "__main__":
    main()
