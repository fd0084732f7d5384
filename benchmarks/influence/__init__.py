"""The influence analysis against SciPy's bootstrap, at ten times the readers, on a sparse design, and from cold."""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.measuring import FIRSTREAD, best_seconds, command_seconds, cost_in_new_process
from benchmarks.targets import Figure
from metrics import Options, analyze
from metrics.influence import run
from metrics.influence.analysis import prepare_task
from metrics.influence.catalogue import FRAMEWORK
from metrics.influence.estimates import estimate_groups
from metrics.results import Result
from metrics.simulation import simulate
from metrics.table import DecisionTable, read

from .baseline import Statistic, numpy_statistic

READERS = 274
CASES = 90
RESAMPLES = 10_000
REPEATS = 5
OPTIONS = Options(resamples=RESAMPLES)


def measure() -> Iterator[Figure]:
    frame = simulate(READERS, CASES)
    statistic = numpy_statistic(frame)
    _check_same_estimates(frame, statistic)
    scipy_seconds = _time_scipy_bootstrap(statistic, len(frame))
    whole = cost_in_new_process(partial(_time_full_design, READERS, CASES))
    yield Figure(f"scipy.stats.bootstrap, 14 metrics, {READERS}×{CASES}", scipy_seconds, "s")

    table = read(frame, OPTIONS)
    our_seconds = best_seconds(lambda: _estimate_fourteen_metrics(table), REPEATS)
    yield Figure("ours, the same 14 with intervals over readers and cases", our_seconds, "s")
    yield Figure("faster than SciPy", scipy_seconds / our_seconds, "×", at_least=25)
    yield Figure("the whole influence analysis: those 14, 13 more, and trajectories", whole.seconds, "s")
    yield Figure("the whole analysis, faster than SciPy", scipy_seconds / whole.seconds, "×", at_least=25)

    tenfold = cost_in_new_process(partial(_time_full_design, 10 * READERS, CASES))
    yield Figure("ten times the readers: time", tenfold.seconds / whole.seconds, "×", at_most=12)
    yield Figure("ten times the readers: peak memory", tenfold.peak_megabytes, "MB", at_most=1000)

    sparse = cost_in_new_process(partial(_time_sparse_design, readers=2000, cases_each=10, cases=10_000))
    yield Figure("2,000 readers with 10 each of 10,000 cases: time", sparse.seconds, "s")
    # A matrix of 10,000 resamples by 10,000 cases would be 400 MB by itself, in single precision.
    yield Figure("2,000 readers with 10 each of 10,000 cases: peak memory", sparse.peak_megabytes, "MB", at_most=400)
    yield from _measure_cold_start()


def _check_same_estimates(frame: pd.DataFrame, statistic: Statistic) -> None:
    """The comparison is fair only if the baseline computes what the product does."""
    findings = analyze(frame, "influence").findings["influence"]
    results = [findings.get(metric.id) for metric in FRAMEWORK]
    ours = [result.estimate for result in results if result]
    np.testing.assert_allclose(statistic(np.arange(len(frame))), np.array(ours, dtype=float))


def _time_scipy_bootstrap(statistic: Statistic, row_count: int) -> float:
    from scipy.stats import bootstrap  # The processes whose memory is measured must not import it.

    rows = np.arange(row_count)

    def bca_intervals() -> None:
        bootstrap((rows,), statistic, vectorized=False, n_resamples=RESAMPLES, batch=100, rng=0)

    # nnd is a whole number, so its jackknife need not vary, and SciPy warns of that.
    with warnings.catch_warnings(action="ignore"):
        return best_seconds(bca_intervals, repeats=1)


def _estimate_fourteen_metrics(table: DecisionTable) -> dict[str, Result]:
    with threadpool_limits(1):
        task = prepare_task({}, table, OPTIONS)
        rows = task.units.rows(task.transitions[0].values)
        return estimate_groups([rows], replace(task.method, metrics=FRAMEWORK))[0].results


def _time_full_design(readers: int, cases: int) -> float:
    """Every reader has every case. Reading the table is not timed."""
    return _time_analysis(read(simulate(readers, cases), OPTIONS))


def _time_sparse_design(readers: int, cases_each: int, cases: int) -> float:
    return _time_analysis(read(_small_panels(readers, cases_each, cases), OPTIONS))


def _time_analysis(table: DecisionTable) -> float:
    return best_seconds(lambda: run(table, OPTIONS), REPEATS)


def _small_panels(readers: int, cases_each: int, cases: int) -> pd.DataFrame:
    """Small panels of readers, each with cases of its own."""
    panel_count = cases // cases_each
    panels = []
    for number in range(panel_count):
        panel = simulate(readers // panel_count, cases_each, seed=number)
        panels.append(panel.assign(reader=panel.reader + f"-{number}", case=panel.case + f"-{number}"))
    return pd.concat(panels)


def _measure_cold_start() -> Iterator[Figure]:
    """The two processes take turns, so that whatever else the machine does weighs on both alike."""
    imports = []
    analyses = []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "decisions.csv")
        simulate(21, 20).to_csv(table, index=False)
        for _ in range(REPEATS):
            imports.append(command_seconds(sys.executable, "-c", "import pandas, scipy.stats"))
            analyses.append(command_seconds(FIRSTREAD, "analyze", table))
    yield Figure('python -c "import pandas, scipy.stats"', min(imports), "s")
    yield Figure("firstread analyze, 21×20, as a whole process", min(analyses) / min(imports), "×", at_most=2)
