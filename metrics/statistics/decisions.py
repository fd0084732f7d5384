"""What the models take from a decision table: groups, aided rows and scores."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from metrics.caveats import POOLED_WAYS
from metrics.options import Options
from metrics.results import Findings, Result
from metrics.statistics import Codes, Floats, Mask, place_in_group
from metrics.statistics.groups import attribute_labels, crossed_groups
from metrics.table import DecisionTable
from metrics.table.roles import HIGH, UNCERTAIN
from metrics.ways import advice_shown, mixes_designs

Group = dict[str, str]


def grouped_rows(table: DecisionTable, options: Options, *more: Sequence[str]) -> list[tuple[Group, Codes]]:
    """The rows of all readers, then of each stratum. Strata that the influence analysis derives are passed over."""
    wanted = [(), options.by, options.stated_by, tuple(options.primary_parts), *more]
    if mixes_designs(table):
        wanted += [["design"], list(dict.fromkeys([*options.primary_parts, "design"]))]
    groupings = [[name for name in by if name in table.frame and name != "task"] for by in wanted]
    distinct = {frozenset(by): by for by in groupings}.values()
    return [
        found
        for by in distinct
        for found in crossed_groups({name: attribute_labels(table, name) for name in by}, len(table))
    ]


def rows_read_with_ai(table: DecisionTable) -> Mask:
    """The rows whose final read had the AI at hand. A table without advice compares any two ways of reading."""
    return advice_shown(table) if table.has("advice") else np.asarray(table.labels("support") != "none")


def positivity_scores(table: DecisionTable) -> tuple[Floats, Floats, str] | None:
    """How surely each read calls the case positive, NaN where that is unknown, and where the scores come from."""
    reads = ("initial", "final")
    if table.positive is None:
        return None
    if table.has("initial_score", "final_score"):
        return table.numbers("initial_score"), table.numbers("final_score"), "the readers' ratings"
    if table.scoring.cut is not None and table.has(*reads):
        sign = 1 if table.positive == HIGH else -1
        return sign * table.numbers("initial"), sign * table.numbers("final"), "the readers' answers before the cut"
    if not table.has(*reads, "initial_confidence", "final_confidence") or table.confidence_levels is None:
        return None
    middle = table.confidence_levels + 1

    def score(read: str) -> Floats:
        answer = table.classes(read)
        shift = np.where(answer == table.positive, 1, -1) * table.numbers(f"{read}_confidence")
        return np.select([answer == "", answer == UNCERTAIN], [np.nan, middle], middle + shift)

    source = f"answer and confidence, from 1 to {2 * middle - 1:g} with “uncertain” at {middle:g}"
    if table.options.confidence_levels is None:
        source += f", taking {table.confidence_levels:g}, the highest confidence given, as the top of its scale"
    return score("initial"), score("final"), source


def analyse_each_task(
    table: DecisionTable,
    options: Options,
    suits: Callable[[DecisionTable, Options], bool],
    analyse: Callable[[DecisionTable, Options], Findings],
) -> Findings:
    """Analyse each task that suits. The details are a list of each task's group and its own findings."""
    tasks = [
        (group, _pooled_marked(analyse(task, options), task)) for group, task in table.tasks() if suits(task, options)
    ]
    return Findings([result for group, found in tasks for result in place_in_group(group, found.results)], tasks)


def _pooled_marked(found: Findings, task: DecisionTable) -> Findings:
    """With a caveat on each figure that pools sequential reading with separate sittings."""
    if not mixes_designs(task):
        return found

    @cache
    def pools(levels: tuple[tuple[str, str], ...]) -> bool:
        rows = np.ones(len(task), dtype=bool)
        for column, level in levels:
            # Some groups are not a column's levels: those hold both ways.
            if (own := task.labels(column) == level).any():
                rows &= own
        return mixes_designs(task, rows)

    def marked(result: Result) -> Result:
        between_arms = result.contrast is not None and result.contrast.attribute == "arm"
        return result.with_caveats(POOLED_WAYS) if not between_arms and pools(tuple(result.group.items())) else result

    return replace(found, results=[marked(result) for result in found.results])
