"""Every way of reading ends in a final decision, so that is what arms are compared on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from metrics.caveats import Caveat
from metrics.influence.case_mix import Adjustment, case_mix_adjustment, on_shared_cases, positions_differ
from metrics.influence.catalogue import METRICS, SECONDS, TYPICAL_SECONDS
from metrics.influence.comparisons import MOST_GROUPS, compare_groups, corrected
from metrics.influence.conditions import WHOLE_ARM, WITHHELD, Pair, layout
from metrics.influence.details import Arm, ArmGrouping, Comparison
from metrics.influence.estimates import Estimates, Method, estimate_groups
from metrics.influence.profiles import Task
from metrics.influence.strata import is_split
from metrics.influence.transitions import by_class
from metrics.statistics.resampling.rows import Array
from metrics.table import DecisionTable
from metrics.table.roles import UNCERTAIN
from metrics.ways import HUMAN_FIRST, SEPARATE, advice_shown, arms_of, whole_seconds

SHARED_CASES = Caveat("shared_cases", "on the cases that both groups read")
CASE_MIX = Caveat(
    "case_mix",
    "adjusted, since the groups did not read each case equally often, taking absent decisions to be like those given",
)
ORDER = Caveat("order", "adjusted for learning and fatigue, since the groups’ decisions came at different positions")
NO_SHARED_POSITIONS = Caveat(
    "no_shared_positions",
    "one group’s cases all came before the other’s, so learning or fatigue may explain a difference",
    bars_verdict=True,
)
UNTIMED = "undefined: a group has no case on which every step was timed, in initial_seconds and final_seconds"
NO_SHARED_CASES = Caveat(
    "no_shared_cases", "advice was withheld on other cases than it was shown on, which may be harder", bars_verdict=True
)


class Totals(NamedTuple):
    """The part of `tallies.Totals` that final decisions have, and their times."""

    n: Any
    final: Any
    positives: Any
    negatives: Any
    final_hits: Any
    final_passes: Any
    timed: Any
    seconds: Any
    logged: Any  # timed, and above 0
    log_seconds: Any

    readers: Any = 0
    accuracies: Any = 0
    gains: Any = 0  # so that the formula of final accuracy serves here too


def advice_unrecorded(table: DecisionTable) -> bool:
    """Two reads and no advice, as in an ordinary MRMC table: the final read is not known to be unaided."""
    return not table.has("advice") and bool((table.given("initial") & (table.labels("support") != "none")).any())


def compare_arms(task: Task, wanted: Sequence[Sequence[str]], planned: bool) -> list[ArmGrouping]:
    """For all readers, and within each wanted grouping.

    Where every case was read in one way and twice, only if a comparison of the arms' final decisions is `planned`.
    """
    table = task.table
    kinds = {cell.levels["reading"] for cell in layout(table, ()).described}
    one_way, has_arms = kinds in ({HUMAN_FIRST}, {SEPARATE}), arms_of(table) is not None
    if not kinds or advice_unrecorded(table) or (one_way and not (planned and has_arms)):
        return []
    # An arm has one design, so arms are not compared within designs.
    apart = {"reading", "design", "arm"}
    plain = (tuple(name for name in by if name not in apart and not is_split(table, name)) for by in wanted)
    return [_arms(task, by) for by in dict.fromkeys(plain)]


def _arms(task: Task, by: tuple[str, ...]) -> ArmGrouping:
    table, cells = task.table, layout(task.table, by)
    values = _values(table)
    if sum(cell.levels["reading"] != WHOLE_ARM for cell in cells.described) > MOST_GROUPS:
        cells = cells._replace(arms=[], withholding=[])
    pairs = [*cells.arms, *cells.withholding]
    needed = [cell.rows for cell in cells.described] + [rows for pair in pairs for rows in _compared_rows(task, pair)]
    estimates = _estimates(task, values, needed, jointly=bool(pairs))
    abstained = advice_shown(table) & (table.labels("advice") == UNCERTAIN)
    arms = []
    for levels, rows in cells.described:
        group, found = {**task.group, **levels}, estimates[rows.tobytes()]
        results = {name: replace(result, group=group) for name, result in found.results.items()}
        arms.append(Arm(group, levels, results, len(rows), found.readers, int(abstained[rows].sum())))
    between, withholding = (
        corrected([each for pair in family for each in _compare(task, pair, values, estimates)])
        for family in (cells.arms, cells.withholding)
    )
    return ArmGrouping(task.group, by, arms, between, withholding)


def _estimates(task: Task, values: Array, groups: list[Array], *, jointly: bool) -> dict[bytes, Estimates]:
    """For each distinct set of rows. Those that are compared need the same resamples."""
    every, method = task.units.rows(values), _method(task)
    distinct = {rows.tobytes(): every.take(rows) for rows in groups}
    if jointly:
        return dict(zip(distinct, estimate_groups(list(distinct.values()), method), strict=True))
    return {key: estimate_groups([rows], method)[0] for key, rows in distinct.items()}


def _shared_rows(task: Task, pair: Pair) -> tuple[Array, Array] | None:
    return None if task.units.case is None else on_shared_cases(task.units.case, pair.first.rows, pair.second.rows)


def _compared_rows(task: Task, pair: Pair) -> tuple[Array, Array]:
    return _shared_rows(task, pair) or (pair.first.rows, pair.second.rows)


def _compare(task: Task, pair: Pair, values: Array, estimates: dict[bytes, Estimates]) -> Iterator[Comparison]:
    first, second = _compared_rows(task, pair)
    matched = _shared_rows(task, pair) is not None
    order = _order_caveat(task, first, second)
    adjustments = _adjustments(task, values, first, second, by_case=matched, by_position=order is ORDER)
    caveat = None
    if len(first) + len(second) < len(pair.first.rows) + len(pair.second.rows):
        caveat = SHARED_CASES
    elif not matched and pair.second.levels["reading"] == WITHHELD:
        caveat = NO_SHARED_CASES
    timed = all(Totals(*values[rows].T).timed.any() for rows in (first, second))
    assert pair.contrast.conditions
    for each in compare_groups(
        estimates[first.tobytes()],
        estimates[second.tobytes()],
        "condition",
        pair.contrast.conditions,
        {**task.group, **pair.shared},
        different_cases=task.units.cases_differ(first, second),
        offsets={metric: each.offset for metric, each in adjustments.items()},
        added_variances={metric: each.variance for metric, each in adjustments.items()},
    ):
        result = replace(each.result, contrast=pair.contrast)
        if each.metric == TYPICAL_SECONDS.id:
            result = replace(result, metric="seconds_ratio")
        if result.estimate is not None:
            adjusted = matched and any(adjustments.get(each.metric, ()))
            result = result.with_caveats(caveat, CASE_MIX if adjusted else None, order)
        elif each.metric in (SECONDS.id, TYPICAL_SECONDS.id) and not timed:
            result = replace(result, note=UNTIMED)
        yield replace(each, result=result)


def _order_caveat(task: Task, first: Array, second: Array) -> Caveat | None:
    position = task.table.numbers("position")
    one, other = position[first], position[second]
    if not positions_differ(one, other):
        return None
    overlap = np.nanmin(one) <= np.nanmax(other) and np.nanmin(other) <= np.nanmax(one)
    return ORDER if overlap else NO_SHARED_POSITIONS


def _adjustments(
    task: Task, values: Array, first: Array, second: Array, *, by_case: bool, by_position: bool
) -> dict[str, Adjustment]:
    """For each metric, the part of its difference that the mix of cases and of positions explains."""
    rows = np.concatenate([first, second])
    in_first, own = np.arange(len(rows)) < len(first), Totals(*values[rows].T)
    case = task.units.case[rows] if by_case and task.units.case is not None else np.zeros(len(rows), dtype=int)
    position = task.table.numbers("position")[rows]
    reader = 2 * task.units.reader[rows] + in_first
    # Each metric's outcome, and each row's weight. Accuracy is the average reader's; the others are over decisions.
    outcomes = {
        "accuracy_final": (own.final, 1 / np.bincount(reader)[reader]),
        "sensitivity_final": (own.final_hits, own.positives),
        "specificity_final": (own.final_passes, own.negatives),
        SECONDS.id: (own.seconds, own.timed),
        TYPICAL_SECONDS.id: (own.log_seconds, own.logged),
    }
    found = {}
    for metric, (outcome, weight) in outcomes.items():
        if (counted := weight > 0).any():
            places = position[counted] if by_position and np.isfinite(position[counted]).any() else None
            columns = outcome[counted], case[counted], in_first[counted], weight[counted]
            found[metric] = case_mix_adjustment(*columns, places)
    return found


def _method(task: Task) -> Method:
    names = ["accuracy_final"]
    if task.table.positive is not None:
        names += ["sensitivity_final", "specificity_final"]
    if task.table.has("final_seconds"):
        names += [SECONDS.id, TYPICAL_SECONDS.id]
    return replace(task.method, metrics=[METRICS[name] for name in names], totals=Totals, own=2, traits=_traits)


def _traits(sums: Array) -> list[Array]:
    n, right = sums
    return [np.minimum(n, 1), right / np.maximum(n, 1)]


def _values(table: DecisionTable) -> Array:
    right, classes = table.right("final"), by_class(table, "final")
    nothing = np.zeros(len(table), dtype=bool)
    positive, passed = classes.get("positive", nothing), classes.get("passed", [nothing])[0]
    seconds = whole_seconds(table)
    logs = np.log(seconds, out=np.zeros(len(table)), where=seconds > 0)
    decisions = ~nothing, right, positive, ~positive, positive & right, ~positive & passed
    return np.column_stack([*decisions, ~np.isnan(seconds), np.nan_to_num(seconds), seconds > 0, logs])
