"""One task's weights of advice: means, errors and the model, for all readers and for each stratum."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from metrics.advice import model
from metrics.advice.model import Decisions
from metrics.advice.weights import HIGHEST, LOWEST, Weights, weights
from metrics.options import Options
from metrics.results import Findings, Result
from metrics.statistics import Codes, Floats, arms, codes, distinct_results, place_in_group
from metrics.statistics.decisions import Group, grouped_rows
from metrics.statistics.intervals import UNBOUNDED, Bounds, clustered_mean
from metrics.table import DecisionTable
from metrics.ways import arms_of


@dataclass(frozen=True)
class Details:
    groups: list[Group]
    arms: list[str]
    weights: Weights
    kept: Decisions
    residuals: Floats | None
    extreme_readers: int


def analyse(table: DecisionTable, options: Options) -> Findings:
    found, unit = weights(table, options), table.units() if table.has("case") else None
    down = table.numbers("advice") < table.numbers("initial")
    arm = arms_of(table)
    if arm is None:
        arm = np.where(table.given("arm"), table.labels("arm"), "(empty)")
    every = Decisions(found.value, codes(table.labels("reader")), arm, down, unit)
    # A row in no arm counts in the means, but the model has no place for it.
    in_model = found.kept & (arm != "")
    errors = np.abs([table.numbers(column) - table.numbers("truth") for column in ("initial", "advice", "final")])
    # Errors need no weight, so they keep the decisions whose weight is undefined or extreme.
    judged = ~found.no_advice & ~np.isnan(errors).any(axis=0)
    if options.extreme_woa == "reader":
        judged &= ~np.isin(every.reader, every.reader[found.extreme])
    levels = arms.ordered(arm[in_model])

    def over(rows: Codes, metric: str, values: Floats, bounds: Bounds = UNBOUNDED, *, test: bool = False) -> Result:
        return clustered_mean(
            metric, values[rows], every.reader[rows], None if unit is None else unit[rows], bounds, test=test
        )

    def describe(rows: Codes) -> Iterator[Result]:
        kept = rows[found.kept[rows]]
        yield over(kept, "woa_mean", found.value, (LOWEST, HIGHEST))
        if len(kept) > 1:
            yield Result("woa_sd", found.value[kept].std(ddof=1), n=len(kept), method="over decisions")
            yield Result("woa_median", np.median(found.value[kept]), n=len(kept), method="over decisions")
        yield over(kept, "woa_absolute_mean", np.abs(found.value), (0, HIGHEST))
        yield over(kept, "woe_mean", 1 - found.value, (1 - HIGHEST, 1 - LOWEST))
        yield from exclusions(found, rows)
        for name, side in (("up", kept[~down[kept]]), ("down", kept[down[kept]])):
            yield from place_in_group(
                {"direction": name}, [over(side, "woa_mean", found.value, (LOWEST, HIGHEST))] if len(side) else []
            )
        if len(rows := rows[judged[rows]]):
            for name, error in zip(("initial", "advice", "final"), errors, strict=True):
                yield over(rows, f"error_{name}", error, (0, np.inf))
            yield over(rows, "error_reduction", errors[0] - errors[2], test=True)

    results, residuals = [], None
    groups = grouped_rows(table, options, ["arm"] if 1 < len(levels) <= arms.MOST_ARMS else [])
    groups = [(group, rows) for group, rows in groups if not group or not found.no_advice[rows].all()]
    for group, rows in groups:
        results += place_in_group(group, describe(rows))
        if len(rows := rows[in_model[rows]]):
            own, left = modelled(every.take(rows))
            results += place_in_group(group, own)
            residuals = residuals if group else left
    extreme_readers = len(np.unique(every.reader[found.extreme]))
    details = Details([group for group, _ in groups], levels, found, every.take(found.kept), residuals, extreme_readers)
    return Findings(distinct_results(results), details)


def exclusions(found: Weights, rows: Codes) -> Iterator[Result]:
    n = int((~found.no_advice[rows]).sum())
    yield Result("woa_undefined", found.undefined[rows].sum(), n=n, method="count: the advice equals the estimate")
    yield Result(
        "woa_extreme", found.extreme[rows].sum(), n=n, method=f"count: at or beyond {LOWEST:g} and {HIGHEST:g}"
    )
    if found.of_extreme_readers.any():
        method = "count: other decisions of readers with an extreme weight"
        yield Result("woa_of_extreme_readers", found.of_extreme_readers[rows].sum(), n=n, method=method)


def modelled(decisions: Decisions) -> tuple[list[Result], Floats | None]:
    results, fit = model.contrasts(decisions)
    if fit:
        results += model.checks(decisions, fit)
    if decisions.both_directions:
        for name, rows in (("up", ~decisions.down), ("down", decisions.down)):
            if len(arms.ordered(decisions.arm[rows])) > 1:
                results += place_in_group({"direction": name}, model.contrasts(decisions.take(rows))[0])
    return results, fit.residuals if fit else None
