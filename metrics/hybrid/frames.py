"""How steady the AI's output was over the frames of a clip (the paper's section C.4)."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from math import nan

import numpy as np
import pandas as pd

from metrics.statistics import Floats
from metrics.table import DecisionTable
from metrics.table.cells import canonical_number
from metrics.table.roles import UNCERTAIN

LOW_CONFIDENCE = {UNCERTAIN, "low confidence", "low-confidence", "no prediction", "no-prediction"}
NO_OUTPUT = {"", "no text"}


def steadiness(labels: Sequence[str], diagnoses: Collection[str]) -> tuple[float, float]:
    """Persistence, and the share of low-confidence frames. Other labels, such as `analysing`, are output only."""
    counts = Counter(labels)
    output = sum(count for label, count in counts.items() if label not in NO_OUTPUT)
    diagnosed = {label: count for label, count in counts.items() if label in diagnoses}
    unsure = sum(counts[label] for label in LOW_CONFIDENCE)
    majority = {label for label, count in diagnosed.items() if count == max(diagnosed.values())}
    longest = max((len(list(run)) for label, run in groupby(labels) if label in majority), default=0)
    judged = unsure + sum(diagnosed.values())
    return longest / output if output else nan, unsure / judged if judged else nan


def summarise(table: DecisionTable) -> tuple[Floats, Floats]:
    """Both figures for each row, from `advice_frames`; NaN where there are none."""
    clip, clips = pd.factorize(table.labels("advice_frames"))
    answers = {label.casefold() for column in ("truth", "advice") for label in pd.unique(table.labels(column))}
    diagnoses = answers - LOW_CONFIDENCE - NO_OUTPUT

    def labels(text: str) -> list[str]:
        raw = text.split("|")
        plain = {label: canonical_number(label.strip()).casefold() for label in set(raw)}
        return [plain[label] for label in raw]

    found = np.array([steadiness(labels(text), diagnoses) for text in clips])[clip]
    return found[:, 0], found[:, 1]
