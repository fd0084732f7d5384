"""Clocks and gauges that several benchmarks use."""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

FIRSTREAD = Path(sys.executable).with_name("firstread")


class Stopwatch:
    """It starts when it is made."""

    def __init__(self) -> None:
        self.started = time.perf_counter()

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self.started


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


def best_seconds(work: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter) -> float:
    """The time of the fastest of several runs."""
    times = []
    for _ in range(repeats):
        started = clock()
        work()
        times.append(clock() - started)
    return min(times)


def best_cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    """The CPU time of the fastest of several runs, on one core."""
    with threadpool_limits(1):
        return best_seconds(work, repeats, clock=time.process_time)


def command_seconds(*command: str | Path, cwd: Path | None = None) -> float:
    """The time of a whole process, start-up included."""
    stopwatch = Stopwatch()
    subprocess.run(command, cwd=cwd, check=True, capture_output=True)
    return stopwatch.seconds


def cost_in_new_process(timed_work: Callable[[], float]) -> Cost:
    """`timed_work` returns its own seconds. The process does nothing else, so its peak memory is that of the work."""
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as process:
        return process.submit(_cost_in_this_process, timed_work).result()


def _cost_in_this_process(timed_work: Callable[[], float]) -> Cost:
    seconds = timed_work()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    # macOS counts in bytes, and Linux in kilobytes.
    units_a_megabyte = 1e6 if sys.platform == "darwin" else 1e3
    return Cost(seconds, peak / units_a_megabyte)
