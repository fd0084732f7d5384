"""What the full analysis finds in fresh studies, to hold against what the planner states."""

import numpy as np
from numpy.typing import NDArray

from metrics import analyze
from metrics.simulation import Population, simulate

COLUMNS = ["reader", "case", "patient", "truth", "initial", "advice", "final"]


def gain_intervals(population: Population, readers: int, cases: int, studies: int) -> NDArray[np.float64]:
    """The report's two limits of the accuracy gain, in a row for each of some studies that the plan never saw."""
    rng = np.random.default_rng([1, readers, cases])
    limits = []
    for _ in range(studies):
        frame = simulate(readers, cases, population, seed=rng).filter(COLUMNS)
        gain = analyze(frame, "influence", resamples=2000).findings["influence"].get("accuracy_gain")
        assert gain
        limits.append((gain.low, gain.high))
    return np.array(limits, dtype=float)
