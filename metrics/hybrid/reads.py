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
    """One column for each read. Fields with two rows hold the unaided decision above the aided one."""

    reader: Codes
    case: Codes
    unit: Codes
    """The patient or, where the table names none, the case."""
    truth: NDArray[Any]
    positive: Mask
    recommended: Mask
    """Whether the AI gave an answer, and did not abstain."""
    advice_right: Mask
    advice_positive: Mask
    right: Mask
    """Two rows, as have the next four."""
    agrees: Mask
    score: Floats
    confidence: Floats
    seconds: Floats
    """Until the initial decision, and from there or from the start of the aided sitting until the final one."""
    separate: Mask
    """Whether the two decisions were made in separate sittings."""
    advice_confidence: NDArray[Any]
    persistence: Floats
    """This and the next are those of `frames.clip_steadiness`."""
    low_confidence: Floats

    def __len__(self) -> int:
        return len(self.reader)

    def take(self, rows: Codes | Mask) -> Self:
        return type(self)(**{name: values[..., rows] for name, values in vars(self).items()})

    @property
    def scored(self) -> Mask:
        """Which reads have a score for both decisions."""
        return np.asarray(~np.isnan(self.score).any(axis=0))


def advice_column(table: DecisionTable, options: Options) -> str:
    if not options.use_perceived_advice:
        return "advice"
    if not table.has("perceived_advice"):
        raise TableError("use_perceived_advice is set, but the table has no perceived_advice.")
    return "perceived_advice"


def confidence_column(table: DecisionTable) -> str:
    """The column for how sure the AI seemed to the reader or, failing that, for what it said of itself."""
    for column in PERCEIVED_CONFIDENCE:
        if table.has(column):
            return column
    return "advice_confidence"


def reads_from_table(table: DecisionTable, advice: str) -> Reads:
    """`advice` is the column to take the advice from."""
    truth = table.classes("truth")
    recommended = table.recommended(advice)
    persistence, low_confidence = frames.steadiness_by_row(table)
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
        score=_both_scores(table),
        confidence=np.array([_reader_confidence(table, each) for each in READS]),
        seconds=np.array([table.numbers("initial_seconds"), seconds_on(table, ("intermediate", "final"))]),
        separate=in_separate_sittings(table),
        advice_confidence=np.where(recommended, _advice_confidence(table), ""),
        persistence=persistence,
        low_confidence=low_confidence,
    )


def _both_scores(table: DecisionTable) -> Floats:
    ratings = positivity_scores(table)
    if ratings is None:
        return np.full((2, len(table)), np.nan)
    initial, final, _ = ratings
    return np.array([initial, final])


def _reader_confidence(table: DecisionTable, decision: str) -> Floats:
    """A slider has too many values to tabulate, so it counts in fifths."""
    values = table.numbers(f"{decision}_confidence")
    top = table.confidence_levels or 0
    is_slider = top > MOST_LEVELS or (values % 1 > 0).any()
    if not is_slider:
        return values
    fifths = np.ceil(5 * values / top)
    return np.asarray(np.clip(fifths, 1, 5))


def _advice_confidence(table: DecisionTable) -> NDArray[Any]:
    """Each row's level, or "" where it has none. Numbers with too many values to tabulate count in quarters."""
    column = confidence_column(table)
    labels = np.where(table.labels(column) == UNCERTAIN, "", table.labels(column))
    if len(set(labels) - {""}) <= MOST_LEVELS:
        return labels
    numbers = table.numbers(column)
    if not np.isfinite(numbers).any():
        return np.full(len(table), "", dtype=object)
    quarters = pd.qcut(numbers, 4, duplicates="drop")
    names = [f"{UP_TO}{quarter.right:g}" for quarter in quarters.categories]
    # A missing number has the code −1, and so gets the last name.
    names.append("")
    return np.asarray(np.array(names, dtype=object)[quarters.codes])
