"""The four odds ratios beside `glmer`, in CPU time on one core.

`FIRSTREAD_BENCH_POLYPS` may name a table of your own, with the classes `adenoma` and `non-adenoma`.
"""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.targets import Figure
from harness.simulated.tables import polyps
from metrics import Options, analyze
from metrics.hybrid.odds import ordered_tests
from metrics.hybrid.reads import reads_from_table as variables
from metrics.table import read


def cpu_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The best of several runs, on one core."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return min(times)


def has_lme4() -> bool:
    check = ["Rscript", "-e", "library(lme4)"]
    return bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True, check=False).returncode


def measure() -> Iterator[Figure]:
    own = os.environ.get("FIRSTREAD_BENCH_POLYPS")
    frame, options = pd.read_csv(own) if own else polyps(), Options(positive="adenoma")
    table = read(frame, options)
    ours = list(ordered_tests(variables(table, "advice"), options))[::3]
    four = cpu_seconds(lambda: list(ordered_tests(variables(table, "advice"), options)))
    whole = cpu_seconds(lambda: analyze(frame, "hybrid", options), 3)
    yield Figure(f"the four odds ratios with both intervals, {len(frame):,} decisions", four, "CPU s")
    yield Figure("the whole hybrid analysis, from a DataFrame to results", whole, "CPU s")
    if not has_lme4():
        yield Figure("glmer is not installed (Debian's r-cran-lme4), so it is not compared", np.nan)
        return
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "decisions.csv"), index=False)
        command = ["Rscript", str(Path(__file__).with_name("glmer.R")), str(path)]
        done = subprocess.run(command, check=True, capture_output=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    ratios, errors, seconds = np.loadtxt(done.stdout.decode().splitlines()).T
    found = np.array([(result.estimate, result.low, result.high) for result in ours], dtype=float)
    theirs = ratios[:, None] * np.exp(1.959964 * np.outer(errors, [0, -1, 1]))
    yield Figure("glmer with bobyqa, the same four", seconds.sum(), "CPU s")
    yield Figure(
        "largest gap to glmer, in an odds ratio or a limit", 100 * abs(found / theirs - 1).max(), "%", at_most=1
    )
    yield Figure("the four odds ratios, faster than glmer", seconds.sum() / four, "×", at_least=100)
    yield Figure("the whole hybrid analysis, faster than glmer's four fits", seconds.sum() / whole, "×", at_least=25)
