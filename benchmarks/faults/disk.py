"""A really full disk: the data folder is a small file system in a mount namespace, which ends with its process."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.targets import Figure
from harness.home import throwaway_home
from studies import local

READERS = 10
STEPS = 45
STEPS_BEFORE_THE_DISK_FILLS = 5
PROJECT = Path(__file__).parents[2]
MOUNT_AND_RUN = ["--mount", "sh", "-c", 'mount -t tmpfs -o size=300m,mode=700 tmpfs "$TMPDIR" && exec "$@"', "sh"]


def is_possible() -> bool:
    """Whether this system lets a process mount a disk of its own."""
    if not shutil.which("unshare"):
        return False
    return _run_on_small_disk("true").returncode == 0


def measure() -> Iterator[Figure]:
    """This module runs again as a child process, on the small disk, and prints its figures as JSON."""
    child = _run_on_small_disk(sys.executable, "-m", __name__)
    if child.returncode:
        raise RuntimeError(child.stderr)
    for fields in json.loads(child.stdout):
        yield Figure(**fields)


def _run_on_small_disk(*command: str) -> subprocess.CompletedProcess[str]:
    with TemporaryDirectory() as disk:
        environment = os.environ | {"TMPDIR": disk}
        return subprocess.run([*_unshare(), *command], env=environment, cwd=PROJECT, capture_output=True, text=True)


def _unshare() -> list[str]:
    """An ordinary user is root only for the mount, because PostgreSQL will not run as root."""
    if os.geteuid() == 0:
        return ["unshare", *MOUNT_AND_RUN]
    as_the_user_again = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    return ["unshare", "--map-root-user", *MOUNT_AND_RUN, *as_the_user_again]


def _answer_while_the_disk_fills() -> Iterator[Figure]:
    ballast = throwaway_home() / "ballast"
    with local.services() as url:
        # These need Django to be set up.
        from harness.server import Server

        from .cohort import Cohort

        server = Server(url)
        cohort = Cohort(url, "full-disk", READERS, STEPS)
        with cohort.answering():
            cohort.allow_steps(STEPS_BEFORE_THE_DISK_FILLS)
            cohort.wait_for_answers()
            _fill_disk(ballast)
            cohort.allow_steps(STEPS - STEPS_BEFORE_THE_DISK_FILLS)
            cohort.wait_until(lambda: cohort.replies[503] >= READERS)
            refused = cohort.replies[503]
            # Whatever was acknowledged from memory alone goes now.
            server.kill("postgres")
            ballast.unlink()
        server.wait_for("postgres")
        yield Figure("full disk: answers refused with an error", refused)
        yield from cohort.audit_answers("full disk")


def _fill_disk(ballast: Path) -> None:
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(1 << 16))


if __name__ == "__main__":
    print(json.dumps([asdict(figure) for figure in _answer_while_the_disk_fills()]))
