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
from metrics.ways import in_separate_sittings

MOST_CLASSES = 5


@dataclass(frozen=True)
class Details:
    """What the report needs beside the results."""

    reads: Reads
    profiles: list[tuple[Group, Codes]]
    """All readers together and then each stratum, with its rows of `reads`."""
    readers: pd.DataFrame
    """As `readers.reader_table` gives it."""
    classes: list[str]
    """The true classes that are analysed apart."""
    positive: str | None
    score_source: str
    """Where the scores come from, in words. Empty where there are none."""
    perceived: bool
    """Whether the advice is as the readers perceived it."""
    confidence_perceived: bool
    """The same for the AI's confidence."""
    separate: bool
    """Whether any case was decided in two separate sittings."""
    left_out: int
    """How many rows lack a truth, advice or a decision."""


def analyse(task: DecisionTable, options: Options) -> Findings:
    advice = advice_column(task, options)
    complete = task.known_truth() & task.given("initial") & task.given("final") & task.given(advice)
    table = task.where(rows_read_with_ai(task) & complete)
    if not len(table):
        reason = "no decision has a truth, advice and both reads"
        return Findings([Result.undefined(ratio.metric, reason, n=0) for ratio in odds.ORDERED])

    reads = reads_from_table(table, advice)
    # The paper's stratum, unless the study has its own.
    default_strata = [] if options.by or options.stated_by else ["expertise"]
    details = Details(
        reads=reads,
        profiles=grouped_rows(table, options, default_strata),
        readers=readers.reader_table(reads, sorted(pd.unique(table.labels("reader")))),
        classes=_classes_to_split_by(table, reads),
        positive=table.positive,
        score_source=_score_source(table, reads),
        perceived=advice != "advice",
        confidence_perceived=confidence_column(table) != "advice_confidence",
        separate=bool(in_separate_sittings(table).any()),
        left_out=len(task) - len(table),
    )

    results = []
    for group, rows in details.profiles:
        results += place_in_group(group, _results_for_group(reads.take(rows), details, options))
    results += readers.reader_results(details.readers)
    return Findings(distinct_results(results), details)


def _classes_to_split_by(table: DecisionTable, reads: Reads) -> list[str]:
    classes = sorted(pd.unique(reads.truth))
    if 1 < len(classes) <= MOST_CLASSES and table.scoring.tolerance is None:
        return classes
    return []


def _score_source(table: DecisionTable, reads: Reads) -> str:
    ratings = positivity_scores(table)
    if ratings is None or not reads.scored.any():
        return ""
    _, _, source = ratings
    return source


def _results_for_group(reads: Reads, details: Details, options: Options) -> Iterator[Result]:
    has_positive_class = details.positive is not None
    yield from odds.ordered_tests(reads, options)
    yield from odds.odds_ratio(reads, odds.WRONG_ADVICE, options)
    yield _accuracy_drop_under_wrong_advice(reads)
    if has_positive_class:
        yield from _estimates_without_bounds(reads, odds.BY_ADVICE, options)
    if details.score_source:
        yield from beliefs.score_shifts(reads, details.reads)
        yield from beliefs.pooled_areas(reads)
    yield from descriptions.describe_reads(reads, options.time_limit, by_class=has_positive_class)

    for truth in details.classes:
        in_class = reads.take(reads.truth == truth)
        if len(in_class):
            yield from place_in_group({"truth": truth}, _results_for_class(in_class, details, options))


def _results_for_class(reads: Reads, details: Details, options: Options) -> Iterator[Result]:
    yield from _estimates_without_bounds(reads, odds.ORDERED, options)
    if details.score_source:
        yield from beliefs.score_shifts(reads, details.reads)
    yield from descriptions.describe_reads(reads, options.time_limit, by_class=False)


def _estimates_without_bounds(reads: Reads, ratios: tuple[odds.OddsRatio, ...], options: Options) -> Iterator[Result]:
    for ratio in ratios:
        estimates = odds.odds_ratio(reads, ratio, options)
        yield estimates.model
        yield estimates.robust


def _accuracy_drop_under_wrong_advice(reads: Reads) -> Result:
    wrong = odds.WRONG_ADVICE.rows(reads)
    right_before, right_after = reads.right[:, wrong]
    drop = np.subtract(right_before, right_after, dtype=float)
    return clustered_mean(
        "accuracy_drop_wrong_advice", drop, reads.reader[wrong], reads.unit[wrong], (-1, 1), test=True
    )
