"""One task's areas, sensitivities, specificities and accuracies, before and after, and their differences."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.caveats import ONE_READER, Caveat
from metrics.endpoints import ROBUST
from metrics.mrmc import obuchowski
from metrics.mrmc.obuchowski import Components, Design
from metrics.mrmc.robust import Evidence, evidence
from metrics.options import Options
from metrics.results import Findings, Result
from metrics.statistics import Codes, Floats, Mask, codes, place_in_group, sum_by_group
from metrics.statistics.decisions import Group, grouped_rows, positivity_scores, rows_read_with_ai
from metrics.statistics.intervals import clip_interval, t_result
from metrics.table import DecisionTable
from metrics.table.roles import HIGH, UNCERTAIN

READS = ("initial", "final")
PARTS = (*READS, "difference")
METHOD = "Obuchowski–Rockette, jackknife covariances"


@dataclass(frozen=True)
class Measure:
    """What one figure is made from: scores or rights, as 2 × rows with NaN where a read is missing."""

    name: str
    values: Floats
    classes: list[Mask]
    """Every reader needs two cases of each."""
    lacking: str
    advice: Mask | None = None
    """The rows that a reader who took all advice would get right, where the table says what was advised."""


@dataclass(frozen=True)
class Comparison:
    """One measure in one group."""

    readers: pd.DataFrame
    """`initial`, `final` and `n`, by reader."""
    difference: Components
    rows: Codes


@dataclass(frozen=True)
class Details:
    groups: list[Group]
    comparisons: dict[str, Comparison]
    """For all readers together."""
    design: str
    reader: Codes
    positive: Mask
    score: Floats | None
    score_source: str
    patients: bool
    left_out: int


def margins_by_measure(options: Options) -> dict[str, float]:
    """The margin belongs to the primary endpoint, or to the area where none is named."""
    measure = (options.primary or "auc_difference").removesuffix("_difference")
    return {} if options.margin is None else {measure: abs(options.margin)}


def analyse(task: DecisionTable, options: Options) -> Findings:
    table = task.where(rows_read_with_ai(task) & task.known_truth())
    if not len(table):
        return Findings([Result("accuracy_difference", n=0, note="undefined: no aided decision has a truth")])
    reader, names = pd.factorize(table.labels("reader"), sort=True)
    unit, found = table.units(), positivity_scores(table)
    positive, score = table.classes("truth") == table.positive, np.array(found[:2]) if found else None
    measures, groups = list(measured(table, positive, score)), grouped_rows(table, options)
    results, comparisons = [], {}
    for group, rows in groups:
        for measure in measures:
            own, comparison = compare(measure, rows, reader, names, unit, margins_by_measure(options).get(measure.name))
            results += place_in_group(group, own)
            if comparison and not group:
                comparisons[measure.name] = comparison
    used = np.zeros(len(table), dtype=bool)
    for comparison in comparisons.values():
        used[comparison.rows] = True
    design = layout(codes(reader[used]), codes(table.labels("case")[used])) if used.any() else ""
    source, left_out = found[2] if found else "", len(task) - int(used.sum())
    about = design, reader, positive, score, source, table.has("patient"), left_out
    return Findings(results, Details([group for group, _ in groups], comparisons, *about))


def measured(table: DecisionTable, positive: Mask, score: Floats | None) -> Iterator[Measure]:
    whose = " of different patients" if table.has("patient") else ""
    if score is not None:
        yield Measure("auc", score, [positive, ~positive], f"no reader has two scored cases{whose} of each class")
    if table.has(*READS) and table.scorable:
        given = np.array([table.given(read) for read in READS])
        answers = (*READS, "advice") if table.has("advice") else READS
        right = np.array([table.right(answer) for answer in answers])
        called = np.array([table.classes(answer) == table.positive for answer in answers])
        # With several classes, any other class than the positive one is a true negative. `uncertain` is not.
        passed = ~called & np.array([table.labels(answer) != UNCERTAIN for answer in answers])
    elif score is not None and table.scoring.cut is not None:
        given, called = ~np.isnan(score), (score >= table.scoring.cut) == (table.positive == HIGH)
        right, passed = called == positive, ~called
    else:
        return

    def measure(name: str, outcomes: Mask, counted: Mask, lacking: str) -> Measure:
        """`outcomes` has a row for each read, and a third for the advice where there is any."""
        advice = np.where(table.recommended(), outcomes[2], outcomes[1]) if len(outcomes) > 2 else None
        return Measure(name, np.where(given, outcomes[:2], np.nan), [counted], lacking + whose, advice)

    if table.positive is not None:
        yield measure("sensitivity", called, positive, "no reader has two positive cases")
        yield measure("specificity", passed, ~positive, "no reader has two negative cases")
    yield measure("accuracy", right, np.ones_like(positive), "no reader has two cases")


def compare(
    measure: Measure, rows: Codes, reader: Codes, names: NDArray[Any], unit: Codes, margin: float | None
) -> tuple[list[Result], Comparison | None]:
    rows = rows[~np.isnan(measure.values[:, rows]).any(axis=0)]
    rows, too_few = with_enough_cases(measure, rows, codes(reader[rows]), unit[rows])
    if not len(rows):
        metrics = [f"{measure.name}_{part}" for part in (*PARTS, f"difference{ROBUST}")]
        return [Result(metric, n=0, note=f"undefined: {measure.lacking}") for metric in metrics], None
    design, counted = Design(codes(reader[rows]), codes(unit[rows])), measure.classes[0][rows]
    before, after = (
        obuchowski.areas(design, values, counted)
        if measure.name == "auc"
        else obuchowski.proportions(design, values > 0, counted)
        for values in measure.values[:, rows]
    )
    sizes = sum_by_group(design.reader, np.logical_or.reduce(measure.classes)[rows]).astype(int)
    caveats = [ONE_READER] if design.readers == 1 else []
    if too_few:
        caveats.append(Caveat("readers_left_out", f"without {too_few} of the readers, who had too few cases"))
    results, parts = [], [obuchowski.components(design, figures) for figures in (before, after, after - before)]
    for part, found in zip(PARTS, parts, strict=True):
        method = f"{METHOD}, {found.df:.1f} df"
        metric, bounds = f"{measure.name}_{part}", (-1 if part == "difference" else 0, 1)
        result = t_result(metric, found.estimate, found.variance, found.df, int(sizes.sum()), method, bounds)
        result = result if part == "difference" else replace(result, p_value=None)
        results.append(result.with_caveats(*caveats))
    advice = None if measure.advice is None else measure.advice[rows]
    shown = evidence(design, before, after, parts[-1], [each[rows] for each in measure.classes], advice)
    results.append(robust(results[-1], shown))
    if margin is not None:
        results.append(non_inferiority(measure.name, results[-1], shown, margin))
    figures = {"initial": before.values, "final": after.values, "n": sizes}
    return results, Comparison(pd.DataFrame(figures, names[np.unique(reader[rows])]), parts[-1], rows)


def with_enough_cases(measure: Measure, rows: Codes, reader: Codes, unit: Codes) -> tuple[Codes, int]:
    """The rows of readers whose figure survives the loss of any one case, and how many other readers there are."""
    if not len(rows):
        return rows, 0
    design = Design(reader, unit)
    cases = [
        sum_by_group(design.cell_reader, sum_by_group(design.cell, counted[rows]) > 0) for counted in measure.classes
    ]
    enough = np.min(cases, axis=0) >= 2
    return rows[enough[reader]], int((~enough).sum())


def robust(difference: Result, shown: Evidence) -> Result:
    """The difference again, with the interval that a conclusion needs."""
    result = replace(difference, metric=difference.metric + ROBUST)
    if difference.low is None:
        return result
    low, high, p_value = shown.limits()
    method = f"{METHOD}, skew-corrected, {shown.df:.1f} df"
    return clip_interval(replace(result, low=low, high=high, p_value=p_value, method=method), (-1, 1))


def non_inferiority(name: str, difference: Result, shown: Evidence, margin: float) -> Result:
    """One-sided at 0.025, which is the same as the 95% interval lying above −margin."""
    p_value = None
    if difference.low is not None:
        half = shown.limits(-margin).p_value / 2
        p_value = half if shown.estimate > -margin else 1 - half
    method = f"{difference.method}; one-sided p against −{margin:g}"
    return replace(difference, metric=f"{name}_non_inferiority", p_value=p_value, method=method)


def layout(reader: Codes, case: Codes) -> str:
    """`fully crossed`, `split-plot` (blocks of readers, each with cases of its own) or `incomplete`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    readers, size = reader.max() + 1, reader.max() + case.max() + 2
    blocks, block = connected_components(coo_array((np.ones(len(case)), (reader, readers + case)), shape=(size, size)))
    if np.bincount(block[:readers]) @ np.bincount(block[readers:]) > len(case):
        return "incomplete" if blocks == 1 else "incomplete split-plot"
    return "fully crossed" if blocks == 1 else "split-plot"
