"""The influence analysis against SciPy's bootstrap, at ten times the readers, on a sparse design, and from cold."""

import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from benchmarks.targets import Figure
from metrics import Options, analyze
from metrics.influence import run
from metrics.influence.analysis import prepare_task
from metrics.influence.catalogue import FRAMEWORK
from metrics.influence.estimates import estimate_groups
from metrics.results import Result
from metrics.simulation import simulate
from metrics.table import DecisionTable, read

READERS, CASES, RESAMPLES = 274, 90, 10_000


def measure() -> Iterator[Figure]:
    from scipy.stats import bootstrap

    frame = simulate(READERS, CASES)
    statistic = numpy_statistic(frame)
    found, everything = analyze(frame, "influence").findings["influence"], np.arange(len(frame))
    ours = [result.estimate for metric in FRAMEWORK if (result := found.get(metric.id))]
    np.testing.assert_allclose(statistic(everything), np.array(ours, dtype=float))

    def scipy_bca() -> None:
        # nnd is a whole number, so its jackknife need not vary.
        with warnings.catch_warnings(action="ignore"):
            bootstrap((everything,), statistic, vectorized=False, n_resamples=RESAMPLES, batch=100, rng=0)

    theirs, (whole, _) = best(scipy_bca, 1), alone(READERS, CASES)
    yield Figure(f"scipy.stats.bootstrap, 14 metrics, {READERS}×{CASES}", theirs, "s")
    options = Options(resamples=RESAMPLES)
    table = read(frame, options)
    same = best(lambda: fourteen(table, options), 5)
    yield Figure("ours, the same 14 with intervals over readers and cases", same, "s")
    yield Figure("faster than SciPy", theirs / same, "×", at_least=25)
    yield Figure("the whole influence analysis: those 14, 13 more, and trajectories", whole, "s")
    yield Figure("the whole analysis, faster than SciPy", theirs / whole, "×", at_least=25)

    tenfold, memory = alone(10 * READERS, CASES)
    yield Figure("ten times the readers: time", tenfold / whole, "×", at_most=12)
    yield Figure("ten times the readers: peak memory", memory, "MB", at_most=1000)

    seconds, memory = alone(2000, 10, pool=10_000)
    yield Figure("2,000 readers with 10 each of 10,000 cases: time", seconds, "s")
    # A matrix of 10,000 resamples by 10,000 cases would be 400 MB by itself, in single precision.
    yield Figure("2,000 readers with 10 each of 10,000 cases: peak memory", memory, "MB", at_most=400)
    yield from cold_start()


def fourteen(table: DecisionTable, options: Options) -> dict[str, Result]:
    with threadpool_limits(1):
        task = prepare_task({}, table, options)
        rows = task.units.rows(task.transitions[0].values)
        return estimate_groups([rows], replace(task.method, metrics=FRAMEWORK))[0].results


def best(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def alone(readers: int, cases: int, pool: int = 0) -> tuple[float, float]:
    """Seconds for the analysis of a table already read, and the peak MB of a new process that does it all."""
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as process:
        return process.submit(_alone, readers, cases, pool).result()


def _alone(readers: int, cases: int, pool: int) -> tuple[float, float]:
    options = Options(resamples=RESAMPLES)
    table = read(sparse(readers, cases, pool) if pool else simulate(readers, cases), options)
    seconds = best(lambda: run(table, options), 5)
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def sparse(readers: int, cases: int, pool: int) -> pd.DataFrame:
    """Small panels of readers, each with cases of its own."""
    panels = pool // cases
    parts = [simulate(readers // panels, cases, seed=panel) for panel in range(panels)]
    return pd.concat(
        part.assign(reader=part.reader + f"-{n}", case=part.case + f"-{n}") for n, part in enumerate(parts)
    )


def cold_start() -> Iterator[Figure]:
    def process(*command: str | Path) -> float:
        return best(lambda: subprocess.run(command, check=True, capture_output=True), 1)

    with tempfile.TemporaryDirectory() as folder:
        simulate(21, 20).to_csv(path := Path(folder, "decisions.csv"), index=False)
        command = Path(sys.executable).with_name("firstread"), "analyze", path
        pairs = [(process(sys.executable, "-c", "import pandas, scipy.stats"), process(*command)) for _ in range(5)]
    imports, whole = np.min(pairs, axis=0)
    yield Figure('python -c "import pandas, scipy.stats"', imports, "s")
    yield Figure("firstread analyze, 21×20, as a whole process", whole / imports, "×", at_most=2)


def numpy_statistic(frame: pd.DataFrame) -> Callable[[Any], Any]:
    """The 14 metrics of some rows, as a careful NumPy user would write them: one count, then arithmetic."""
    reader = pd.factorize(frame.reader)[0]
    pattern = sum(bit * (frame[name] == frame.truth) for bit, name in ((4, "initial"), (2, "advice"), (1, "final")))
    cell = np.asarray(8 * reader + pattern)
    change = frame.final_confidence - frame.initial_confidence
    confirmed = np.asarray((pattern == 7) & (change > 0) | (pattern == 0) & (change < 0))
    initial, advice, final = (np.arange(8) & bit > 0 for bit in (4, 2, 1))

    def statistic(rows: Any) -> Any:
        n, counts = len(rows), np.bincount(cell[rows], minlength=8 * READERS).reshape(-1, 8)
        p000, p001, p010, p011, p100, p101, p110, p111 = counts.sum(axis=0)
        shares = counts / counts.sum(axis=1, keepdims=True)
        before, ai, after = shares @ initial, shares @ advice, shares @ final
        h, a = before.mean(), (p010 + p011 + p110 + p111) / n
        u, aier = 1 - h, 1 - after.mean()
        agreed, changed = p000 + p011 + p100 + p111, p001 + p011 + p100 + p110
        effect = (u - aier) / before.std(ddof=1)
        reliance = (p011 + p101 + p001 + confirmed[rows].sum()) / n
        chance = u * a * h + h * a * h / 2 + u * (1 - a) * u / 2 + h * (1 - a) * h + u * (1 - a) * h

        def odds(count: float) -> float:
            return (count + 0.5) / (n - count + 0.5)

        def kappa(accuracy: Any, right: Any) -> Any:
            expected = accuracy * ai + (1 - accuracy) * (1 - ai)
            return (shares @ (right == advice) - expected) / (1 - expected)

        return np.array([
            agreed / n, (p000 + p100) / agreed, changed / n, (p011 + p001 - p100 - p110) / changed,
            (p011 + p100) / n, (p011 - p100) / (p011 + p100), odds(n * u) / odds(n * aier), effect,
            np.ceil(1 / (ndtr(effect - ndtri(u)) - h)), reliance, odds(p100) / odds(p101), odds(p010) / odds(p011),
            1 - (1 - reliance) / (1 - chance), np.mean(kappa(after, final) - kappa(before, initial)),
        ])  # fmt: skip

    return statistic
