"""Prepares media in a few long-lived child processes, because native decoders crash and hang on damaged files.

These are plain subprocesses: Celery's workers may not use `multiprocessing`, and its pools do not say which job
killed them.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

COMMAND = (sys.executable, "-P", "-m", "studies.media.child")
MAX_CHILDREN = 8
# Without the padding, glibc hands each slice's memory back to the system, and faults it in again for the next.
SETTINGS = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_TOP_PAD_": str(32 << 20)}


@dataclass(frozen=True)
class Outcome:
    """One medium's manifest, or the faults for which it has none."""

    key: str
    manifest: dict[str, Any] | None
    faults: list[str]
    warnings: list[str]


class Child:
    """A process that starts with its first job, and again after a crash."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def prepare(self, key: str, source: Path, target: Path | None) -> Outcome:
        if self.process is None:
            environment = os.environ | SETTINGS
            self.process = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        jobs, replies = self.process.stdin, self.process.stdout
        assert jobs
        assert replies
        with suppress(BrokenPipeError):
            jobs.write(json.dumps([str(source), target and str(target)]).encode() + b"\n")
            jobs.flush()
        name = source.name
        for line in replies:
            reply = json.loads(line)
            if "reading" not in reply:
                return Outcome(key, **reply)
            name = reply["reading"]
        self.stop()
        fault = f"{name} stopped the decoder: it is damaged, or too large for this machine's memory. Export it again."
        return Outcome(key, None, [fault], [])

    def stop(self) -> None:
        if process := self.process:
            self.process = None
            with suppress(BrokenPipeError), process:
                process.kill()


def prepare_all(sources: Mapping[str, Path], out: Path | None) -> Iterator[Outcome]:
    """Prepare each file, or folder of slices, into `out/<key>/`. Outcomes come in the order of `sources`.

    Without `out`, every medium is still decoded, but nothing is packed or kept.
    """
    children = [Child() for _ in range(min(os.cpu_count() or 1, MAX_CHILDREN))]
    idle: SimpleQueue[Child] = SimpleQueue()
    for child in children:
        idle.put(child)

    def prepare(key: str) -> Outcome:
        if target := out and out.absolute() / key:
            shutil.rmtree(target, ignore_errors=True)
            target.mkdir(parents=True)
        child = idle.get()
        try:
            outcome = child.prepare(key, sources[key].absolute(), target)
        finally:
            idle.put(child)
        if target and outcome.faults:
            shutil.rmtree(target)
        return outcome

    try:
        with ThreadPoolExecutor(len(children)) as threads:
            yield from threads.map(prepare, sources)
    finally:
        for child in children:
            child.stop()
