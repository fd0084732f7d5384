"""One measure in one group: its value before and after the advice, and the difference."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.caveats import ONE_READER, Caveat
from metrics.endpoints import ROBUST
from metrics.mrmc.measures import Measure
from metrics.mrmc.obuchowski import Components, Design, Figures, area_figures, mean_figures, variance_components
from metrics.mrmc.robust import Evidence, weigh_evidence
from metrics.results import Result
from metrics.statistics import Codes, Floats, Mask, codes, sum_by_group
from metrics.statistics.intervals import Bounds, clip_interval, t_result

METHOD = "Obuchowski–Rockette, jackknife covariances"


@dataclass(frozen=True)
class Comparison:
    readers: pd.DataFrame
    """`initial`, `final` and `n`, by reader."""
    difference: Components
    rows: Codes
    """The rows that it rests on."""


def compare(
    measure: Measure, rows: Codes, reader: Codes, names: NDArray[Any], unit: Codes, margin: float | None
) -> tuple[list[Result], Comparison | None]:
    """Compare the two decisions on these rows. `reader` and `unit` are for all rows, and `names` are the readers'."""
    lacks_a_decision = np.isnan(measure.values[:, rows]).any(axis=0)
    rows, readers_left_out = keep_readers_with_enough_cases(measure, rows[~lacks_a_decision], reader, unit)
    if not len(rows):
        parts = ("initial", "final", "difference", "difference" + ROBUST)
        return [Result.undefined(f"{measure.name}_{part}", measure.why_undefined, n=0) for part in parts], None

    design = Design(codes(reader[rows]), codes(unit[rows]))
    classes = [in_class[rows] for in_class in measure.classes]
    initial_values, final_values = measure.values[:, rows]
    before = reader_figures(measure, design, initial_values, classes)
    after = reader_figures(measure, design, final_values, classes)
    change = variance_components(design, after - before)
    cases_by_reader = sum_by_group(design.reader, np.logical_or.reduce(classes)).astype(int)
    caveats = caveats_on_readers(design.readers, readers_left_out)

    def result_for(part: str, components: Components, bounds: Bounds) -> Result:
        method = f"{METHOD}, {components.df:.1f} df"
        n = int(cases_by_reader.sum())
        metric = f"{measure.name}_{part}"
        result = t_result(metric, components.estimate, components.variance, components.df, n, method, bounds)
        return result.with_caveats(*caveats)

    initial = result_for("initial", variance_components(design, before), (0, 1))
    final = result_for("final", variance_components(design, after), (0, 1))
    difference = result_for("difference", change, (-1, 1))
    advice = None if measure.advice is None else measure.advice[rows]
    evidence = weigh_evidence(design, before, after, change, classes, advice)
    robust = robust_difference(difference, evidence)

    # A test of an area or a rate against 0 would mean nothing.
    results = [replace(initial, p_value=None), replace(final, p_value=None), difference, robust]
    if margin is not None:
        results.append(_non_inferiority(measure.name, robust, evidence, margin))
    by_reader = pd.DataFrame(
        {"initial": before.values, "final": after.values, "n": cases_by_reader},
        index=names[np.unique(reader[rows])],
    )
    return results, Comparison(by_reader, change, rows)


def keep_readers_with_enough_cases(measure: Measure, rows: Codes, reader: Codes, unit: Codes) -> tuple[Codes, int]:
    """The rows of readers whose figure survives the loss of any one case, and how many other readers there are."""
    if not len(rows):
        return rows, 0
    design = Design(codes(reader[rows]), unit[rows])
    has_enough = np.ones(design.readers, dtype=bool)
    for in_class in measure.classes:
        cell_has_class = sum_by_group(design.cell, in_class[rows]) > 0
        has_enough &= sum_by_group(design.cell_reader, cell_has_class) >= 2
    return rows[has_enough[design.reader]], int((~has_enough).sum())


def reader_figures(measure: Measure, design: Design, values: Floats, classes: list[Mask]) -> Figures:
    if measure.name == "auc":
        return area_figures(design, values, positive=classes[0])
    return mean_figures(design, values, counted=classes[0])


def caveats_on_readers(readers: int, left_out: int) -> list[Caveat]:
    caveats = []
    if readers == 1:
        caveats.append(ONE_READER)
    if left_out:
        caveats.append(Caveat("readers_left_out", f"without {left_out} of the readers, who had too few cases"))
    return caveats


def robust_difference(difference: Result, evidence: Evidence, bounds: Bounds = (-1, 1)) -> Result:
    """The difference again, with the interval that a conclusion needs."""
    result = replace(difference, metric=difference.metric + ROBUST)
    if difference.low is None:
        return result
    low, high, p_value = evidence.limits()
    method = f"{METHOD}, skew-corrected, {evidence.df:.1f} df"
    return clip_interval(replace(result, low=low, high=high, p_value=p_value, method=method), bounds)


def _non_inferiority(name: str, robust: Result, evidence: Evidence, margin: float) -> Result:
    """One-sided at 0.025, which is the same as the 95% interval lying above −margin."""
    p_value = None
    if robust.low is not None:
        one_tail = evidence.limits(-margin).p_value / 2
        p_value = one_tail if evidence.estimate > -margin else 1 - one_tail
    method = f"{robust.method}; one-sided p against −{margin:g}"
    return replace(robust, metric=f"{name}_non_inferiority", p_value=p_value, method=method)
