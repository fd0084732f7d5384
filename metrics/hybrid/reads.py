"""The paper's variables (its section B.3), one entry for each reader and case."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from metrics.hybrid import frames
from metrics.options import Options
from metrics.statistics import Codes, Floats, Mask, codes
from metrics.statistics.decisions import positivity_scores
from metrics.table import DecisionTable, TableError
from metrics.table.roles import UNCERTAIN
from metrics.ways import in_separate_sittings, seconds_on

READS = ("initial", "final")
# The platform writes a further answer under its step's name.
PERCEIVED_CONFIDENCE = ("perceived_advice_confidence", "final_perceived_advice_confidence")
MOST_LEVELS = 11
UP_TO = "up to "


@dataclass(frozen=True)
class Reads:
    """Fields with two rows hold the unaided read above the aided one."""

    reader: Codes
    case: Codes
    unit: Codes
    truth: NDArray[Any]
    positive: Mask
    recommended: Mask
    advice_right: Mask
    advice_positive: Mask
    right: Mask
    agrees: Mask
    score: Floats
    confidence: Floats
    seconds: Floats
    """Until the initial decision, and from there or from the start of the aided sitting until the final one."""
    separate: Mask
    advice_confidence: NDArray[Any]
    persistence: Floats
    low_confidence: Floats

    def __len__(self) -> int:
        return len(self.reader)

    def take(self, rows: Codes | Mask) -> Self:
        return type(self)(**{name: values[..., rows] for name, values in vars(self).items()})

    @property
    def scored(self) -> Mask:
        return np.asarray(~np.isnan(self.score).any(axis=0))


def advice_column(table: DecisionTable, options: Options) -> str:
    if options.use_perceived_advice and not table.has("perceived_advice"):
        raise TableError("use_perceived_advice is set, but the table has no perceived_advice.")
    return "perceived_advice" if options.use_perceived_advice else "advice"


def confidence_column(table: DecisionTable) -> str:
    """How sure the AI seemed to the reader or, failing that, what it said of itself."""
    return next((name for name in PERCEIVED_CONFIDENCE if table.has(name)), "advice_confidence")


def reads_from_table(table: DecisionTable, advice: str) -> Reads:
    found, truth, recommended = positivity_scores(table), table.classes("truth"), table.recommended(advice)
    persistence, low_confidence = frames.summarise(table)
    return Reads(
        reader=codes(table.labels("reader")),
        case=codes(table.labels("case")),
        unit=table.units(),
        truth=truth,
        positive=truth == table.positive,
        recommended=recommended,
        advice_right=table.right(advice),
        advice_positive=table.classes(advice) == table.positive,
        right=np.array([table.right(each) for each in READS]),
        agrees=np.array([table.same(each, advice) & recommended for each in READS]),
        score=np.array(found[:2]) if found else np.full((2, len(table)), np.nan),
        confidence=np.array([_confidence(table, each) for each in READS]),
        seconds=np.array([table.numbers("initial_seconds"), seconds_on(table, ("intermediate", "final"))]),
        separate=in_separate_sittings(table),
        advice_confidence=np.where(recommended, _advice_confidence(table), ""),
        persistence=persistence,
        low_confidence=low_confidence,
    )


def _confidence(table: DecisionTable, read: str) -> Floats:
    """A slider has too many values to tabulate, so it counts in fifths."""
    values, top = table.numbers(f"{read}_confidence"), table.confidence_levels or 0
    if top > MOST_LEVELS or (values % 1 > 0).any():
        return np.asarray(np.clip(np.ceil(5 * values / top), 1, 5))
    return values


def _advice_confidence(table: DecisionTable) -> NDArray[Any]:
    column = confidence_column(table)
    labels = np.where(table.labels(column) == UNCERTAIN, "", table.labels(column))
    if len(set(labels) - {""}) <= MOST_LEVELS:
        return labels
    if not np.isfinite(table.numbers(column)).any():
        return np.full(len(table), "", dtype=object)
    quarters = pd.qcut(table.numbers(column), 4, duplicates="drop")
    names = [f"{UP_TO}{quarter.right:g}" for quarter in quarters.categories]
    return np.asarray(np.array([*names, ""], dtype=object)[quarters.codes])
