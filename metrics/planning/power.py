"""Power and interval width, from simulated studies and the report's own variance estimate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from metrics.influence.resampling.limits import TAIL
from metrics.influence.resampling.sample import FEW_READERS
from metrics.influence.resampling.spread import NO_VARIANCE, combined
from metrics.planning.assumptions import PlanError
from metrics.simulation import Population, simulate_grid
from metrics.simulation.model import DEFAULT
from metrics.statistics import Codes, Floats
from metrics.table.limits import ROWS

READERS = (5, 10, 15, 20, 30, 50)
CASES = (20, 40, 80, 120, 200, 300)
STUDIES, SECONDS_PER_CASE = 2000, 60.0
FEWEST_CASES, MOST_SIZES = 5, 12
FEWEST_STUDIES, MOST_STUDIES, MOST_DECISIONS = 100, 100_000, 2_000_000_000


@dataclass(frozen=True)
class Size:
    readers: int
    cases: int
    power: float
    width: float
    """The mean distance between the ends of the accuracy gain's 95% interval, as a proportion."""
    hours: float
    """Of reading, for each reader."""


@dataclass(frozen=True)
class Plan:
    population: Population
    margin: float
    studies: int
    seconds_per_case: float
    readers: list[int]
    cases: list[int]
    sizes: list[Size]
    """Every number of cases for the fewest readers, then for the next."""

    @property
    def error(self) -> float:
        """How far simulation alone may put a power off, 95 times in 100."""
        return 0.98 / math.sqrt(self.studies)

    def row(self, readers: int) -> list[Size]:
        return [size for size in self.sizes if size.readers == readers]

    def smallest(self, power: float = 0.8) -> Size | None:
        """The size with the fewest decisions that has this power."""
        enough = [size for size in self.sizes if size.power >= power]
        return min(enough, key=lambda size: (size.readers * size.cases, -size.power), default=None)


def plan(
    population: Population = DEFAULT,
    readers: Sequence[int] = READERS,
    cases: Sequence[int] = CASES,
    *,
    margin: float = 0.0,
    seconds_per_case: float = SECONDS_PER_CASE,
    studies: int = STUDIES,
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
) -> Plan:
    """For each size, how often the 95% interval of the accuracy gain lies above −margin, and how wide it is.

    Every reader reads every case. `progress(done, studies)` is called about a hundred times, and may raise to cancel.
    """
    readers, cases = sorted(set(readers)), sorted(set(cases))
    check(readers, cases, margin, seconds_per_case, studies)
    rng, shown, widths = np.random.default_rng(seed), *np.zeros((2, len(readers), len(cases)))
    for done in range(1, studies + 1):
        # The smaller studies are corners of the largest, so one draw serves them all and the table is smooth.
        grid = simulate_grid(readers[-1], cases[-1], population, rng=rng)
        gains = np.subtract(grid["final"] == grid["truth"], grid["initial"] == grid["truth"], dtype=float)
        low, high = intervals(gains, np.array(readers), np.array(cases))
        shown += low > -margin
        widths += high - low
        if progress and (done % max(studies // 100, 1) == 0 or done == studies):
            progress(done, studies)
    sizes = [
        Size(r, c, float(shown[i, j] / studies), float(widths[i, j] / studies), c * seconds_per_case / 3600)
        for i, r in enumerate(readers)
        for j, c in enumerate(cases)
    ]
    return Plan(population, margin, studies, seconds_per_case, readers, cases, sizes)


def intervals(gains: Floats, readers: Codes, cases: Codes) -> tuple[Floats, Floats]:
    """The limits of the mean gain in each corner of a matrix of readers × cases, as readers × cases.

    The jackknife variance of a mean is the variance of the units' means over their number.
    """
    R, C = readers[:, None], cases[None, :]

    def corner(values: Floats) -> Floats:
        return values.cumsum(axis=0)[readers - 1].cumsum(axis=1)[:, cases - 1]

    mean = corner(gains) / (R * C)
    squares = (
        ((gains.cumsum(axis=1)[:, cases - 1] / C) ** 2).cumsum(axis=0)[readers - 1],
        ((gains.cumsum(axis=0)[readers - 1] / R) ** 2).cumsum(axis=1)[:, cases - 1],
        corner(gains**2),
    )
    by_reader, by_case, by_decision = (
        np.maximum(total / count - mean**2, 0) / (count - 1)
        for total, count in zip(squares, (R, C, R * C), strict=True)
    )
    variance, df = combined(by_reader, R - 1, by_case, C - 1, by_decision)
    # Where nothing varies, the report allows for readers or cases of a kind that the study happened to miss.
    unseen = 1 - TAIL ** (1 / np.minimum(R, C))
    varies, reach = variance > NO_VARIANCE, stdtrit(df, 1 - TAIL) * np.sqrt(variance)
    return mean - np.where(varies, reach, unseen * (1 + mean)), mean + np.where(varies, reach, unseen * (1 - mean))


def check(readers: list[int], cases: list[int], margin: float, seconds_per_case: float, studies: int) -> None:
    if not (0 < len(readers) <= MOST_SIZES and 0 < len(cases) <= MOST_SIZES):
        raise PlanError(f"Give from 1 to {MOST_SIZES} numbers of readers, and of cases.")
    if readers[0] < FEW_READERS:
        raise PlanError(f"Plan for {FEW_READERS} readers or more: with fewer, the report speaks of those readers only.")
    if cases[0] < FEWEST_CASES:
        raise PlanError(f"Plan for {FEWEST_CASES} cases or more.")
    if not 0 <= margin < 1:
        raise PlanError("The margin is a proportion from 0 to below 1. Write 5 points as 0.05.")
    if not 0 < seconds_per_case < math.inf:
        raise PlanError("The seconds for a case must be above 0.")
    if not FEWEST_STUDIES <= studies <= MOST_STUDIES:
        raise PlanError(f"Simulate from {FEWEST_STUDIES} to {MOST_STUDIES:,} studies.")
    if (largest := readers[-1] * cases[-1]) > ROWS:
        raise PlanError(f"The largest size has {largest:,} decisions, and the limit of a table is {ROWS:,}.")
    if largest * studies > MOST_DECISIONS:
        raise PlanError(f"At {largest:,} decisions a study, the limit is {MOST_DECISIONS // largest:,} studies.")
