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


def scales(table: DecisionTable, options: Options) -> dict[str, Scale]:
    """Those of the options that anyone answered, and the trust scale where its columns belong to no other."""
    found = {name: scale for name, scale in options.scales.items() if any(map(table.has, scale.items))}
    claimed = {item for scale in found.values() for item in scale.items}
    return found | ({"tpa": TPA} if table.has(*TPA.items) and not claimed & set(TPA.items) else {})


def before_and_after(names: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """Each stem with its two names: `certainty_before` and `certainty_after`, or `pre_trust` and `post_trust`."""
    known = list(names)
    for name in known:
        if found := re.fullmatch(r"(.+)_(before|pre)", name):
            stem, later = found[1], f"{found[1]}_{LATER[found[2]]}"
        elif found := re.fullmatch(r"(before|pre)_(.+)", name):
            stem, later = found[2], f"{LATER[found[1]]}_{found[2]}"
        else:
            continue
        if later in known:
            yield stem, name, later


def repeated_items(table: DecisionTable) -> list[tuple[str, str, str]]:
    """Numeric questions that each reader was asked once before the cases and once after."""

    def once_a_reader(column: str) -> bool:
        values = pd.Series(table.numbers(column)).groupby(table.labels("reader")).nunique()
        return bool(values.max() == 1)

    return [found for found in before_and_after(table.frame.columns) if all(map(once_a_reader, found[1:]))]


def answers(table: DecisionTable, reader: Codes, item: str, scale: Scale | None = None) -> Floats:
    """One answer a reader, NaN where there is none. A wrong code would bias every figure, so it is refused."""
    if item not in table.frame:
        raise NoEstimate(f"there is no column {item}")
    values, labels = table.numbers(item), table.labels(item)
    if scale:
        wrong = ~((values >= scale.low) & (values <= scale.high)) & (labels != "") & (labels != UNCERTAIN)
        if wrong.any():
            raise NoEstimate(
                f"{item} holds “{labels[wrong][0]}” for reader {table.labels('reader')[wrong][0]}, but its scale runs "
                f"from {scale.low:g} to {scale.high:g}: empty it, or give the scale's low and high in the options"
            )
    given, found = ~np.isnan(values), np.full(reader.max() + 1, np.nan)
    found[reader[given]] = values[given]
    if (differs := given & (found[reader] != values)).any():
        raise NoEstimate(f"reader {table.labels('reader')[differs][0]} has more than one answer to {item}")
    return found


def keyed(scale: Scale, raw: Floats) -> dict[str, Floats]:
    """The items of each subscale, then of the whole, as readers × items that all point one way.

    A subscale made of reversed items alone, such as distrust, keeps its own direction.
    """
    turned = np.where(np.isin(scale.items, scale.reversed), scale.low + scale.high - raw, raw)
    parts = {}
    for name, items in scale.subscales.items():
        if strangers := set(items) - set(scale.items):
            raise NoEstimate(f"the subscale {name} names {min(strangers)}, which is not an item of its scale")
        source = raw if set(items) <= set(scale.reversed) else turned
        parts[name] = source[:, [scale.items.index(item) for item in items]]
    return parts | {OVERALL: turned}


def score(items: Floats) -> Floats:
    """The mean answer, for readers who answered at least half of the items."""
    answered = (~np.isnan(items)).sum(axis=1)
    return np.asarray(
        np.nansum(items, axis=1) / np.where((2 * answered >= items.shape[1]) & (answered > 0), answered, np.nan)
    )
