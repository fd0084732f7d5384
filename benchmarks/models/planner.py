"""How long a plan takes, and whether fresh studies, put through the full analysis, have the power that it states."""

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from benchmarks.coverage.bands import coverage_figure
from benchmarks.targets import Figure
from metrics import analyze
from metrics.planning import PlanError, assume, from_pilot, plan
from metrics.simulation import Population, simulate

STUDIES = 600
# Sizes with middling power, where a wrong variance shows most: a population, readers, cases and a margin.
CHECKS = {
    "5×80": (Population(), 5, 80, 0.0),
    "20×40": (Population(), 20, 40, 0.0),
    "12×120, readers far apart": (assume(skill_spread=0.5, readiness_spread=1.2), 12, 120, 0.0),
    "10×60, no gain, margin 0.05": (assume(accuracy=0.85, aided_accuracy=0.85, follow_wrong=0.3), 10, 60, 0.05),
    "15×120, five cases a patient": (Population(cases_per_patient=5), 15, 120, 0.0),
}
PILOTS = 300
GAINS = [
    assume(advice_accuracy=0.8 if gain < 0.1 else 0.88, aided_accuracy=0.7 + gain) for gain in np.arange(2, 16) / 100
]
# The populations that pilots come from in turn, and the pilots' readers and cases.
FROM_PILOTS = {
    "pilots of 5×20": ([Population()], 5, 20),
    "pilots of 8×40": ([Population()], 8, 40),
    "pilots of 8×40, true gains of 2 to 15 points": (GAINS, 8, 40),
    "pilots of 8×120, three cases a patient": ([Population(cases_per_patient=3, case_likeness=0.8)], 8, 120),
}


def measure() -> Iterator[Figure]:
    start = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("firstread"), "plan"], check=True, capture_output=True)
    yield Figure("firstread plan, a 6×6 grid, as a whole process", time.perf_counter() - start, "s", at_most=60)
    with ProcessPoolExecutor(2, mp_context=get_context("forkserver")) as pool:
        for figures in pool.map(check, CHECKS):
            yield from figures
        yield from pool.map(check_pilots, FROM_PILOTS)


def check(name: str) -> list[Figure]:
    population, readers, cases, margin = CHECKS[name]
    (stated,) = plan(population, [readers], [cases], margin=margin, studies=5000).sizes
    low, high = achieved(population, readers, cases, STUDIES).T
    band = max(round(stated.power - 0.05, 3), 0), min(round(stated.power + 0.05, 3), 1)
    return [
        coverage_figure(
            f"{name}: power achieved, {stated.power:.1%} stated", int((low > -margin).sum()), STUDIES, *band
        ),
        Figure(f"{name}: interval width, achieved over stated", (high - low).mean() / stated.width, "×", 0.9, 1.1),
    ]


def check_pilots(name: str) -> Figure:
    """Each pilot picks the smallest size with 80% power. Studies of that size then come from the true population."""
    populations, readers, cases = FROM_PILOTS[name]
    per_patient = round(populations[0].cases_per_patient)
    tried = (5, 10, 20), [patients * per_patient for patients in (30, 60, 120, 240)]
    truths = [plan(population, *tried, studies=2000 // len(populations) + 400, seed=1) for population in populations]
    stated, true = [], []
    for number in range(PILOTS):
        truth = truths[number % len(truths)]
        try:
            pilot = from_pilot(simulate(readers, cases, truth.population, seed=number))
        except PlanError:
            continue
        found = plan(pilot.population, *tried, studies=200, seed=number + 2)
        if size := found.smallest(0.8):
            stated.append(size.power)
            true.append(truth.sizes[found.sizes.index(size)].power)
    label = f"{name}: power achieved, {np.mean(stated):.1%} stated by {len(stated)} of {PILOTS}"
    band = (round(100 * float(np.mean(stated)) + side, 1) for side in (-5, 5))
    return Figure(label, 100 * float(np.mean(true)), "%", *band)


def achieved(population: Population, readers: int, cases: int, studies: int) -> np.ndarray:
    """The report's interval of the accuracy gain, in each of some studies that the plan never saw."""
    rng, limits = np.random.default_rng([1, readers, cases]), []
    for _ in range(studies):
        frame = simulate(readers, cases, population, seed=rng)
        frame = frame.filter(["reader", "case", "patient", "truth", "initial", "advice", "final"])
        gain = analyze(frame, "influence", resamples=2000).findings["influence"].get("accuracy_gain")
        assert gain
        limits.append((gain.low, gain.high))
    return np.array(limits, dtype=float)
