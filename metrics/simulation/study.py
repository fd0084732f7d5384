"""A whole simulated study at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.simulation import model
from metrics.simulation.model import DEFAULT, Population

Grid = dict[str, NDArray[Any]]
ANSWERS = ("truth", "initial", "advice", "intermediate", "final")


def simulate_grid(
    readers: int,
    cases: int,
    population: Population = DEFAULT,
    *,
    rng: np.random.Generator,
    options: int = 2,
    prevalence: float = 0.5,
    tolerance: float | None = None,
    levels: int = 5,
    explained: bool = False,
) -> Grid:
    """The decision table's columns as arrays of readers × cases, with labels as the numbers 0 to options − 1.

    `prevalence` is the share of cases whose truth is 1. With `tolerance` the answers are numbers around 100.
    `explained` adds an intermediate decision, after which the reader weighs the advice once more.
    """
    skill, readiness = rng.standard_normal((2, readers, 1))
    like, same_as = likenesses(rng, cases, population)
    drawn_cases = len(like)
    case = model.draw_case(rng, drawn_cases)
    ones = np.ones(drawn_cases, int)
    truth: Any
    advice: Any
    answer: Any
    if tolerance is None:
        truth = np.where(rng.random(drawn_cases) < prevalence, 1, model.another(rng, ones, options))
        advice = model.advise(rng, population, case, truth, options)
    else:
        truth = rng.normal(100, 3 * tolerance, drawn_cases)
        advice = truth + tolerance * model.miss(rng, model.advise(rng, population, case, ones, 2) == 1)
    truth, advice = truth[like], advice[like]
    case = model.SimulatedCase(case.difficulty[like], case.persuasion[like])
    if tolerance is None:
        answer, doubt = model.first_answer(rng, population, skill, case, truth, options)
    else:
        answer, doubt = model.first_estimate(rng, population, skill, case, truth, tolerance)

    def same(one: Any, other: Any) -> Any:
        return abs(one - other) <= (tolerance or 0)

    certainty = model.first_certainty(doubt, same(answer, truth))
    grid = {"truth": truth, "advice": advice, "initial": answer, "initial_confidence": model.level(certainty, levels)}
    for stage in ("intermediate", "final") if explained else ("final",):
        drawn = model.pull(rng, population, readiness, case, doubt, same(advice, truth))
        certainty = model.second_certainty(rng, certainty, same(answer, advice))
        if tolerance is None:
            answer = model.second_answer(rng, population, drawn, answer, advice, options)
        else:
            answer = model.second_estimate(drawn, answer, advice)
        grid |= {stage: answer, f"{stage}_confidence": model.level(certainty, levels)}
    if population.cases_per_patient > 1:
        grid = {name: column[..., same_as] for name, column in grid.items()}
    return {name: np.broadcast_to(column, (readers, cases)) for name, column in grid.items()}


def patients_of(cases: int, population: Population) -> model.Integers:
    return (np.arange(cases) / population.cases_per_patient).astype(np.int64)


def likenesses(rng: np.random.Generator, cases: int, population: Population) -> tuple[model.Integers, model.Integers]:
    """Which case each case takes after, and whose readings it repeats.

    Each patient has a typical case, drawn after the real ones. If two cases each copy it with the chance √r, anything
    about them has the correlation r.
    """
    own = np.arange(cases)
    if population.cases_per_patient == 1:
        return own, own
    typical = cases + patients_of(cases, population)
    chance = rng.random(cases) ** 2
    like = np.where(chance < population.case_likeness, typical, own)
    same_as = np.where(chance < min(population.reading_likeness, population.case_likeness), typical, own)
    return np.concatenate([like, np.unique(typical)]), same_as


def simulate(
    readers: int,
    cases: int,
    population: Population = DEFAULT,
    *,
    seed: int | np.random.Generator = 0,
    labels: Sequence[str] = ("no", "yes"),
    missing: float = 0.0,
    **design: Any,
) -> pd.DataFrame:
    """A decision table in which each reader takes the cases in an order of their own.

    `missing` is the share of cells left unread; `design` goes to `simulate_grid`.
    """
    rng = np.random.default_rng(seed)
    grid = simulate_grid(readers, cases, population, rng=rng, options=len(labels), **design)
    if design.get("tolerance") is None:
        grid |= {name: np.array(labels, dtype=object)[grid[name]] for name in ANSWERS if name in grid}
    grid["position"] = rng.permuted(np.tile(np.arange(1, cases + 1), (readers, 1)), axis=1)
    reader, case = np.nonzero(rng.random((readers, cases)) >= missing)
    names = {"reader": _names("R", readers)[reader], "case": _names("C", cases)[case]}
    if population.cases_per_patient > 1:
        names["patient"] = _names("P", cases)[patients_of(cases, population)[case]]
    return pd.DataFrame(names | {name: column[reader, case] for name, column in grid.items()})


def _names(prefix: str, count: int) -> NDArray[Any]:
    return np.array([f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)], dtype=object)
