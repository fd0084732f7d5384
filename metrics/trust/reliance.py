"""How far each reader relied on the advice, to set against what they said of their trust."""

from dataclasses import dataclass

import numpy as np

from metrics import advice
from metrics.advice.weights import weights_of_advice
from metrics.options import Options
from metrics.statistics import Floats, sum_by_group
from metrics.statistics.decisions import Group
from metrics.table import DecisionTable


@dataclass(frozen=True)
class Reliance:
    group: Group
    """The task."""
    measure: str
    values: Floats
    """One for each reader of the whole table, and NaN for those without any in this task."""


def reliance_by_task(table: DecisionTable, options: Options) -> list[Reliance]:
    """For numbers, each reader's mean weight of advice. For labels, how often they gave way when they disagreed."""
    names = np.array(sorted(set(table.labels("reader"))), dtype=object)
    reliances = []
    for group, task in table.tasks():
        if advice.suits_task(task, options):
            weights = weights_of_advice(task, options)
            measure = "mean weight of advice"
            values = weights.value
            rows = weights.kept
        elif task.has("initial", "advice", "final"):
            measure = "switch fraction"
            values = task.same("final", "advice").astype(float)
            complete = task.recommended() & task.given("initial") & task.given("final")
            rows = complete & ~task.same("initial", "advice")
        else:
            continue
        reader = np.searchsorted(names, task.labels("reader")[rows])
        counts = np.bincount(reader, minlength=len(names))
        means = sum_by_group(reader, values[rows], len(names)) / np.where(counts > 0, counts, np.nan)
        reliances.append(Reliance(group, measure, means))
    return reliances


def without_extreme_readers(table: DecisionTable, options: Options) -> DecisionTable:
    """A reader who is excluded for an extreme weight of advice is excluded here too, as in the paper."""
    excluded: set[str] = set()
    for _, task in table.tasks():
        if advice.suits_task(task, options):
            extreme = weights_of_advice(task, options).extreme
            excluded.update(task.labels("reader")[extreme])
    return table.where([name not in excluded for name in table.labels("reader")])
