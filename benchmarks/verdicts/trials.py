"""Run a cell's simulated studies through the product's analysis and its judge, and count the claims."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from benchmarks.coverage.bands import coverage_figure
from benchmarks.targets import Figure
from harness.simulated.designs import Change
from metrics import analyze
from metrics.analyses import Analysis
from metrics.endpoints import endpoint_of
from metrics.verdicts import Verdict, explore, judge

MOST_FALSE = 0.04
MOST_POWER_LOST = 3.0  # points
# Each claim that a study could make, by name, and whether this one makes it.
Claims = Iterator[tuple[str, bool]]
Check = Callable[[Analysis], Claims]


class World(Protocol):
    def study(self, rng: Generator) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Cell:
    world: World
    analyses: Sequence[str]
    checks: Sequence[Check]
    changes: Sequence[Change] = ()
    options: Callable[[], Mapping[str, Any]] | Mapping[str, Any] = field(default_factory=dict)
    earlier_power: Mapping[str, float] = field(default_factory=dict)
    """Where the claims are true: for each, the percentage of these same studies in which release 0.2.0 made it."""

    def studies(self, name: str, count: int) -> Iterator[pd.DataFrame]:
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        for _ in range(count):
            study = self.world.study(rng)
            for change in self.changes:
                study = change(study, rng)
            yield study.drop(columns=["ability", "ease"], errors="ignore")


def figures(name: str, cell: Cell, studies: int) -> list[Figure]:
    made = Counter[str]()
    options = cell.options() if callable(cell.options) else cell.options
    # None of the claims that are counted rests on resamples.
    options = {"resamples": 100, "analyses": cell.analyses, "stated": True, **options}
    with threadpool_limits(1):
        for study in cell.studies(name, studies):
            analysis = analyze(study, **options)
            if analysis.failures:
                raise RuntimeError(f"{name}: {analysis.problems}")
            made.update({claim: int(is_made) for check in cell.checks for claim, is_made in check(analysis)})
    if cell.earlier_power:
        floors = {claim: round(power - MOST_POWER_LOST, 1) for claim, power in cell.earlier_power.items()}
        return [Figure(f"{name}: {claim}", 100 * made[claim] / studies, "%", floor) for claim, floor in floors.items()]
    return [coverage_figure(f"{name}: {claim}", count, studies, high=MOST_FALSE) for claim, count in made.items()]


def plan(*endpoints: str, margin: float | None = None, group: str | None = None) -> Check:
    """The verdict, had the plan named each of these. With a margin the truth lies on it, and else at no effect."""

    def check(analysis: Analysis) -> Claims:
        for endpoint in endpoints:
            named = {"primary": endpoint, "margin": margin or analysis.options.margin, "primary_group": group}
            options = analysis.options.model_copy(update=named)
            judgements = judge(analysis.findings, analysis.table, options)
            [judgement] = [each for each in judgements if each.endpoint.metric == endpoint]
            if judgement.margin is not None:
                yield f"{endpoint} non-inferior", judgement.verdict in (Verdict.NON_INFERIOR, Verdict.SUPERIOR)
            elif judgement.endpoint.better:
                yield f"{endpoint} superior", judgement.verdict == Verdict.SUPERIOR
                yield f"{endpoint} worse", judgement.verdict == Verdict.WORSE
            else:
                yield f"{endpoint} higher", judgement.side == 1
                yield f"{endpoint} lower", judgement.side == -1

    return check


def helped(analysis: Analysis) -> Claims:
    """The answer to "Did the AI help?" where no plan gives one."""
    gain = analysis.findings["influence"].get("accuracy_gain")
    assert gain
    shown = explore(endpoint_of(gain.metric), gain, analysis.findings, analysis.table, analysis.options).side
    yield "it helped", shown == 1
    yield "it did harm", shown == -1


def differed(analysis: Analysis) -> Claims:
    """The answer to "Whom?"."""
    comparisons = analysis.findings["influence"].details.parts[0].groupings[0].comparisons
    yield from _either_way(comparisons, {"accuracy_gain"}, "differed")


def learned(analysis: Analysis) -> Claims:
    """The last stretch of cases against the first."""
    comparisons = analysis.findings["influence"].details.parts[0].trajectory.trend
    yield from _either_way(comparisons, {"accuracy_initial", "accuracy_final", "accuracy_gain"}, "changed")


def _either_way(comparisons: Sequence[Any], metrics: set[str], verb: str) -> Claims:
    for each in comparisons:
        if each.metric in metrics:
            yield f"{each.metric} {verb} upwards", each.significant and each.result.estimate > 0
            yield f"{each.metric} {verb} downwards", each.significant and each.result.estimate < 0
