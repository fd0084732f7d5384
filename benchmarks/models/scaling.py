"""Each analysis at its paper's size and at ten times the readers, each time in a process of its own."""

import resource
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.models.lme4 import cpu_seconds
from benchmarks.targets import Figure
from harness.simulated import tables
from metrics import analyze

# An analysis, its table, the paper's readers and cases, and the positive class.
STUDIES = (
    ("hybrid", tables.polyps, 21, 504, "adenoma"),
    ("advice", tables.prices, 380, 6, None),
    ("trust", tables.prices, 380, 6, None),
    ("mrmc", tables.ratings, 5, 114, "yes"),
    ("mrmc", tables.polyps, 21, 504, "adenoma"),
)


def measure() -> Iterator[Figure]:
    for study, (name, _, readers, cases, _) in enumerate(STUDIES):
        (seconds, _), (tenfold, memory) = alone(study, 1), alone(study, 10)
        yield Figure(f"{name}, {readers}×{cases}", seconds, "CPU s")
        yield Figure(f"{name}, {10 * readers}×{cases}: time", tenfold / seconds, "×", at_most=15)
        yield Figure(f"{name}, {10 * readers}×{cases}: peak memory", memory, "MB", at_most=1000)


def alone(study: int, times: int) -> tuple[float, float]:
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as process:
        return process.submit(_alone, study, times).result()


def _alone(study: int, times: int) -> tuple[float, float]:
    name, make, readers, cases, positive = STUDIES[study]
    frame = make(times * readers, cases)

    def work() -> None:
        if failures := analyze(frame, name, positive=positive).failures:
            raise RuntimeError(failures)

    seconds = cpu_seconds(work, 3 if times == 1 else 2)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
