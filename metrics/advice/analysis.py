"""One task's weights of advice: means, errors and the model, for all readers and for each stratum."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from metrics.advice.diagnostics import check_model
from metrics.advice.model import Decisions, fit_contrasts
from metrics.advice.weights import HIGHEST, LOWEST, Weights, weights_of_advice
from metrics.options import Options
from metrics.results import Findings, Result
from metrics.statistics import Codes, Floats, arms, codes, distinct_results, place_in_group
from metrics.statistics.decisions import Group, grouped_rows
from metrics.statistics.intervals import UNBOUNDED, Bounds, clustered_mean
from metrics.table import DecisionTable
from metrics.ways import EMPTY_LEVEL, arms_of

ESTIMATES = ("initial", "advice", "final")


@dataclass(frozen=True)
class Details:
    """What the report needs beside the results."""

    groups: list[Group]
    arms: list[str]
    weights: Weights
    kept: Decisions
    residuals: Floats | None
    """Of the model for all readers."""
    extreme_readers: int
    """How many readers have an extreme weight."""


def analyse(table: DecisionTable, options: Options) -> Findings:
    weights = weights_of_advice(table, options)
    decisions = _all_decisions(table, weights)
    # A row in no arm counts in the means, but the model has no place for it.
    in_model = weights.kept & (decisions.arm != "")
    arm_names = arms.ordered(decisions.arm[in_model])
    by_arm = ["arm"] if 1 < len(arm_names) <= arms.MOST_ARMS else []
    extreme_readers = np.unique(decisions.reader[weights.extreme])

    errors = np.abs([table.numbers(column) - table.numbers("truth") for column in ESTIMATES])
    # Errors need no weight, so they keep the decisions whose weight is undefined or extreme.
    has_errors = ~weights.no_advice & ~np.isnan(errors).any(axis=0)
    if options.extreme_woa == "reader":
        has_errors &= ~np.isin(decisions.reader, extreme_readers)

    results = []
    groups = []
    overall_residuals = None
    for group, rows in grouped_rows(table, options, by_arm):
        if group and weights.no_advice[rows].all():
            continue
        groups.append(group)
        results += place_in_group(group, _describe_weights(decisions, weights, rows))
        results += place_in_group(group, _describe_errors(decisions, errors, rows[has_errors[rows]]))
        modelled_rows = rows[in_model[rows]]
        if len(modelled_rows):
            model_results, residuals = _model_results(decisions.take(modelled_rows))
            results += place_in_group(group, model_results)
            if not group:
                overall_residuals = residuals

    details = Details(
        groups=groups,
        arms=arm_names,
        weights=weights,
        kept=decisions.take(weights.kept),
        residuals=overall_residuals,
        extreme_readers=len(extreme_readers),
    )
    return Findings(distinct_results(results), details)


def _all_decisions(table: DecisionTable, weights: Weights) -> Decisions:
    arm = arms_of(table)
    if arm is None:
        arm = np.where(table.given("arm"), table.labels("arm"), EMPTY_LEVEL)
    return Decisions(
        weight=weights.value,
        reader=codes(table.labels("reader")),
        arm=arm,
        down=table.numbers("advice") < table.numbers("initial"),
        unit=table.units() if table.has("case") else None,
    )


def _mean_of_rows(
    metric: str, values: Floats, decisions: Decisions, rows: Codes, bounds: Bounds = UNBOUNDED, *, test: bool = False
) -> Result:
    unit = None if decisions.unit is None else decisions.unit[rows]
    return clustered_mean(metric, values[rows], decisions.reader[rows], unit, bounds, test=test)


def _describe_weights(decisions: Decisions, weights: Weights, rows: Codes) -> Iterator[Result]:
    woa = weights.value
    kept = rows[weights.kept[rows]]
    yield _mean_of_rows("woa_mean", woa, decisions, kept, (LOWEST, HIGHEST))
    if len(kept) > 1:
        yield Result("woa_sd", woa[kept].std(ddof=1), n=len(kept), method="over decisions")
        yield Result("woa_median", np.median(woa[kept]), n=len(kept), method="over decisions")
    yield _mean_of_rows("woa_absolute_mean", np.abs(woa), decisions, kept, (0, HIGHEST))
    yield _mean_of_rows("woe_mean", 1 - woa, decisions, kept, (1 - HIGHEST, 1 - LOWEST))
    yield from _count_exclusions(weights, rows)

    down = decisions.down[kept]
    rows_by_direction = {"up": kept[~down], "down": kept[down]}
    for direction, side in rows_by_direction.items():
        if len(side):
            result = _mean_of_rows("woa_mean", woa, decisions, side, (LOWEST, HIGHEST))
            yield replace(result, group={"direction": direction})


def _count_exclusions(weights: Weights, rows: Codes) -> Iterator[Result]:
    n = int((~weights.no_advice[rows]).sum())
    method = "count: the advice equals the estimate"
    yield Result("woa_undefined", weights.undefined[rows].sum(), n=n, method=method)
    method = f"count: at or beyond {LOWEST:g} and {HIGHEST:g}"
    yield Result("woa_extreme", weights.extreme[rows].sum(), n=n, method=method)
    if weights.of_extreme_readers.any():
        method = "count: other decisions of readers with an extreme weight"
        yield Result("woa_of_extreme_readers", weights.of_extreme_readers[rows].sum(), n=n, method=method)


def _describe_errors(decisions: Decisions, errors: Floats, rows: Codes) -> Iterator[Result]:
    """`errors` has a row of distances from the truth for each of `ESTIMATES`."""
    if not len(rows):
        return
    for name, error in zip(ESTIMATES, errors, strict=True):
        yield _mean_of_rows(f"error_{name}", error, decisions, rows, (0, np.inf))
    initial_error, _, final_error = errors
    yield _mean_of_rows("error_reduction", initial_error - final_error, decisions, rows, test=True)


def _model_results(decisions: Decisions) -> tuple[list[Result], Floats | None]:
    """The model's contrasts and checks, the arms' contrasts in each direction, and the model's residuals."""
    results, model = fit_contrasts(decisions)
    residuals = None
    if model:
        results += check_model(decisions, model)
        residuals = model.residuals

    if decisions.both_directions:
        rows_by_direction = {"up": ~decisions.down, "down": decisions.down}
        for direction, rows in rows_by_direction.items():
            if len(arms.ordered(decisions.arm[rows])) > 1:
                between_arms, _ = fit_contrasts(decisions.take(rows))
                results += place_in_group({"direction": direction}, between_arms)
    return results, residuals
