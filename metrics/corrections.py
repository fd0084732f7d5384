"""The figures that have been corrected since a release, so that `verify` can tell them from altered ones.

A correction names as few figures as it can, and the data on which they move. A change that moves a published figure
raises `REVISION`, and adds itself here and to the changelog.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from metrics.analyses import Analysis
from metrics.caveats import Caveat
from metrics.influence.arms import CASE_MIX, ORDER, SHARED_CASES
from metrics.results import Result, group_name
from metrics.table import DecisionTable
from metrics.ways import (
    HUMAN_FIRST,
    SEPARATE,
    UNAIDED,
    advice_shown,
    in_separate_sittings,
    mixes_designs,
    ways_of_reading,
)

REVISION = 2
"""Of the statistical methods. Releases up to 0.2.0 had the first."""

# What can differ, beside a result's columns: it is only in the bundle, or only in today's results.
DROPPED, ADDED = "dropped", "added"
LIMITS = ("low", "high", "p_value")
EVERYTHING = ("estimate", "n", *LIMITS, DROPPED, ADDED)


@dataclass(frozen=True)
class Correction:
    reason: str
    metrics: tuple[str, ...]
    """Patterns of `analysis metric`."""
    moves: tuple[str, ...] = EVERYTHING
    grouped_by: tuple[str, ...] = ()
    """Only in groups that have one of these."""
    applies: Callable[[Analysis], bool] = lambda analysis: True
    revision: int = 2
    """The one that brought it."""

    def covers(self, analysis: str, group: str, metric: str, moved: str) -> bool:
        grouped = not self.grouped_by or any(f"; {column}=" in f"; {group}" for column in self.grouped_by)
        named = any(fnmatchcase(f"{analysis} {metric}", pattern) for pattern in self.metrics)
        return moved in self.moves and grouped and named


def _in_a_task(holds: Callable[[DecisionTable], object]) -> Callable[[Analysis], bool]:
    return lambda analysis: any(holds(task) for _, task in analysis.table.tasks())


def _noted(analysis: Analysis, *caveats: Caveat) -> bool:
    results = analysis.findings["influence"].results if "influence" in analysis.findings else []
    return any(result.has(caveat) for result in results for caveat in caveats)


def _arms_differ_in_their_cases(analysis: Analysis) -> bool:
    return _noted(analysis, CASE_MIX, SHARED_CASES) or _in_a_task(_has_gaps)(analysis)


def _has_gaps(task: DecisionTable) -> bool:
    way = ways_of_reading(task)
    return bool((((way != UNAIDED) & ~advice_shown(task)) | ((way == HUMAN_FIRST) & ~task.given("initial"))).any())


def _is_incomplete(task: DecisionTable) -> bool:
    """Whether some reader lacks a recommendation between two answers at some position."""
    counted = task.recommended() & task.given("initial") & task.given("final") & task.known_truth()
    return not counted.all() or task.frame["reader"].value_counts().nunique() > 1


ON_CHANGES = ("dominance_*", "deference_*", "switch_fraction*", "self_anchoring_bias*", "appropriate_*")
CORRECTIONS = (
    Correction(
        "a class was cut like a rating",
        ("influence *", "hybrid *", "mrmc *", "advice *", "trust *reliance*"),
        applies=_in_a_task(lambda task: task.scoring.cut is not None and task.scoring.positive is not None),
    ),
    Correction(
        "an arm with separate sittings counted the time of both, and was called human-first",
        ("influence *",),
        grouped_by=("reading", "condition"),
        applies=_in_a_task(lambda task: in_separate_sittings(task).any()),
    ),
    Correction(
        "arms are compared as allocated, and on the same cases",
        ("influence *",),
        grouped_by=("reading", "condition"),
        applies=_arms_differ_in_their_cases,
    ),
    Correction(
        "arms are compared at the same positions in the order of reading",
        ("influence *",),
        ("estimate", *LIMITS),
        grouped_by=("condition",),
        applies=lambda analysis: _noted(analysis, ORDER),
    ),
    Correction(
        "a move between right and wrong is a change, also within the tolerance",
        tuple(f"influence {pattern}" for pattern in ON_CHANGES),
        applies=_in_a_task(lambda task: task.scoring.tolerance is not None),
    ),
    Correction(
        "the time after the advice left out the intermediate decision",
        ("hybrid seconds_final*",),
        applies=_in_a_task(lambda task: task.has("intermediate")),
    ),
    Correction(
        "the halves for skill and confidence depended on other options, and are drawn anew",
        ("influence *",),
        grouped_by=("skill", "confidence_level"),
    ),
    Correction(
        "stretches of cases are compared within readers",
        ("influence *",),
        grouped_by=("position", "window"),
        applies=_in_a_task(_is_incomplete),
    ),
    Correction(
        "intervals over readers and cases allow for rare errors and unequal patients, and are resampled anew",
        (
            *("influence *", "hybrid *_robust", "hybrid accuracy_drop_*", "mrmc *_non_inferiority"),
            *("advice wo?_mean", "advice woa_absolute_mean", "advice error_*"),
        ),
        LIMITS,
    ),
    Correction(
        "each way of reading has its own result",
        ("*",),
        (ADDED,),
        grouped_by=("design",),
        applies=_in_a_task(mixes_designs),
    ),
    Correction(
        "these figures are new",
        ("mrmc *_robust", "advice *_robust:*", "influence seconds_geometric", "* seconds_ratio", "* seconds_whole"),
        (ADDED,),
    ),
)


def since(revision: int, analysis: Analysis) -> list[Correction]:
    """The corrections that came after a revision, and can move a figure of these data."""
    return [each for each in CORRECTIONS if each.revision > revision and each.applies(analysis)]


def earlier_spellings(result: Result) -> list[tuple[str, Result]]:
    """The groups that the first revision may have given this result, each with the result as it would read there."""
    orders = [result]
    if result.contrast and result.metric.endswith("_difference"):
        orders.append(result.turned())
    return [(group_name(group), each) for each in orders for group in (each.group, _as_human_first(each.group))]


def _as_human_first(group: Mapping[str, str]) -> dict[str, str]:
    return {column: level.replace(SEPARATE, HUMAN_FIRST) for column, level in group.items()}
