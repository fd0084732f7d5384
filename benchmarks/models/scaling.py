"""Each analysis at its paper's size and at ten times the readers, each time in a process of its own."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd

from benchmarks.measuring import best_cpu_seconds, cost_in_new_process
from benchmarks.targets import Figure
from harness.simulated import tables
from metrics import analyze


class PaperStudy(NamedTuple):
    analysis: str
    simulate_table: Callable[[int, int], pd.DataFrame]
    readers: int
    cases: int
    positive: str | None = None


STUDIES = (
    PaperStudy("hybrid", tables.polyps, 21, 504, positive="adenoma"),
    PaperStudy("advice", tables.prices, 380, 6),
    PaperStudy("trust", tables.prices, 380, 6),
    PaperStudy("mrmc", tables.ratings, 5, 114, positive="yes"),
    PaperStudy("mrmc", tables.polyps, 21, 504, positive="adenoma"),
)


def measure() -> Iterator[Figure]:
    for study in STUDIES:
        larger = study._replace(readers=10 * study.readers)
        usual_cost = cost_in_new_process(partial(_time_analysis, study, repeats=3))
        larger_cost = cost_in_new_process(partial(_time_analysis, larger, repeats=2))
        yield Figure(_name_of(study), usual_cost.seconds, "CPU s")
        yield Figure(f"{_name_of(larger)}: time", larger_cost.seconds / usual_cost.seconds, "×", at_most=15)
        yield Figure(f"{_name_of(larger)}: peak memory", larger_cost.peak_megabytes, "MB", at_most=1000)


def _name_of(study: PaperStudy) -> str:
    return f"{study.analysis}, {study.readers}×{study.cases}"


def _time_analysis(study: PaperStudy, repeats: int) -> float:
    frame = study.simulate_table(study.readers, study.cases)

    def run_analysis() -> None:
        failures = analyze(frame, study.analysis, positive=study.positive).failures
        if failures:
            raise RuntimeError(failures)

    return best_cpu_seconds(run_analysis, repeats)
