"""The four odds ratios beside `glmer`, in CPU time on one core.

`FIRSTREAD_BENCH_POLYPS` may name a table of your own, with the classes `adenoma` and `non-adenoma`.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.measuring import best_cpu_seconds
from benchmarks.targets import Figure
from harness.simulated.tables import polyps
from metrics import Options, analyze
from metrics.hybrid.odds import ordered_tests
from metrics.hybrid.reads import reads_from_table
from metrics.results import Result
from metrics.table import DecisionTable, read

OPTIONS = Options(positive="adenoma")
R_SCRIPT = Path(__file__).with_name("glmer.R")
Z_95 = 1.959964


def measure() -> Iterator[Figure]:
    own_table = os.environ.get("FIRSTREAD_BENCH_POLYPS")
    frame = pd.read_csv(own_table) if own_table else polyps()
    table = read(frame, OPTIONS)
    ours = _four_odds_ratios(table)
    four_seconds = best_cpu_seconds(lambda: _four_odds_ratios(table), repeats=5)
    whole_seconds = best_cpu_seconds(lambda: analyze(frame, "hybrid", OPTIONS), repeats=3)
    yield Figure(f"the four odds ratios with both intervals, {len(frame):,} decisions", four_seconds, "CPU s")
    yield Figure("the whole hybrid analysis, from a DataFrame to results", whole_seconds, "CPU s")
    if not _has_lme4():
        yield Figure("glmer is not installed (Debian's r-cran-lme4), so it is not compared", np.nan)
        return

    theirs, glmer_seconds = _run_glmer(frame)
    our_values = np.array([(result.estimate, result.low, result.high) for result in ours], dtype=float)
    largest_gap = abs(our_values / theirs - 1).max()
    yield Figure("glmer with bobyqa, the same four", glmer_seconds, "CPU s")
    yield Figure("largest gap to glmer, in an odds ratio or a limit", 100 * largest_gap, "%", at_most=1)
    yield Figure("the four odds ratios, faster than glmer", glmer_seconds / four_seconds, "×", at_least=100)
    speed_up = glmer_seconds / whole_seconds
    yield Figure("the whole hybrid analysis, faster than glmer's four fits", speed_up, "×", at_least=25)


def _four_odds_ratios(table: DecisionTable) -> list[Result]:
    """Each test gives three results, and the first is the model's odds ratio."""
    results = list(ordered_tests(reads_from_table(table, "advice"), OPTIONS))
    return results[::3]


def _has_lme4() -> bool:
    if not shutil.which("Rscript"):
        return False
    return subprocess.run(["Rscript", "-e", "library(lme4)"], capture_output=True, check=False).returncode == 0


def _run_glmer(frame: pd.DataFrame) -> tuple[NDArray[np.float64], float]:
    """Returns a row with each odds ratio and its two Wald limits, and the seconds of all four fits."""
    one_core = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "decisions.csv")
        frame.to_csv(table, index=False)
        done = subprocess.run(["Rscript", R_SCRIPT, table], check=True, capture_output=True, text=True, env=one_core)
    ratios, standard_errors, seconds = np.loadtxt(done.stdout.splitlines()).T
    with_limits = ratios[:, None] * np.exp(Z_95 * np.outer(standard_errors, [0, -1, 1]))
    return with_limits, seconds.sum()
