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

READERS, STEPS = 10, 45
MOUNT = 'mount -t tmpfs -o size=300m,mode=700 tmpfs "$TMPDIR" && exec "$@"'


def namespace() -> list[str]:
    """An ordinary user is root only for the mount: PostgreSQL will not run as root."""
    if os.geteuid() == 0:
        return ["unshare", "--mount", "sh", "-c", MOUNT, "sh"]
    back = ["unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"]
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, "sh", *back]


def on_a_small_disk(*command: str) -> subprocess.CompletedProcess[str]:
    with TemporaryDirectory() as disk:
        environment, project = os.environ | {"TMPDIR": disk}, Path(__file__).parents[2]
        return subprocess.run([*namespace(), *command], env=environment, cwd=project, capture_output=True, text=True)


def is_possible() -> bool:
    return bool(shutil.which("unshare")) and on_a_small_disk("true").returncode == 0


def run() -> Iterator[Figure]:
    done = on_a_small_disk(sys.executable, "-m", __name__)
    if done.returncode:
        raise RuntimeError(done.stderr)
    yield from (Figure(**fields) for fields in json.loads(done.stdout))


def _scene() -> Iterator[Figure]:
    ballast = throwaway_home() / "ballast"
    with local.services() as url:
        from harness.server import Server

        from .cohort import Cohort

        server, cohort = Server(url), Cohort(url, "full-disk", READERS, STEPS)
        with cohort.answering():
            cohort.allow(5)
            cohort.catch_up()
            with suppress(OSError), ballast.open("wb", buffering=0) as file:
                while True:
                    file.write(bytes(1 << 16))
            cohort.allow(STEPS - 5)
            cohort.until(lambda: cohort.replies[503] >= READERS)
            refused = cohort.replies[503]
            # Whatever was acknowledged from memory alone goes now.
            server.kill("postgres")
            ballast.unlink()
        server.wait_for("postgres")
        yield Figure("full disk: answers refused with an error", refused)
        yield from cohort.audit("full disk")


if __name__ == "__main__":
    print(json.dumps([asdict(figure) for figure in _scene()]))
