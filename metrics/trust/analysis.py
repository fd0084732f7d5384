"""Scores, reliability, structure and comparisons for each scale. Questionnaires belong to readers, not tasks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from metrics.options import Options, Scale
from metrics.results import Findings, Result
from metrics.statistics import Codes, Floats, Mask, NoEstimate, arms, codes, distinct_results, place_in_group
from metrics.statistics.decisions import Group, grouped_rows
from metrics.statistics.intervals import Bounds
from metrics.table import DecisionTable
from metrics.trust import comparisons
from metrics.trust.psychometrics import Structure, factor_structure, reliability_results
from metrics.trust.reliance import Reliance, reliance_by_task, without_extreme_readers
from metrics.trust.scales import (
    OVERALL,
    answers_by_reader,
    before_and_after,
    keyed_items,
    mean_scores,
    repeated_items,
    scales_in,
)

__all__ = ["Details", "Reliance", "ScoredScale", "analyse"]


@dataclass(frozen=True)
class ScoredScale:
    name: str
    group: Group
    """The group of its results, which names the scale if there are several."""
    scale: Scale
    scores: dict[str, Floats] = field(default_factory=dict)
    """Each reader's score on each subscale, and on the whole."""
    structure: Structure | None = None
    fault: str = ""
    """Why it could not be scored, if so."""


@dataclass(frozen=True)
class Details:
    """What the report needs beside the results. Arrays have one entry for each reader."""

    scales: list[ScoredScale]
    repeated: list[str]
    """The questions and scales that were asked before and after."""
    reliance: list[Reliance]
    groups: list[Group]
    arm: NDArray[Any]
    left_out: int
    """How many readers were left out for an extreme weight of advice."""


@dataclass(frozen=True)
class Respondents:
    """The readers whose questionnaires count."""

    table: DecisionTable
    reader_of_row: Codes
    arm: NDArray[Any]
    """Each reader's."""
    groups: list[tuple[Group, Mask]]
    """All readers together and then each stratum, with its readers."""

    def answers_to(self, item: str, scale: Scale | None = None) -> Floats:
        return answers_by_reader(self.table, self.reader_of_row, item, scale)

    def summarise(self, name: str, values: Floats, bounds: Bounds, *, test: bool = False) -> Iterator[Result]:
        """Describe one value a reader in each group, and compare it across the arms."""
        for group, members in self.groups:
            results = list(comparisons.describe_scores(name, values[members], bounds, test=test))
            if "arm" not in group and self.table.has("arm"):
                results += comparisons.across_arms(name, values[members], self.arm[members])
            yield from place_in_group(group, results)


def analyse(table: DecisionTable, options: Options) -> Findings:
    all_readers = len(set(table.labels("reader")))
    if options.extreme_woa == "reader":
        table = without_extreme_readers(table, options)
    if not len(table):
        reason = "every reader has an extreme weight of advice"
        return Findings([Result.undefined(f"{OVERALL}_mean", reason, n=0)])

    respondents = _respondents_of(table, options)
    reliance = reliance_by_task(table, options)
    scales = scales_in(table, options)
    results = []
    scored_scales = []
    for name, scale in scales.items():
        group = {"scale": name} if len(scales) > 1 else {}
        scored, scale_results = _analyse_scale(ScoredScale(name, group, scale), respondents, reliance, options.seed)
        scored_scales.append(scored)
        results += place_in_group(group, scale_results)

    repeated = _asked_twice(respondents, scored_scales)
    for name, (before, after) in repeated.items():
        results += _describe_change(name, before, after, respondents)

    details = Details(
        scales=scored_scales,
        repeated=list(repeated),
        reliance=reliance,
        groups=[group for group, _ in respondents.groups],
        arm=respondents.arm,
        left_out=all_readers - len(respondents.arm),
    )
    return Findings(distinct_results(results), details)


def _respondents_of(table: DecisionTable, options: Options) -> Respondents:
    reader = codes(table.labels("reader"))
    arm = _arm_by_reader(table, reader)
    by_arm = ["arm"] if 1 < len(set(arm)) <= arms.MOST_ARMS else []
    groups = []
    for group, rows in grouped_rows(table, options, by_arm):
        members = np.bincount(reader[rows], minlength=len(arm)) > 0
        # A stratum that holds every reader, as one of cases does, adds nothing.
        if not group or not members.all():
            groups.append((group, members))
    return Respondents(table, reader, arm, groups)


def _arm_by_reader(table: DecisionTable, reader: Codes) -> NDArray[Any]:
    """Empty for a reader who was in several, since the tests need independent groups."""
    arm_of_row = table.labels("arm")
    arm = np.full(reader.max() + 1, "", dtype=object)
    arm[reader] = arm_of_row
    in_another_arm = arm[reader] != arm_of_row
    arm[reader[in_another_arm]] = ""
    return arm


def _analyse_scale(
    unscored: ScoredScale, respondents: Respondents, reliance: list[Reliance], seed: int
) -> tuple[ScoredScale, list[Result]]:
    scale = unscored.scale
    try:
        answers = np.column_stack([respondents.answers_to(item, scale) for item in scale.items])
        items_by_part = keyed_items(scale, answers)
    except NoEstimate as reason:
        return replace(unscored, fault=str(reason)), [Result.undefined(f"{OVERALL}_mean", reason)]

    results: list[Result] = []
    scores_by_part = {}
    for part, items in items_by_part.items():
        values = mean_scores(items)
        scores_by_part[part] = values
        results += respondents.summarise(part, values, (scale.low, scale.high))
        results += reliability_results(part, items)
        results.append(comparisons.normality_test(part, values))
        for task in reliance:
            correlation = comparisons.rank_correlation(f"{part}_reliance_rho", values, task.values)
            results += place_in_group(task.group, [correlation])

    factor_results, structure = factor_structure(scale.items, answers, seed)
    return replace(unscored, scores=scores_by_part, structure=structure), results + factor_results


def _asked_twice(respondents: Respondents, scales: list[ScoredScale]) -> dict[str, tuple[Floats, Floats]]:
    """The values before and after, of each single question and each part of a scale that was asked both times."""
    pairs = {}
    scale_items = {item for scored in scales for item in scored.scale.items}
    for stem, before, after in repeated_items(respondents.table):
        if before not in scale_items:
            pairs[stem] = (respondents.answers_to(before), respondents.answers_to(after))

    scores_by_scale = {scored.name: scored.scores for scored in scales}
    for stem, before, after in before_and_after(scores_by_scale):
        later_scores = scores_by_scale[after]
        for part, earlier in scores_by_scale[before].items():
            if part in later_scores:
                pairs[f"{stem}_{part}"] = (earlier, later_scores[part])
    return pairs


def _describe_change(name: str, before: Floats, after: Floats, respondents: Respondents) -> Iterator[Result]:
    # A single question declares no range, so its answers stand in for one.
    both = np.concatenate([before, after])
    low = np.nanmin(both, initial=np.inf)
    high = np.nanmax(both, initial=-np.inf)
    yield from respondents.summarise(f"{name}_before", before, (low, high))
    yield from respondents.summarise(f"{name}_after", after, (low, high))
    yield from respondents.summarise(f"{name}_change", after - before, (low - high, high - low), test=True)
