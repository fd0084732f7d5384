"""A population of simulated readers that behaves as a pilot's readers did, by the method of moments."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from metrics import influence
from metrics.options import Options
from metrics.planning.assumptions import PlanError, assume
from metrics.planning.patients import likeness
from metrics.planning.uncertainty import steadied
from metrics.results import Result
from metrics.simulation import Population
from metrics.statistics import Codes, Floats, Mask, codes, sum_by_group
from metrics.statistics.resampling.rows import Rows, Statistic
from metrics.statistics.resampling.sample import Sample
from metrics.statistics.resampling.spread import jackknife_spread
from metrics.table import DecisionTable, TableError, read
from metrics.table.reading import Source
from metrics.table.roles import READS

NODES, WEIGHTS = np.polynomial.hermite_e.hermegauss(64)
# Readers and cases together explain at most this share of a probit's variance.
MOST_EXPLAINED = 0.95
FEWEST_DISAGREEMENTS = 3


@dataclass(frozen=True)
class Pilot:
    population: Population
    gain: Result
    """The pilot's own accuracy gain, whose interval says how far to trust the plan."""
    seconds_per_case: float | None
    readers: int
    cases: int
    cautions: list[str]


def from_pilot(source: Source, options: Options | None = None, task: str | None = None) -> Pilot:
    """Fit a decision table, read as `analyze` reads it. Only rows with a recommendation count, as in the report."""
    try:
        whole = table = one_task(read(source, options or Options()), task)
    except TableError as error:
        raise PlanError(str(error)) from error
    if not (table.has("case", "initial", "advice", "final") and table.scorable):
        raise PlanError("A pilot needs case, truth, initial, advice and final, and for numbers a tolerance or a cut.")
    table = table.where(table.recommended() & table.known_truth() & table.given("initial") & table.given("final"))
    first, advice, final = (table.right(column) for column in ("initial", "advice", "final"))
    counts = {"right": int((advice & ~first).sum()), "wrong": int((first & ~advice).sum())}
    for kind, count in counts.items():
        if count < FEWEST_DISAGREEMENTS:
            raise PlanError(
                f"The pilot has {count} decisions in which the reader disagreed with {kind} advice, too few to tell "
                "how often it is followed. Plan from expected accuracies instead."
            )
    reader, case, patient = codes(table.labels("reader")), codes(table.labels("case")), table.units()
    if reader.max() < 2 or patient.max() < 4:
        raise PlanError("A pilot needs three readers, and five cases of different patients, to show how they vary.")
    timed = [table.numbers(f"{each}_seconds") for each in READS if table.has(f"{each}_seconds")]
    seconds = sum(timed, np.zeros(len(table)))
    cautions = []
    if len(table) < len(whole):
        cautions.append(
            f"The plan counts cases with a recommendation, and {1 - len(table) / len(whole):.0%} of the pilot's rows "
            "had none, or lacked a truth or a read."
        )
    if (sum_by_group(case, advice) % np.bincount(case)).any():
        cautions.append(
            "In the pilot a case's advice differed between readers. The plan gives all the same advice, which takes "
            "more cases for the same power."
        )
    gains = np.subtract(final, first, dtype=float)
    fitted = replace(fit(first, advice, final, reader, case), **likeness(gains, reader, case, patient))
    readers, cases, patients = (int(units.max()) + 1 for units in (reader, case, patient))
    return Pilot(
        steadied(fitted, variance_of_mean(gains, reader, patient), readers, cases, patients),
        reported_gain(table),
        float(np.nanmedian(seconds)) if (seconds > 0).any() else None,
        readers,
        cases,
        cautions,
    )


def reported_gain(table: DecisionTable) -> Result:
    """With the interval that `analyze` gives it."""
    decisions = table.frame.drop(columns=["intermediate", "design", "arm"], errors="ignore")
    scoring = table.scoring.model_dump()
    options = Options(**scoring, resample=table.options.resample, resamples=100)  # The gain itself needs none.
    gain = influence.run(replace(table, frame=decisions, options=options), options).get("accuracy_gain")
    assert gain
    return gain


def variance_of_mean(gains: Floats, reader: Codes, patient: Codes) -> float:
    rows = Rows(np.column_stack([gains, np.ones(len(gains))]), reader, patient)
    return float(jackknife_spread(Sample(rows, Statistic(lambda sums: sums[:1] / sums[1]))).variance[0])


def one_task(table: DecisionTable, name: str | None) -> DecisionTable:
    tasks = {task.labels("task")[0]: task for _, task in table.tasks()}
    if name is None and len(tasks) == 1:
        return next(iter(tasks.values()))
    if name not in tasks:
        raise PlanError(
            f"Name one of the pilot's tasks: {', '.join(tasks)}." if any(tasks) else "The pilot has no tasks."
        )
    return tasks[name]


def fit(first: Mask, advice: Mask, final: Mask, reader: Codes, case: Codes) -> Population:
    changed, split = first != final, first != advice
    skill, difficulty = spreads(first, np.ones_like(first), reader, case)
    readiness, persuasion = spreads(changed[split], advice[split], reader[split], case[split])
    # A change against advice that agreed is a second thought. Those also happen where it disagreed.
    second_thoughts = min(float(changed[~split].mean()), 0.5) if not split.all() else 0.0
    right, wrong = (
        max(changed[split & side].mean() - second_thoughts, 0) / (1 - second_thoughts) for side in (advice, ~advice)
    )
    of_case = difficulty / math.hypot(1, skill, difficulty)
    shared = matching(lambda value: both(first.mean(), advice.mean(), value * of_case), (first & advice).mean())
    population = Population(
        accuracy=float(first.mean()),
        advice_accuracy=float(advice.mean()),
        follow_right=float(right),
        follow_wrong=float(wrong),
        skill_spread=skill,
        readiness_spread=readiness,
        difficulty_spread=difficulty,
        persuasion_spread=persuasion,
        shared_difficulty=shared,
        second_thoughts=second_thoughts,
    )
    # The model is simpler than any pilot. The gain matters most to power, so it is matched exactly.
    least, most = (population.accuracy + replace(population, follow_right=end).expected_gain for end in (0, 1))
    return assume(population, aided_accuracy=float(np.clip(final.mean(), least, most)))


def spreads(outcome: Mask, kind: Mask, reader: Codes, case: Codes) -> tuple[float, float]:
    """The probit standard deviations of readers and of cases. Each of the two kinds of row has a rate of its own."""
    shares = [explained(outcome, kind, group) for group in (reader, case)]
    shrink = min(1, MOST_EXPLAINED / (sum(shares) or 1))
    of_readers, of_cases = (math.sqrt(shrink * share / (1 - shrink * sum(shares))) for share in shares)
    return of_readers, of_cases


def explained(outcome: Mask, kind: Mask, group: Codes) -> float:
    """The latent correlation under which two rows of one group would be as alike as they are."""
    kinds = [rows for rows in (kind, ~kind) if rows.any() and 0 < outcome[rows].mean() < 1]
    rates, sizes = [outcome[rows].mean() for rows in kinds], [sum_by_group(group, rows) for rows in kinds]
    residual = sum(((outcome - rate) * rows for rate, rows in zip(rates, kinds, strict=True)), np.zeros(len(outcome)))
    observed = (sum_by_group(group, residual) ** 2).sum() - residual @ residual

    def expected(correlation: float) -> float:
        return sum(
            (sizes[a] @ sizes[b] - (a == b) * sizes[a].sum()) * (both(one, other, correlation) - one * other)
            for a, one in enumerate(rates)
            for b, other in enumerate(rates)
        )

    return matching(expected, observed)


def both(one: float, other: float, correlation: float) -> float:
    """The chance of two events with these rates, whose probits have this correlation."""
    given = ndtr((ndtri([[one], [other]]) + math.sqrt(correlation) * NODES) / math.sqrt(1 - correlation))
    return float(given.prod(axis=0) @ WEIGHTS / WEIGHTS.sum())


def matching(rising: Callable[[float], float], target: float) -> float:
    """The correlation at which a rising function meets its target, or the nearer end."""
    if target <= rising(0) + 1e-12:
        return 0.0
    if target >= rising(MOST_EXPLAINED):
        return MOST_EXPLAINED
    return float(brentq(lambda value: rising(value) - target, 0, MOST_EXPLAINED))
