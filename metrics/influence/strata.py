"""Which rows form which group: attributes of the table, and readers split at the median."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from metrics.influence.transitions import Transition, Units
from metrics.options import Options
from metrics.statistics import codes
from metrics.statistics.resampling.ordering import digest, mix, owners_hashes, ranks
from metrics.statistics.resampling.rows import Array
from metrics.table import DecisionTable, TableError
from metrics.table.cells import natural_sort_key

SPLITS = ("skill", "confidence_level")
LEVELS = np.array(["", "low", "high"], dtype=object)
UNKNOWN, LOW, HIGH = range(3)


@dataclass(frozen=True, eq=False)
class Strata:
    by: tuple[str, ...]
    groups: list[tuple[dict[str, str], Array]]  # the levels and their rows
    half: Array | int = 0
    split: Literal["", "cross-fitted", "biased"] = ""


def stratify(
    table: DecisionTable, by: Sequence[str], units: Units, transitions: Sequence[Transition], options: Options
) -> Strata:
    labels = {name: attribute(table, name) for name in by if not is_split(table, name)}
    if len(labels) == len(by):
        return Strata(tuple(by), crossed(labels, len(table)))
    half: Array | int = 0
    if options.split == "cross-fitted":
        reader, unit = _numbered_without_names(table, units, transitions, labels.values())
        half = split_into_halves(reader, unit, table.right("initial"), table.right("final"))
    for name in by:
        if name not in labels:
            labels[name] = LEVELS[median_split(units.reader, _scores(table, name), half)]
    groups = crossed({name: labels[name] for name in by}, len(table))
    return Strata(tuple(by), groups, half, "biased" if options.split == "paper" else "cross-fitted")


def is_split(table: DecisionTable, name: str) -> bool:
    """A column of the same name comes first."""
    return name in SPLITS and name not in table.frame


def attribute(table: DecisionTable, name: str) -> Array:
    if name not in table.frame:
        raise TableError(f"There is no column {name!r} to group by.")
    return np.where(table.given(name), table.labels(name), "(empty)")


def crossed(labels: dict[str, Array], length: int) -> list[tuple[dict[str, str], Array]]:
    """Each combination of levels that occurs, in natural order. A row with an empty label is in none."""
    if not labels:
        return [({}, np.arange(length))]
    found = pd.DataFrame(dict(enumerate(labels.values()))).groupby(list(range(len(labels))), sort=False).indices
    rows = {key if isinstance(key, tuple) else (key,): np.asarray(where) for key, where in found.items()}
    ordered = sorted(filter(all, rows), key=lambda key: [natural_sort_key(level) for level in key])
    return [(dict(zip(labels, key, strict=True)), rows[key]) for key in ordered]


def _scores(table: DecisionTable, name: str) -> Array:
    if name == "confidence_level":
        return table.numbers("initial_confidence")
    return np.where(table.given("initial") & table.known_truth(), table.right("initial"), np.nan)


def _numbered_without_names(
    table: DecisionTable, units: Units, transitions: Sequence[Transition], attributes: Iterable[Array]
) -> tuple[Array, Array]:
    """Readers and cases in an order that settles ties between those with the same right and wrong answers."""
    confidence = np.nan_to_num(table.numbers("initial_confidence"), nan=-1)
    steps = [digest(each.values) + each.used for each in transitions]
    content = digest(np.column_stack([*steps, digest(confidence[:, None])]))
    levels = [owners_hashes(level, content)[level] for level in map(codes, attributes)]
    return ranks(units.reader, units.unit, np.sum([content, *map(mix, levels)], axis=0))


def split_into_halves(reader: Array, case: Array, initial: Array, final: Array) -> Array:
    """0 or 1 for each row: half of each reader's cases, the same for readers who saw the same cases.

    `initial` and `final` say which answers were right. The cases are sorted by their gain and their difficulty and
    dealt out in turn, so the halves are alike, and no seed, option or name can draw them anew.
    """
    reader, case = ranks(reader, case, digest(np.column_stack([initial, final]).astype(int)))
    before, after, reads = np.bincount(case, initial), np.bincount(case, final), np.bincount(case)
    rank = np.argsort(np.lexsort((before / reads, (after - before) / reads)))
    cells, cell = np.unique(reader * len(rank) + rank[case], return_inverse=True)
    owner = cells // len(rank)
    place = np.arange(len(cells)) - np.searchsorted(owner, owner)
    # 0, 1, 1, 0 and again, so that neither half always has the higher of a pair.
    return np.asarray((place + 1) // 2 % 2)[cell]


def median_split(reader: Array, scores: Array, half: Array | int) -> Array:
    """LOW where the row's reader scores at or below the median reader, else HIGH; UNKNOWN without a score.

    With halves, a row is classed by the reader's other half. A reader who was unlucky would otherwise be classed as
    weak and then be seen to gain, though no different from the rest.
    """

    def classes(rows: Array) -> Array:
        rows = rows & ~np.isnan(scores)
        count, total = (np.bincount(reader[rows], weights, reader.max() + 1) for weights in (None, scores[rows]))
        if not rows.any():
            return np.full(len(reader), UNKNOWN)
        mean = total / np.maximum(count, 1)
        return np.where(count == 0, UNKNOWN, np.where(mean <= np.median(mean[count > 0]) + 1e-12, LOW, HIGH))[reader]

    if isinstance(half, int):
        return classes(np.ones(len(reader), dtype=bool))
    return np.where(half == 0, classes(half == 1), classes(half == 0))
