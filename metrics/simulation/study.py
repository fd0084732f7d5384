"""A whole simulated study at once. The order of the random draws is fixed: a seed must give the same study."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.simulation import model
from metrics.simulation.model import DEFAULT, Integers, Population, SimulatedCase, Values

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
    case_source, reading_source = _draw_sources(rng, cases, population)
    case, truth, advice = _draw_cases(rng, population, case_source, options, prevalence, tolerance)

    def same(one: Values, other: Values) -> Values:
        return abs(one - other) <= (tolerance or 0)

    answer: Values
    if tolerance is None:
        answer, doubt = model.initial_answer(rng, population, skill, case, truth, options)
    else:
        answer, doubt = model.initial_estimate(rng, population, skill, case, truth, tolerance)
    certainty = model.initial_certainty(doubt, right=same(answer, truth))
    grid = {
        "truth": truth,
        "advice": advice,
        "initial": answer,
        "initial_confidence": model.confidence_level(certainty, levels),
    }

    later_decisions = ("intermediate", "final") if explained else ("final",)
    for decision in later_decisions:
        urge = model.urge_to_follow(rng, population, readiness, case, doubt, advice_right=same(advice, truth))
        certainty = model.revised_certainty(rng, certainty, agreed=same(answer, advice))
        if tolerance is None:
            answer = model.revised_answer(rng, population, urge, answer, advice, options)
        else:
            answer = model.revised_estimate(urge, answer, advice)
        grid[decision] = answer
        grid[f"{decision}_confidence"] = model.confidence_level(certainty, levels)

    if population.cases_per_patient > 1:
        grid = {name: column[..., reading_source] for name, column in grid.items()}
    return {name: np.broadcast_to(column, (readers, cases)) for name, column in grid.items()}


def patients_of(cases: int, population: Population) -> Integers:
    """Each case's patient. A patient's cases lie side by side."""
    return (np.arange(cases) / population.cases_per_patient).astype(np.int64)


def _draw_sources(rng: np.random.Generator, cases: int, population: Population) -> tuple[Integers, Integers]:
    """Which case each case copies, and which case's readings it repeats. Either may be the case itself.

    Each patient has a typical case, numbered after the real ones. If two cases each copy it with the chance √r,
    anything about them has the correlation r. The first array has an entry for each typical case too.
    """
    itself = np.arange(cases)
    if population.cases_per_patient == 1:
        return itself, itself
    typical = cases + patients_of(cases, population)
    # A squared uniform number lies below r with the chance √r.
    draw = rng.random(cases) ** 2
    reading_likeness = min(population.reading_likeness, population.case_likeness)
    case_source = np.where(draw < population.case_likeness, typical, itself)
    reading_source = np.where(draw < reading_likeness, typical, itself)
    return np.concatenate([case_source, np.unique(typical)]), reading_source


def _draw_cases(
    rng: np.random.Generator,
    population: Population,
    source: Integers,
    options: int,
    prevalence: float,
    tolerance: float | None,
) -> tuple[SimulatedCase, Values, Values]:
    """The cases, their truth and their advice. Each takes all three from its `source`."""
    count = len(source)
    case = model.draw_case(rng, count)
    ones = np.ones(count, int)
    truth: Values
    advice: Values
    if tolerance is None:
        is_positive = rng.random(count) < prevalence
        truth = np.where(is_positive, 1, model.another_answer(rng, ones, options))
        advice = model.draw_advice(rng, population, case, truth, options)
    else:
        truth = rng.normal(100, 3 * tolerance, count)
        advice_right = model.draw_advice(rng, population, case, truth=ones, options=2) == 1
        advice = truth + tolerance * model.draw_error(rng, advice_right)
    case = SimulatedCase(case.difficulty[source], case.persuasion[source])
    return case, truth[source], advice[source]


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
        label_by_number = np.array(labels, dtype=object)
        for name in ANSWERS:
            if name in grid:
                grid[name] = label_by_number[grid[name]]
    in_order = np.tile(np.arange(1, cases + 1), (readers, 1))
    grid["position"] = rng.permuted(in_order, axis=1)

    was_read = rng.random((readers, cases)) >= missing
    reader, case = np.nonzero(was_read)
    columns = {
        "reader": _numbered_names("R", readers)[reader],
        "case": _numbered_names("C", cases)[case],
    }
    if population.cases_per_patient > 1:
        patient = patients_of(cases, population)[case]
        columns["patient"] = _numbered_names("P", cases)[patient]
    for name, values in grid.items():
        columns[name] = values[reader, case]
    return pd.DataFrame(columns)


def _numbered_names(prefix: str, count: int) -> NDArray[Any]:
    """Such as R01 to R12, which sort in that order."""
    digits = len(str(count))
    return np.array([f"{prefix}{number:0{digits}}" for number in range(1, count + 1)], dtype=object)
