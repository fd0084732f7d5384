"""Each reader on their own (the paper's section C.2)."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from metrics.hybrid.odds import EXACT, ORDERED
from metrics.hybrid.reads import READS, Reads
from metrics.results import Result
from metrics.statistics import Floats, Mask, exact, finite_or_none, roc, sum_by_group


def tabulate(reads: Reads, names: Sequence[str]) -> pd.DataFrame:
    """A row a reader. For each odds ratio: its counts, limits and corrected p-value, and the rates behind it."""

    def count(rows: Mask) -> Floats:
        return sum_by_group(reads.reader, rows)

    def rate(hits: Mask, rows: Mask) -> Floats:
        return count(hits & rows) / np.where(count(rows) > 0, count(rows), np.nan)

    columns = {
        "advice_accuracy": rate(reads.advice_right, reads.recommended),
        "advice_accuracy_strict": rate(reads.advice_right, np.ones(len(reads), dtype=bool)),
    }
    for endpoint in ORDERED:
        name, rows, (before, after) = endpoint.metric, endpoint.rows(reads), endpoint.outcomes(reads)
        gained, lost = count(after & ~before & rows), count(before & ~after & rows)
        p_values, tested = np.full(len(names), np.nan), count(rows) > 0
        p_values[tested] = exact.hommel(exact.mcnemar(gained[tested], lost[tested]))
        ratio, low, high = exact.discordant_ratio(gained, lost)
        parts = {"n": count(rows), "gained": gained, "lost": lost, "low": low, "high": high, "p": p_values}
        parts |= {"initial": rate(before, rows), "final": rate(after, rows)}
        columns |= {name: ratio} | {f"{name}_{part}": values for part, values in parts.items()}
    scored = reads.take(reads.scored)
    for row, read in enumerate(READS):
        columns[f"auc_{read}"] = np.full(len(names), np.nan)
        if len(scored):
            areas = roc.areas(scored.score[row], scored.positive, scored.reader)
            columns[f"auc_{read}"][: len(areas)] = areas
    return pd.DataFrame(columns, index=list(names))


def results(readers: pd.DataFrame) -> Iterator[Result]:
    method = f"{EXACT}; exact McNemar test with Hommel's correction over readers"
    for name, row in readers.to_dict("index").items():
        group = {"reader": str(name)}
        for metric in (endpoint.metric for endpoint in ORDERED):
            n, gained, lost = (int(row[f"{metric}_{part}"]) for part in ("n", "gained", "lost"))
            if gained + lost:
                figures = row[metric], row[f"{metric}_low"], finite_or_none(row[f"{metric}_high"]), row[f"{metric}_p"]
                yield Result(f"reader_{metric}", *figures, n, method, f"{gained} to {lost} changes", group)
            else:
                yield Result(f"reader_{metric}", n=n, note="undefined: no outcome changed", group=group)
        for read in READS:
            if not np.isnan(row[f"auc_{read}"]):
                yield Result(f"reader_auc_{read}", row[f"auc_{read}"], method="empirical", group=group)
