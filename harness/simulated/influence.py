"""Two differently shaped sources of studies, and the true value of each metric in them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from metrics.influence.catalogue import PROFILE_METRICS
from metrics.influence.tallies import READER_COLUMNS, Totals, reader_terms, tally_decisions
from metrics.simulation import Population, simulate_grid
from metrics.simulation.study import Grid
from metrics.statistics.resampling.rows import Rows

# Readers, cases, the generator, and whether readers differ in skill.
World = Callable[[int, int, np.random.Generator, bool], Grid]


def smooth(readers: int, cases: int, rng: np.random.Generator, skilled: bool) -> Grid:
    """The product's own simulated reader: two answers, normal effects."""
    return simulate_grid(readers, cases, Population() if skilled else Population(skill_spread=0), rng=rng)


def lumpy(readers: int, cases: int, rng: np.random.Generator, skilled: bool) -> Grid:
    """Nothing here is normal, and it shares no code with `smooth`.

    Three answers. Cases are easy or hard, and a hard one has a tempting wrong answer. Skill is skewed, and each reader
    is better in one of two specialties. Three readers in ten hardly ever change, and confidence has habits of its own.
    """
    shape = readers, cases
    truth = rng.integers(3, size=cases)
    hard = rng.random(cases) < 0.35
    decoy = (truth + rng.integers(1, 3, cases)) % 3
    advice = np.where(rng.random(cases) < np.where(hard, 0.6, 0.83), truth, decoy)
    at_home = rng.integers(2, size=(readers, 1)) == rng.integers(2, size=cases)
    skill = skilled * (0.6 - rng.gamma(2, 0.3, (readers, 1)) + 0.5 * (at_home - 0.5))
    right = rng.random(shape) < expit(np.where(hard, -0.5, 1.5) + rng.uniform(-0.6, 0.6, cases) + skill)
    initial = np.where(right, truth, np.where(rng.random(shape) < 0.7, decoy, 3 - truth - decoy))
    readiness = np.where(rng.random((readers, 1)) < 0.3, 0.05, rng.beta(4, 2, (readers, 1)))
    followed = rng.random(shape) < readiness * rng.beta(5, 2, cases) * np.where(right, 0.7, 1)
    final = np.where(followed, advice, np.where(rng.random(shape) < 0.015, rng.integers(3, size=shape), initial))
    moved = rng.random(shape) < rng.beta(2, 2, (readers, 1))
    change = moved * np.where(rng.random(shape) < np.where(initial == advice, 0.85, 0.25), 1, -1)
    grid = {"truth": truth, "advice": advice, "initial": initial, "final": final}
    grid |= {"initial_confidence": np.full(shape, 3), "final_confidence": 3 + change}
    return {name: np.broadcast_to(column, shape) for name, column in grid.items()}


WORLDS: dict[str, World] = {"smooth": smooth, "lumpy": lumpy}


@dataclass(frozen=True)
class Design:
    world: str
    readers: int
    cases: int
    missing: float

    def __str__(self) -> str:
        return f"{self.world} {self.readers}×{self.cases}" + " with gaps" * (self.missing > 0)

    def study(self, rng: np.random.Generator, skilled: bool = True) -> Rows:
        grid = WORLDS[self.world](self.readers, self.cases, rng, skilled)
        reader, case = np.nonzero(rng.random((self.readers, self.cases)) >= self.missing)
        read = {name: column[reader, case] for name, column in grid.items()}
        answers = initial, advice, final = read["initial"], read["advice"], read["final"]
        values = tally_decisions(
            right=[answer == read["truth"] for answer in answers],
            agreed_before=initial == advice,
            agreed=final == advice,
            changed=initial != final,
            confidence_change=read["final_confidence"] - read["initial_confidence"],
            positive=read["truth"] == 1,
            passed=[answer != 1 for answer in answers],
        )
        return Rows(values, reader, case)

    def truths(self, rng: np.random.Generator, studies: int) -> dict[str, float]:
        """Each metric over many further studies taken as one, so readers have as many cases as in the design.

        The spread of readers' accuracy is that among readers who share their cases, as the team effect's is.
        """
        sums, variances = [], []
        for _ in range(studies):
            rows = self.study(rng)
            readers = np.add.reduceat(rows.values, np.unique(rows.reader, return_index=True)[1], dtype=float).T
            sums.append(np.concatenate([readers, reader_terms(readers[:READER_COLUMNS])]).sum(axis=1))
            variances.append(np.var(readers[1] / readers[0], ddof=1))
        t = Totals(*np.sum(sums, axis=0))
        t = t._replace(squared_accuracies=np.mean(variances) * (t.readers - 1) + t.accuracies**2 / t.readers)
        return {metric.id: float(metric.value(t)) for metric in PROFILE_METRICS}


SIZES = ((7, 12), (21, 20), (12, 120), (60, 40))
DESIGNS = [Design(world, *size, missing) for world in WORLDS for size in SIZES for missing in (0, 0.2)]
