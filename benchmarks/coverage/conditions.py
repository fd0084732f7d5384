"""Do the intervals of conditions hold the true values, and does the test over all keep its level?"""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.rates import rate_figure
from benchmarks.targets import Figure
from harness.simulated import conditions as layouts
from harness.simulated.conditions import Conditions
from harness.simulated.designs import MEAN_SECONDS, Change
from metrics import analyze

STUDIES = 1000
LEAST_COVERAGE = 0.92
MOST_FALSE_FINDINGS = 0.08
NEW = {"condition": "new"}
NEW_VS_CONTROL = {"condition": "new vs control"}


class Design(NamedTuple):
    name: str
    world: Conditions
    changes: Sequence[Change] = ()


class TrueValue(NamedTuple):
    metric: str
    group: dict[str, str]
    value: float


DESIGNS = (
    Design("5×60, crossed", Conditions(5, 25, 35, (0.8, 0.86))),
    Design("8×40 with advice", Conditions(8, 20, 20, advice_area=0.92), [layouts.advised]),
    Design("12×52 near the ceiling", Conditions(12, 12, 40, (0.95, 0.98), advice_area=0.97)),
    Design("6×90, three counterbalanced", Conditions(6, 36, 54, (0.8, 0.8, 0.8)), [layouts.counterbalanced]),
    Design(
        "13, 5 and 6 readers of their own", Conditions(24, 15, 25, (0.8, 0.8, 0.8)), [layouts.own_readers(13, 5, 6)]
    ),
    Design("8×80, cases of their own", Conditions(8, 30, 50, (0.8, 0.86)), [layouts.own_cases]),
    Design("16×100, a quarter read", Conditions(16, 40, 60, (0.8, 0.86)), [layouts.a_quarter_is_read]),
)


def measure() -> Iterator[Figure]:
    with ProcessPoolExecutor(2, mp_context=get_context("forkserver")) as pool:
        for figures in pool.map(measure_coverage, DESIGNS):
            yield from figures


def measure_coverage(design: Design, studies: int = STUDIES) -> list[Figure]:
    """These intervals allow for what a sample may have missed, so their coverage has no upper target."""
    rng = np.random.default_rng(zlib.crc32(design.name.encode()))
    true_values = _true_values(design)
    given = Counter[str]()
    held = Counter[str]()
    rejected = Counter[str]()
    with threadpool_limits(1):
        for _ in range(studies):
            study = design.world.study(rng)
            for change in (layouts.timed(pace_in_new=0), *design.changes):
                study = change(study, rng)
            findings = analyze(study.drop(columns="ease"), "mrmc", positive="yes").findings["mrmc"]
            for metric, group, value in true_values:
                found = findings.get(metric, group)
                assert found
                # With two or three cases, such as the AI's errors, there may be no interval, and so no claim.
                if found.low is not None and found.high is not None:
                    given[metric] += 1
                    held[metric] += found.low <= value <= found.high
            for result in findings.results:
                if result.metric.endswith("_any_difference"):
                    rejected[result.metric] += result.p_value is not None and result.p_value < 0.05

    name = f"conditions {design.name}"
    figures = [rate_figure(f"{name}: {metric}", held[metric], given[metric], low=LEAST_COVERAGE) for metric in held]
    for metric, count in rejected.items():
        figures.append(rate_figure(f"{name}: {metric} found", count, studies, high=MOST_FALSE_FINDINGS))
    return figures


def _true_values(design: Design) -> list[TrueValue]:
    world = design.world
    control, new, *_ = world.areas
    values = [
        TrueValue("auc", NEW, new),
        TrueValue("auc_difference_robust", NEW_VS_CONTROL, new - control),
        TrueValue("auc_standalone", {}, world.advice_area),
        TrueValue("auc_over_standalone_robust", NEW, new - world.advice_area),
        TrueValue("seconds", NEW, MEAN_SECONDS),
        TrueValue("seconds_difference_robust", NEW_VS_CONTROL, 0),
        TrueValue("seconds_ratio_robust", NEW_VS_CONTROL, 1),
    ]
    gain = world.accuracy(new) - world.accuracy(control)
    for measure in ("sensitivity", "specificity", "accuracy"):
        values.append(TrueValue(measure, NEW, world.accuracy(new)))
        values.append(TrueValue(f"{measure}_difference_robust", NEW_VS_CONTROL, gain))
    if layouts.advised in design.changes:
        right, wrong = world.accuracy_by_advice(new)
        values.append(TrueValue("accuracy_right_advice", NEW, right))
        values.append(TrueValue("accuracy_wrong_advice", NEW, wrong))
        values.append(TrueValue("accuracy_right_minus_wrong_advice_robust", NEW, right - wrong))
    return values
