"""How long a coordinator waits: for a page, and for the worker."""

from statistics import median

import httpx

from benchmarks.targets import Figure
from harness.server import eventually
from studies.models import Study

from .large_study import NAME

REPEATS = 7
# The target for a page, and for any ordinary call of the API.
LONGEST_WAIT_MS = 300


def time_page(browser: httpx.Client, address: str, remark: str = "") -> Figure:
    times = []
    for _ in range(REPEATS):
        response = browser.get(address).raise_for_status()
        times.append(response.elapsed.total_seconds())
    name = f"{address.replace(NAME, 'NAME')}{remark}, median of {REPEATS}"
    return Figure(name, 1000 * median(times), "ms", at_most=LONGEST_WAIT_MS)


def wait_for_jobs(study: Study, kind: str | None = None) -> None:
    """Return once the study's jobs, or those of one kind, have ended. None may have failed."""
    unfinished = study.jobs.filter(finished_at=None)
    if kind:
        unfinished = unfinished.filter(kind=kind)
    eventually(lambda: not unfinished.exists(), seconds=1200, every=0.1)
    assert not study.jobs.filter(state="failed").exists()
