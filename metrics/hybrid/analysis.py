"""One task's hybrid analysis, for all readers and for each stratum."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from metrics.hybrid import beliefs, descriptions, odds, readers
from metrics.hybrid.reads import Reads, advice_column, confidence_column, reads_from_table
from metrics.options import Options
from metrics.results import Findings, Result
from metrics.statistics import Codes, distinct_results, place_in_group
from metrics.statistics.decisions import Group, grouped_rows, positivity_scores, rows_read_with_ai
from metrics.statistics.intervals import clustered_mean
from metrics.table import DecisionTable

MOST_CLASSES = 5


@dataclass(frozen=True)
class Details:
    reads: Reads
    profiles: list[tuple[Group, Codes]]
    readers: pd.DataFrame
    classes: list[str]
    """The true classes that are analysed apart."""
    positive: str | None
    score_source: str
    perceived: bool
    confidence_perceived: bool
    separate: bool
    left_out: int


def analyse(task: DecisionTable, options: Options) -> Findings:
    advice = advice_column(task, options)
    table = task.where(
        rows_read_with_ai(task) & task.known_truth() & task.given("initial") & task.given("final") & task.given(advice)
    )
    if not len(table):
        note = "undefined: no decision has a truth, advice and both reads"
        return Findings([Result(endpoint.metric, n=0, note=note) for endpoint in odds.ORDERED])
    reads, found = reads_from_table(table, advice), positivity_scores(table)
    classes = sorted(pd.unique(reads.truth))
    details = Details(
        reads,
        # The paper's stratum, unless the study has its own.
        grouped_rows(table, options, [] if options.by or options.stated_by else ["expertise"]),
        readers.tabulate(reads, sorted(pd.unique(table.labels("reader")))),
        classes if 1 < len(classes) <= MOST_CLASSES and table.scoring.tolerance is None else [],
        table.positive,
        found[2] if found and reads.scored.any() else "",
        perceived=advice != "advice",
        confidence_perceived=confidence_column(table) != "advice_confidence",
        separate=bool((table.labels("design") == "separate").any()),
        left_out=len(task) - len(table),
    )
    results = [
        result
        for group, rows in details.profiles
        for result in place_in_group(group, profile(reads.take(rows), details, options))
    ]
    return Findings(distinct_results([*results, *readers.results(details.readers)]), details)


def profile(reads: Reads, details: Details, options: Options) -> Iterator[Result]:
    yield from odds.ordered_tests(reads, options)
    yield from odds.odds_ratio(reads, odds.WRONG_ADVICE, options)
    wrong = odds.WRONG_ADVICE.rows(reads)
    drop = np.subtract(*reads.right[:, wrong], dtype=float)
    yield clustered_mean("accuracy_drop_wrong_advice", drop, reads.reader[wrong], reads.unit[wrong], (-1, 1), test=True)
    if details.positive is not None:
        for endpoint in odds.BY_ADVICE:
            yield from odds.odds_ratio(reads, endpoint, options)[::2]
    if details.score_source:
        yield from beliefs.shifts(reads, details.reads)
        yield from beliefs.pooled_areas(reads)
    yield from describe(reads, options, by_class=details.positive is not None)
    for truth in details.classes:
        if len(part := reads.take(reads.truth == truth)):
            found = [result for endpoint in odds.ORDERED for result in odds.odds_ratio(part, endpoint, options)[::2]]
            shifts = beliefs.shifts(part, details.reads) if details.score_source else ()
            yield from place_in_group({"truth": truth}, [*found, *shifts, *describe(part, options, by_class=False)])


def describe(reads: Reads, options: Options, *, by_class: bool) -> Iterator[Result]:
    yield from descriptions.accuracies(reads, by_class=by_class)
    yield from descriptions.by_confidence(reads)
    yield from descriptions.times(reads, options.time_limit)
    yield from descriptions.steadiness(reads)
