"""Each reader on their own (the paper's section C.2)."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from metrics.hybrid.odds import EXACT, ORDERED, OddsRatio
from metrics.hybrid.reads import READS, Reads
from metrics.results import Result
from metrics.statistics import Floats, Mask, exact, finite_or_none, roc, sum_by_group

METHOD = f"{EXACT}; exact McNemar test with Hommel's correction over readers"


def reader_table(reads: Reads, names: Sequence[str]) -> pd.DataFrame:
    """One row for each reader: the accuracy of the advice that they saw, their odds ratios and their ROC areas."""
    columns = {
        "advice_accuracy": _rate_by_reader(reads, reads.advice_right, reads.recommended),
        "advice_accuracy_strict": _rate_by_reader(reads, reads.advice_right, np.ones(len(reads), dtype=bool)),
    }
    for ratio in ORDERED:
        columns |= _odds_ratio_columns(reads, ratio)

    scored = reads.take(reads.scored)
    for read, score in zip(READS, scored.score, strict=True):
        column = np.full(len(names), np.nan)
        if len(scored):
            # The last readers may have no scores, and then have no entry here.
            areas = roc.areas(score, scored.positive, scored.reader)
            column[: len(areas)] = areas
        columns[f"auc_{read}"] = column
    return pd.DataFrame(columns, index=list(names))


def _odds_ratio_columns(reads: Reads, ratio: OddsRatio) -> dict[str, Floats]:
    """Each reader's odds ratio, with its counts, limits and corrected p-value, and the rates behind it."""
    rows = ratio.rows(reads)
    before, after = ratio.outcomes(reads)
    n = sum_by_group(reads.reader, rows)
    gained = sum_by_group(reads.reader, after & ~before & rows)
    lost = sum_by_group(reads.reader, before & ~after & rows)
    estimate, low, high = exact.discordant_ratio(gained, lost)

    tested = n > 0
    p_values = np.full(len(n), np.nan)
    p_values[tested] = exact.hommel(exact.mcnemar(gained[tested], lost[tested]))

    metric = ratio.metric
    return {
        metric: estimate,
        f"{metric}_n": n,
        f"{metric}_gained": gained,
        f"{metric}_lost": lost,
        f"{metric}_low": low,
        f"{metric}_high": high,
        f"{metric}_p": p_values,
        f"{metric}_initial": _rate_by_reader(reads, before, rows),
        f"{metric}_final": _rate_by_reader(reads, after, rows),
    }


def _rate_by_reader(reads: Reads, hits: Mask, rows: Mask) -> Floats:
    """NaN for a reader who has none of these rows."""
    counts = sum_by_group(reads.reader, rows)
    return sum_by_group(reads.reader, hits & rows) / np.where(counts > 0, counts, np.nan)


def reader_results(readers: pd.DataFrame) -> Iterator[Result]:
    """The figures of `reader_table` as results."""
    for name, row in readers.to_dict("index").items():
        group = {"reader": str(name)}
        for ratio in ORDERED:
            yield _odds_ratio_result(ratio.metric, row, group)
        for read in READS:
            area = row[f"auc_{read}"]
            if not np.isnan(area):
                yield Result(f"reader_auc_{read}", area, method="empirical", group=group)


def _odds_ratio_result(metric: str, row: Mapping[Any, Any], group: dict[str, str]) -> Result:
    n = int(row[f"{metric}_n"])
    gained = int(row[f"{metric}_gained"])
    lost = int(row[f"{metric}_lost"])
    if not gained and not lost:
        return Result.undefined(f"reader_{metric}", "no outcome changed", n=n, group=group)
    return Result(
        f"reader_{metric}",
        estimate=row[metric],
        low=row[f"{metric}_low"],
        high=finite_or_none(row[f"{metric}_high"]),
        p_value=row[f"{metric}_p"],
        n=n,
        method=METHOD,
        note=f"{gained} to {lost} changes",
        group=group,
    )
