"""Two differently shaped sources of studies, and the true value of each influence metric in them.

Tests and published figures depend on the exact values, so keep the order of the random draws.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit

from metrics.influence.catalogue import PROFILE_METRICS
from metrics.influence.tallies import READER_COLUMNS, Totals, reader_terms, tally_decisions
from metrics.simulation import Population, simulate_grid
from metrics.simulation.study import Grid
from metrics.statistics.resampling.rows import Rows

Array = NDArray[Any]
# It takes the readers, the cases, the generator, and whether readers differ in skill.
World = Callable[[int, int, Generator, bool], Grid]


def smooth_world(readers: int, cases: int, rng: Generator, skilled: bool) -> Grid:
    """The product's own simulated reader: two answers, normal effects."""
    population = Population() if skilled else Population(skill_spread=0)
    return simulate_grid(readers, cases, population, rng=rng)


def lumpy_world(readers: int, cases: int, rng: Generator, skilled: bool) -> Grid:
    """Nothing here is normal, and it shares no code with the smooth world.

    The answers are 0, 1 and 2. Cases are easy or hard, and each has a decoy: the wrong answer that tempts most.
    """
    shape = readers, cases
    truth = rng.integers(3, size=cases)
    hard = rng.random(cases) < 0.35
    decoy = (truth + rng.integers(1, 3, cases)) % 3
    other_wrong_answer = 3 - truth - decoy
    advice_is_right = rng.random(cases) < np.where(hard, 0.6, 0.83)
    advice = np.where(advice_is_right, truth, decoy)

    right = _lumpy_right_at_first(readers, hard, rng, skilled)
    wrong_answer = np.where(rng.random(shape) < 0.7, decoy, other_wrong_answer)
    initial = np.where(right, truth, wrong_answer)

    followed = _lumpy_follows_advice(right, rng)
    slipped = rng.random(shape) < 0.015
    own_answer = np.where(slipped, rng.integers(3, size=shape), initial)
    final = np.where(followed, advice, own_answer)

    grid = {
        "truth": truth,
        "advice": advice,
        "initial": initial,
        "final": final,
        "initial_confidence": np.full(shape, 3),
        "final_confidence": 3 + _lumpy_confidence_change(initial == advice, rng),
    }
    return {name: np.broadcast_to(column, shape) for name, column in grid.items()}


def _lumpy_right_at_first(readers: int, hard: Array, rng: Generator, skilled: bool) -> Array:
    """Skill is skewed, and each reader is better in one of two specialties."""
    cases = len(hard)
    in_own_specialty = rng.integers(2, size=(readers, 1)) == rng.integers(2, size=cases)
    skill = 0.6 - rng.gamma(2, 0.3, (readers, 1)) + 0.5 * (in_own_specialty - 0.5)
    if not skilled:
        skill = np.zeros_like(skill)
    draws = rng.random((readers, cases))
    ease = np.where(hard, -0.5, 1.5) + rng.uniform(-0.6, 0.6, cases)
    return np.asarray(draws < expit(ease + skill))


def _lumpy_follows_advice(right: Array, rng: Generator) -> Array:
    """Three readers in ten hardly ever change, and a right answer is given up less often than a wrong one."""
    readers, cases = right.shape
    stubborn = rng.random((readers, 1)) < 0.3
    readiness = np.where(stubborn, 0.05, rng.beta(4, 2, (readers, 1)))
    draws = rng.random(right.shape)
    persuasiveness = rng.beta(5, 2, cases)
    return np.asarray(draws < readiness * persuasiveness * np.where(right, 0.7, 1))


def _lumpy_confidence_change(agreed: Array, rng: Generator) -> Array:
    """Readers differ in how often their confidence moves. It mostly rises where the advice agreed with them."""
    moved = rng.random(agreed.shape) < rng.beta(2, 2, (len(agreed), 1))
    rose = rng.random(agreed.shape) < np.where(agreed, 0.85, 0.25)
    return np.where(moved, np.where(rose, 1, -1), 0)


WORLDS: dict[str, World] = {"smooth": smooth_world, "lumpy": lumpy_world}


@dataclass(frozen=True)
class Design:
    world: str
    readers: int
    cases: int
    missing: float
    """The share of the decisions that are left out at random."""

    def __str__(self) -> str:
        return f"{self.world} {self.layout}"

    @property
    def layout(self) -> str:
        size = f"{self.readers}×{self.cases}"
        return f"{size} with gaps" if self.missing else size

    def study(self, rng: Generator, skilled: bool = True) -> Rows:
        grid = WORLDS[self.world](self.readers, self.cases, rng, skilled)
        reader, case = np.nonzero(rng.random((self.readers, self.cases)) >= self.missing)
        columns = {name: column[reader, case] for name, column in grid.items()}
        initial = columns["initial"]
        advice = columns["advice"]
        final = columns["final"]
        values = tally_decisions(
            right=[answer == columns["truth"] for answer in (initial, advice, final)],
            agreed_before=initial == advice,
            agreed=final == advice,
            changed=initial != final,
            confidence_change=columns["final_confidence"] - columns["initial_confidence"],
            positive=columns["truth"] == 1,
            passed=[answer != 1 for answer in (initial, advice, final)],
        )
        return Rows(values, reader, case)

    def true_values(self, rng: Generator, studies: int) -> dict[str, float]:
        """Each metric over many further studies taken as one, so readers have as many cases as in the design.

        The spread of readers' accuracy is that among readers who share their cases, as the team effect's is.
        """
        sums = []
        accuracy_variances = []
        for _ in range(studies):
            by_reader = _sums_by_reader(self.study(rng))
            decisions, right_at_first = by_reader[:2]
            sums.append(np.concatenate([by_reader, reader_terms(by_reader[:READER_COLUMNS])]).sum(axis=1))
            accuracy_variances.append(np.var(right_at_first / decisions, ddof=1))
        totals = Totals(*np.sum(sums, axis=0))
        # The sum of squares that gives the mean of the variances within studies.
        squares = np.mean(accuracy_variances) * (totals.readers - 1) + totals.accuracies**2 / totals.readers
        totals = totals._replace(squared_accuracies=squares)
        return {metric.id: float(metric.value(totals)) for metric in PROFILE_METRICS}


def _sums_by_reader(rows: Rows) -> Array:
    """A row for each tallied value, and a column for each reader."""
    _, first_rows = np.unique(rows.reader, return_index=True)
    return np.add.reduceat(rows.values, first_rows, dtype=float).T
