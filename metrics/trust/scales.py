"""Which scales and repeated items a table holds, and each reader's answers to them."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from metrics.options import Options, Scale
from metrics.statistics import Codes, Floats, NoEstimate
from metrics.table import DecisionTable
from metrics.table.roles import UNCERTAIN

# The structure of Jian, Bisantz and Drury's Trust between People and Automation scale. Its wording is theirs.
_ITEMS = [f"tpa_{number}" for number in range(1, 13)]
TPA = Scale(items=_ITEMS, subscales={"distrust": _ITEMS[:5], "trust": _ITEMS[5:]}, reversed=_ITEMS[:5], low=1, high=7)
OVERALL = "overall"
LATER = {"before": "after", "pre": "post"}


def scales_in(table: DecisionTable, options: Options) -> dict[str, Scale]:
    """The scales of the options that anyone answered, and the trust scale if its columns belong to no other."""
    scales = {}
    claimed_items: set[str] = set()
    for name, scale in options.scales.items():
        if any(table.has(item) for item in scale.items):
            scales[name] = scale
            claimed_items.update(scale.items)
    if table.has(*TPA.items) and claimed_items.isdisjoint(TPA.items):
        scales["tpa"] = TPA
    return scales


def before_and_after(names: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Each stem with its two names: `certainty_before` and `certainty_after`, or `pre_trust` and `post_trust`."""
    known = list(names)
    for name in known:
        if suffixed := re.fullmatch(r"(.+)_(before|pre)", name):
            stem, time = suffixed.groups()
            later_name = f"{stem}_{LATER[time]}"
        elif prefixed := re.fullmatch(r"(before|pre)_(.+)", name):
            time, stem = prefixed.groups()
            later_name = f"{LATER[time]}_{stem}"
        else:
            continue
        if later_name in known:
            yield stem, name, later_name


def repeated_items(table: DecisionTable) -> list[tuple[str, str, str]]:
    """Numeric questions that each reader was asked once before the cases and once after, as `before_and_after`."""
    repeated = []
    for stem, before, after in before_and_after(table.frame.columns):
        if _has_one_number_a_reader(table, before) and _has_one_number_a_reader(table, after):
            repeated.append((stem, before, after))
    return repeated


def _has_one_number_a_reader(table: DecisionTable, column: str) -> bool:
    by_reader = pd.Series(table.numbers(column)).groupby(table.labels("reader"))
    return bool(by_reader.nunique().max() == 1)


def answers_by_reader(table: DecisionTable, reader: Codes, item: str, scale: Scale | None = None) -> Floats:
    """Each reader's one answer to an item, and NaN where there is none."""
    if item not in table.frame:
        raise NoEstimate(f"there is no column {item}")
    if scale:
        _refuse_answers_off_the_scale(table, item, scale)

    values = table.numbers(item)
    given = ~np.isnan(values)
    answers = np.full(reader.max() + 1, np.nan)
    answers[reader[given]] = values[given]
    conflicting = given & (answers[reader] != values)
    if conflicting.any():
        name = table.labels("reader")[conflicting][0]
        raise NoEstimate(f"reader {name} has more than one answer to {item}")
    return answers


def _refuse_answers_off_the_scale(table: DecisionTable, item: str, scale: Scale) -> None:
    """A code such as 99 for "no answer" would bias every figure."""
    values = table.numbers(item)
    labels = table.labels(item)
    on_scale = (values >= scale.low) & (values <= scale.high)
    wrong = ~on_scale & (labels != "") & (labels != UNCERTAIN)
    if wrong.any():
        name = table.labels("reader")[wrong][0]
        raise NoEstimate(
            f"{item} holds “{labels[wrong][0]}” for reader {name}, but its scale runs "
            f"from {scale.low:g} to {scale.high:g}: empty it, or give the scale's low and high in the options"
        )


def keyed_items(scale: Scale, answers: Floats) -> dict[str, Floats]:
    """The items of each subscale, then of the whole, as readers × items that all point one way.

    A subscale made of reversed items alone, such as distrust, keeps its own direction.
    """
    is_reversed = np.isin(scale.items, scale.reversed)
    keyed = np.where(is_reversed, scale.low + scale.high - answers, answers)
    parts = {}
    for name, items in scale.subscales.items():
        unknown = set(items) - set(scale.items)
        if unknown:
            raise NoEstimate(f"the subscale {name} names {min(unknown)}, which is not an item of its scale")
        all_reversed = set(items) <= set(scale.reversed)
        source = answers if all_reversed else keyed
        columns = [scale.items.index(item) for item in items]
        parts[name] = source[:, columns]
    parts[OVERALL] = keyed
    return parts


def mean_scores(items: Floats) -> Floats:
    """Each reader's mean answer, and NaN for those who answered fewer than half of the items."""
    answered = (~np.isnan(items)).sum(axis=1)
    enough = (2 * answered >= items.shape[1]) & (answered > 0)
    return np.asarray(np.nansum(items, axis=1) / np.where(enough, answered, np.nan))
