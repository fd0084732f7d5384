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


def steadiness_by_row(table: DecisionTable) -> tuple[Floats, Floats]:
    """Both figures of `clip_steadiness` for each row, from `advice_frames`. NaN where a row has no frames."""
    answers: set[str] = set()
    for column in ("truth", "advice"):
        answers.update(label.casefold() for label in pd.unique(table.labels(column)))
    diagnoses = answers - LOW_CONFIDENCE - NO_OUTPUT

    # Many readers see one clip, so each is worked out once.
    clip_of_row, clips = pd.factorize(table.labels("advice_frames"))
    by_clip = np.array([clip_steadiness(_frame_labels(cell), diagnoses) for cell in clips])
    return by_clip[clip_of_row, 0], by_clip[clip_of_row, 1]


def clip_steadiness(labels: Sequence[str], diagnoses: Collection[str]) -> tuple[float, float]:
    """A clip's persistence, and its share of low-confidence frames.

    Persistence is the longest run of the commonest diagnosis, over all frames with any output. The share is among the
    frames with a diagnosis or low confidence. So a label such as `analysing` counts only as output.
    """
    counts = Counter(labels)
    diagnosis_counts = {label: count for label, count in counts.items() if label in diagnoses}
    highest_count = max(diagnosis_counts.values(), default=0)
    longest_run = 0
    for label, run in groupby(labels):
        if diagnosis_counts.get(label) == highest_count:
            longest_run = max(longest_run, len(list(run)))

    with_output = sum(count for label, count in counts.items() if label not in NO_OUTPUT)
    persistence = longest_run / with_output if with_output else nan

    unsure = sum(counts[label] for label in LOW_CONFIDENCE)
    judged = unsure + sum(diagnosis_counts.values())
    low_confidence_share = unsure / judged if judged else nan
    return persistence, low_confidence_share


def _frame_labels(cell: str) -> list[str]:
    as_written = cell.split("|")
    # A clip has hundreds of frames, but few labels.
    plain = {label: canonical_number(label.strip()).casefold() for label in set(as_written)}
    return [plain[label] for label in as_written]
