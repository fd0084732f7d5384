"""Scores, reliability, structure and comparisons for each scale. Questionnaires belong to readers, not tasks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics import advice
from metrics.advice.weights import weights
from metrics.options import Options, Scale
from metrics.results import Findings, Result
from metrics.statistics import (
    Codes,
    Floats,
    Mask,
    NoEstimate,
    arms,
    codes,
    distinct_results,
    place_in_group,
    sum_by_group,
)
from metrics.statistics.decisions import Group, grouped_rows
from metrics.statistics.intervals import Bounds
from metrics.table import DecisionTable
from metrics.trust import comparisons, factors
from metrics.trust.scales import OVERALL, answers, before_and_after, keyed, repeated_items, scales, score

MOST_FACTORS = 8


@dataclass(frozen=True)
class Structure:
    eigenvalues: Floats
    chance: Floats
    pattern: Floats | None = None
    correlations: Floats | None = None


@dataclass(frozen=True)
class ScoredScale:
    name: str
    group: Group
    scale: Scale
    scores: dict[str, Floats] = field(default_factory=dict)
    structure: Structure | None = None
    fault: str = ""


@dataclass(frozen=True)
class Reliance:
    group: Group
    measure: str
    values: Floats


@dataclass(frozen=True)
class Details:
    """Arrays have one entry a reader."""

    scales: list[ScoredScale]
    repeated: list[str]
    reliance: list[Reliance]
    groups: list[Group]
    arm: NDArray[Any]
    left_out: int


def analyse(table: DecisionTable, options: Options) -> Findings:
    everyone = len(set(table.labels("reader")))
    if options.extreme_woa == "reader":
        table = without_extreme_readers(table, options)
    if not len(table):
        return Findings(
            [Result(f"{OVERALL}_mean", n=0, note="undefined: every reader has an extreme weight of advice")]
        )
    reader = codes(table.labels("reader"))
    arm = reader_arms(table, reader)
    by_arm = ["arm"] if 1 < len(set(arm)) <= arms.MOST_ARMS else []
    groups = reader_groups(grouped_rows(table, options, by_arm), reader)
    reliance = list(reliances(table, options))
    results: list[Result] = []

    def compare(scope: Group, name: str, values: Floats, bounds: Bounds, *, test: bool = False) -> None:
        for group, members in groups:
            found = list(comparisons.summary(name, values[members], bounds, test=test))
            if "arm" not in group and table.has("arm"):
                found += comparisons.across_arms(name, values[members], arm[members])
            results.extend(place_in_group(scope | group, found))

    wanted, scored = scales(table, options), []
    for name, scale in wanted.items():
        scope = {"scale": name} if len(wanted) > 1 else {}
        try:
            raw = np.column_stack([answers(table, reader, item, scale) for item in scale.items])
            parts = keyed(scale, raw)
        except NoEstimate as reason:
            results.append(Result(f"{OVERALL}_mean", note=f"undefined: {reason}", group=scope))
            scored.append(ScoredScale(name, scope, scale, fault=str(reason)))
            continue
        scores = {part: score(items) for part, items in parts.items()}
        for part, values in scores.items():
            compare(scope, part, values, (scale.low, scale.high))
            results += place_in_group(scope, [*reliability(part, parts[part]), comparisons.normality(part, values)])
            for task in reliance:
                related = comparisons.correlation(f"{part}_reliance_rho", values, task.values)
                results += place_in_group(scope | task.group, [related])
        found, structure = factor_structure(scale.items, complete(raw), options.seed)
        results += place_in_group(scope, found)
        scored.append(ScoredScale(name, scope, scale, scores, structure))

    repeated = dict(repeats(table, reader, scored))
    for name, (before, after) in repeated.items():
        # A single question declares no range, so its answers stand in for one.
        low, high = np.nanmin([*before, *after, np.inf]), np.nanmax([*before, *after, -np.inf])
        compare({}, f"{name}_before", before, (low, high))
        compare({}, f"{name}_after", after, (low, high))
        compare({}, f"{name}_change", after - before, (low - high, high - low), test=True)
    details = Details(scored, list(repeated), reliance, [group for group, _ in groups], arm, everyone - len(arm))
    return Findings(distinct_results(results), details)


def without_extreme_readers(table: DecisionTable, options: Options) -> DecisionTable:
    """A reader who is excluded for an extreme weight of advice is excluded here too, as in the paper."""
    tasks = [task for _, task in table.tasks() if advice.suits(task, options)]
    extreme = {name for task in tasks for name in task.labels("reader")[weights(task, options).extreme]}
    return table.where([name not in extreme for name in table.labels("reader")])


def reader_arms(table: DecisionTable, reader: Codes) -> NDArray[Any]:
    """Empty for a reader who was in several, since the tests need independent groups."""
    labels, arm = table.labels("arm"), np.full(reader.max() + 1, "", dtype=object)
    arm[reader] = labels
    arm[reader[arm[reader] != labels]] = ""
    return arm


def reader_groups(groups: list[tuple[Group, Codes]], reader: Codes) -> list[tuple[Group, Mask]]:
    """Each stratum's readers. One that holds every reader, as a case attribute does, adds nothing."""
    members = [(group, np.bincount(reader[rows], minlength=reader.max() + 1) > 0) for group, rows in groups]
    return [(group, inside) for group, inside in members if not group or not inside.all()]


def complete(items: Floats) -> Floats:
    return np.asarray(items[~np.isnan(items).any(axis=1)])


def reliability(name: str, items: Floats) -> Iterator[Result]:
    items = complete(items)
    for kind, measure, method in (
        ("alpha", factors.alpha, "Cronbach's α; Feldt's interval"),
        ("omega", factors.omega, "McDonald's ω from one minres factor; delta method"),
    ):
        try:
            value, low, high = measure(items)
            note = "negative: check which items are reversed" * (value < 0)
            yield Result(f"{name}_{kind}", value, low, high, n=len(items), method=method, note=note)
        except NoEstimate as reason:
            yield Result(f"{name}_{kind}", n=len(items), note=f"undefined: {reason}")


def factor_structure(names: list[str], items: Floats, seed: int) -> tuple[list[Result], Structure | None]:
    """On the answers as given, so that reversed items load as they were asked."""
    n = len(items)
    try:
        count, eigenvalues, chance = factors.parallel_analysis(items, seed)
    except NoEstimate as reason:
        return [Result("factors", n=n, note=f"undefined: {reason}")], None
    note = "under five readers an item: the structure is unstable" * (n < 5 * len(names))
    results = [Result("factors", count, n=n, method="Horn's parallel analysis, 95th centile", note=note)]
    try:
        if not 0 < count <= MOST_FACTORS:
            raise NoEstimate(f"more than {MOST_FACTORS} factors" if count else "no factor stands out from chance")
        pattern, between = factors.oblimin(factors.minres(factors.correlations(items), count))
    except NoEstimate as reason:
        results += [Result(f"main_loading:{name}", n=n, note=f"undefined: {reason}") for name in names]
        return results, Structure(eigenvalues, chance)
    for name, row in zip(names, pattern, strict=True):
        main = int(np.abs(row).argmax())
        method = f"minres, oblimin; factor {main + 1} of {count}"
        results.append(Result(f"main_loading:{name}", row[main], n=n, method=method, note=note))
    return results, Structure(eigenvalues, chance, pattern, between)


def repeats(
    table: DecisionTable, reader: Codes, scored: list[ScoredScale]
) -> Iterator[tuple[str, tuple[Floats, Floats]]]:
    """Single items and whole scales that were asked before and after."""
    in_scales = {item for each in scored for item in each.scale.items}
    for stem, before, after in repeated_items(table):
        if before not in in_scales:
            yield stem, (answers(table, reader, before), answers(table, reader, after))
    scores = {each.name: each.scores for each in scored}
    for stem, before, after in before_and_after(scores):
        for part in scores[before]:
            if part in scores[after]:
                yield f"{stem}_{part}", (scores[before][part], scores[after][part])


def reliances(table: DecisionTable, options: Options) -> Iterator[Reliance]:
    """What each reader did: their mean weight of advice, or how often they gave way when they disagreed."""
    names = np.array(sorted(set(table.labels("reader"))), dtype=object)
    for group, task in table.tasks():
        if advice.suits(task, options):
            found = weights(task, options)
            measure, values, rows = "mean weight of advice", found.value, found.kept
        elif task.has("initial", "advice", "final"):
            rows = task.recommended() & task.given("initial") & task.given("final") & ~task.same("initial", "advice")
            measure, values = "switch fraction", task.same("final", "advice").astype(float)
        else:
            continue
        reader = np.searchsorted(names, task.labels("reader")[rows])
        count = np.bincount(reader, minlength=len(names))
        yield Reliance(
            group, measure, sum_by_group(reader, values[rows], len(names)) / np.where(count > 0, count, np.nan)
        )
