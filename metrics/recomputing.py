"""A published `results.csv` against the results that its data give today."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from metrics.analyses import Analysis
from metrics.corrections import ADDED, DROPPED, Correction, earlier_spellings
from metrics.results import NUMBERS
from metrics.table.errors import short_list

NAME = ("analysis", "group", "metric")
FIGURES = (*NUMBERS, "n")
WORDS = ("method", "note")
# Sums differ in their last digits from one processor to another, an optimiser's result in a few more, and both in
# more again from one version of a library to the next. Below 1 these are absolute: a limit may lie next to zero.
TOLERANCE, TOLERANCE_ACROSS_VERSIONS = 1e-6, 1e-4

Key = tuple[str, str, str, int]


@dataclass
class Changes:
    differences: list[str] = field(default_factory=list)
    corrected: dict[str, list[str]] = field(default_factory=dict)
    """By the reason, a line for each result with its published values and today's."""
    added: int = 0
    """Results that the bundle's release did not give."""


def compare_results(
    published: pd.DataFrame, fresh: pd.DataFrame, same_versions: bool, corrections: Sequence[Correction] = ()
) -> Changes:
    columns = [column for column in fresh.columns if column not in NAME and (same_versions or column not in WORDS)]
    if lacking := [name for name in (*NAME, *columns) if name not in published]:
        return Changes([f"results.csv has no column {short_list(lacking)}."])
    tolerance, found = TOLERANCE if same_versions else TOLERANCE_ACROSS_VERSIONS, Changes()
    old, new = _by_key(published), _by_key(fresh)
    for key in old | new:
        analysis, group, metric, _ = key
        name = f"{analysis} {metric} [{group}]" if group else f"{analysis} {metric}"
        moves = dict(_moves(old.get(key), new.get(key), columns, tolerance))
        reasons = {
            moved: next((each.reason for each in corrections if each.covers(analysis, group, metric, moved)), None)
            for moved in moves
        }
        found.differences += [_difference(name, moved, *moves[moved]) for moved in moves if not reasons[moved]]
        if corrected := [moved for moved in moves if reasons[moved]]:
            if corrected == [ADDED]:
                found.added += 1
            else:
                values = "; ".join(_correction(moved, *moves[moved]) for moved in corrected)
                found.corrected.setdefault(reasons[corrected[0]] or "", []).append(f"{name}: {values}.")
    return found


def as_named_earlier(analysis: Analysis, published: pd.DataFrame) -> pd.DataFrame:
    """Today's figures, each under the name and in the direction that an earlier release published it."""
    names = set(published.reindex(columns=list(NAME)).itertuples(index=False, name=None))
    rows = []
    for own, found in analysis.findings.items():
        for result in found.results:
            spellings = earlier_spellings(result)
            group, named = next((each for each in spellings if (own, each[0], each[1].id) in names), spellings[0])
            rows.append((own, group, named.id, *(getattr(named, column) for column in FIGURES)))
    rows += [(own, "", "failed", *(None for _ in FIGURES)) for own in analysis.failures]
    return pd.DataFrame(rows, columns=[*NAME, *FIGURES]).astype(dict.fromkeys(FIGURES, "float64"))


def _by_key(results: pd.DataFrame) -> dict[Key, dict[Any, Any]]:
    """Rows by their name and by how often that name came before, so that a doubled row shows."""
    repeats = results.groupby(list(NAME)).cumcount()
    rows = zip(results.to_dict("records"), repeats, strict=True)
    return {(row["analysis"], row["group"], row["metric"], repeat): row for row, repeat in rows}


def _moves(
    old: dict[Any, Any] | None, new: dict[Any, Any] | None, columns: Sequence[str], tolerance: float
) -> Iterator[tuple[str, tuple[Any, Any]]]:
    """What differs, with the published value and today's."""
    if new is None:
        yield DROPPED, (old and old["estimate"], None)
    elif old is None:
        yield ADDED, (None, new["estimate"])
    else:
        for column in columns:
            said, found = old[column], new[column]
            if not (_agrees(said, found, column, tolerance) if column in FIGURES else alike(said, found.strip())):
                yield column, (said, found)


def _difference(name: str, moved: str, said: Any, found: Any) -> str:
    if moved == DROPPED:
        return f"{name} is in results.csv, but the data do not give it."
    if moved == ADDED:
        return f"{name} follows from the data, but is not in results.csv."
    given = "nothing" if pd.isna(found) or found == "" else found
    return f"{name}: {moved} is {said or 'empty'} in results.csv, but the data give {given}."


def _correction(moved: str, said: str, found: Any) -> str:
    if moved == DROPPED:
        return f"estimate was {_short(said)}, and is no longer given"
    return f"{moved} was {_short(said)}, now {_short(found)}"


def _short(value: Any) -> str:
    number = pd.to_numeric(value, errors="coerce")
    return "empty" if pd.isna(number) else f"{number:.6g}"


def _agrees(said: str, found: float, column: str, tolerance: float) -> bool:
    if not said or pd.isna(found):
        return not said and bool(pd.isna(found))
    # A small p-value must keep its order of magnitude, and far out in a tail it magnifies its statistic's error.
    relative, absolute = {"n": (0, 0), "p_value": (100 * tolerance, 1e-15)}.get(column, (tolerance, tolerance))
    try:
        return math.isclose(float(said), found, rel_tol=relative, abs_tol=absolute)
    except ValueError:
        return False


def alike(one: str, other: str) -> bool:
    """The same words, and the same numbers to more places than a report prints."""
    if one == other:
        return True
    first, second = (re.split(r"([0-9]{1,20}(?:\.[0-9]+)?)", text) for text in (one, other))
    return first[::2] == second[::2] and np.allclose(
        np.array(first[1::2], dtype=float), np.array(second[1::2], dtype=float), rtol=TOLERANCE, atol=5e-5
    )
