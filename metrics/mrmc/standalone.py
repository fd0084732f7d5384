"""The AI alone, as one fixed reader of random cases, and how far the readers lie above it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from metrics.caveats import ONE_READER
from metrics.mrmc.estimates import estimate_difference, estimate_level
from metrics.mrmc.matching import Identifiers, Side, match_sides
from metrics.mrmc.measures import Measure, measures_in
from metrics.results import Result
from metrics.statistics import Codes, Mask
from metrics.table import DecisionTable

DIFFERS = "the AI’s output for a case differs from row to row"


def measures_of_ai(task: DecisionTable, positive: Mask) -> list[Measure]:
    """Its area comes from `advice_score`, and the rest from `advice`: the readers' cut is not the AI's."""
    measures = []
    if task.positive is not None and task.has_numbers("advice_score"):
        area, *_ = measures_in(task, positive, np.array([task.numbers("advice_score")]), reads=["advice"])
        measures.append(area)
    measures += measures_in(task, positive, score=None, reads=["advice"])
    return [replace(measure, advice=None) for measure in measures]


def side_of_ai(measure: Measure, rows: Codes, ids: Identifiers) -> Side | None:
    """The AI on these rows, with what one row of a case says of it put in all. None where two rows disagree."""
    by_case = pd.Series(measure.values[0, rows]).groupby(ids.case[rows])
    if (by_case.max() > by_case.min()).any():
        return None
    values = np.full_like(measure.values, np.nan)
    values[0, rows] = by_case.transform("max")
    return Side(replace(measure, values=values), rows).without_blanks()


def each_case_once(ai: Side, ids: Identifiers) -> Side:
    _, first_of_case = np.unique(ids.case[ai.rows], return_index=True)
    return Side(ai.measure, ai.rows[first_of_case])


def estimate_standalone(ai: Side, ids: Identifiers) -> Result:
    as_one_reader = replace(ids, reader=np.zeros_like(ids.reader))
    side = each_case_once(ai, ids).with_enough_cases(as_one_reader)
    result, _ = estimate_level(f"{ai.measure.name}_standalone", side, as_one_reader)
    # That the AI is a single reader is no shortcoming.
    return replace(result, caveats=tuple(caveat for caveat in result.caveats if caveat != ONE_READER))


def compare_with_ai(readers: Side, ai: Side, ids: Identifiers) -> list[Result]:
    """Each reader is set against the AI on that reader's own cases."""
    on_the_same_rows = Side(ai.measure, readers.rows)
    match = match_sides(readers, on_the_same_rows, ids)
    difference = estimate_difference(f"{readers.measure.name}_over_standalone", match, ids)
    return [difference.textbook, difference.robust]
