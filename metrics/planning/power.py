"""Power and interval width, from simulated studies and the report's own variance estimate."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from metrics.planning.assumptions import PlanError
from metrics.planning.interval import gain_limits
from metrics.planning.uncertainty import plausible_populations
from metrics.simulation import Population, simulate_grid
from metrics.simulation.model import DEFAULT
from metrics.simulation.study import patients_of
from metrics.sizes import CASES, FEW_READERS, FEWEST_CASES, FEWEST_STUDIES, MOST_SIZES, MOST_STUDIES, READERS, STUDIES
from metrics.statistics import Mask
from metrics.table.limits import ROWS

SECONDS_PER_CASE = 60.0
MOST_DECISIONS = 2_000_000_000
DECISIONS_AT_ONCE = 1_000_000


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

    Every reader reads every case. With a pilot's population, each study has one of the gains that the pilot leaves
    plausible. `progress(done, studies)` is called about a hundred times, and may raise to cancel.
    """
    readers, cases = sorted(set(readers)), sorted(set(cases))
    check(readers, cases, margin, seconds_per_case, studies)
    patient = patients_of(cases[-1], population)
    if patient[cases[0] - 1] + 1 < FEWEST_CASES:
        raise PlanError(f"{cases[0]} cases would come from fewer than {FEWEST_CASES} patients. Plan for more cases.")
    shown, widths = np.zeros((2, len(readers), len(cases)))
    draws = simulated(population, readers[-1], cases[-1], studies, seed, progress)
    while batch := list(islice(draws, max(DECISIONS_AT_ONCE // (readers[-1] * cases[-1]), 1))):
        right = np.stack(batch, axis=1)
        # The smaller studies are corners of the largest, so one draw serves them all and the table is smooth.
        for (i, r), (j, c) in product(enumerate(readers), enumerate(cases)):
            initial, advice, final = right[:, :, :r, :c]
            low, high = gain_limits(initial, advice, final, patient[:c])
            shown[i, j] += (low > -margin).sum()
            widths[i, j] += (high - low).sum()
    sizes = [
        Size(r, c, float(shown[i, j] / studies), float(widths[i, j] / studies), c * seconds_per_case / 3600)
        for i, r in enumerate(readers)
        for j, c in enumerate(cases)
    ]
    return Plan(population, margin, studies, seconds_per_case, readers, cases, sizes)


def simulated(
    population: Population,
    readers: int,
    cases: int,
    studies: int,
    seed: int,
    progress: Callable[[int, int], object] | None,
) -> Iterator[Mask]:
    """For each study, which initial decisions, advice and final decisions were right."""
    rng, populations = np.random.default_rng(seed), plausible_populations(population)
    for done in range(1, studies + 1):
        grid = simulate_grid(readers, cases, populations[done % len(populations)], rng=rng)
        yield np.stack([grid[name] == grid["truth"] for name in ("initial", "advice", "final")])
        if progress and (done % max(studies // 100, 1) == 0 or done == studies):
            progress(done, studies)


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
