"""Do the Obuchowski–Rockette intervals hold the true differences, in full, split-plot and incomplete designs?

Beside them, for comparison: how often the hybrid analysis finds an effect on accuracy where there is none.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.rates import rate_figure
from benchmarks.targets import Figure
from harness.simulated.tables import POSITIVE_SHARE, RATING_CUT, latent_ratings, true_rating_differences
from metrics import Options
from metrics.hybrid import odds
from metrics.hybrid.reads import reads_from_table
from metrics.mrmc.comparison import compare
from metrics.mrmc.measures import Measure
from metrics.planning import assume
from metrics.results import Result
from metrics.simulation import simulate
from metrics.statistics import Codes, Mask
from metrics.table import read

STUDIES = 1000
STUDIES_WITHOUT_EFFECT = 400
# From each row's reader and case, whether that row was read.
Layout = Callable[[Codes, Codes, Generator], Mask]


def all_read_everything(reader: Codes, case: Codes, rng: Generator) -> Mask:
    return np.ones(len(reader), dtype=bool)


def four_blocks(reader: Codes, case: Codes, rng: Generator) -> Mask:
    return np.asarray(reader % 4 == case % 4)


def half_stop_early(reader: Codes, case: Codes, rng: Generator) -> Mask:
    """Half of the readers stop somewhere along an order of their own."""
    readers = reader.max() + 1
    share_read = np.where(np.arange(readers) % 2, rng.uniform(0.1, 1, readers), 1)
    return np.asarray(rng.random(len(reader)) < share_read[reader])


class Design(NamedTuple):
    name: str
    readers: int
    cases: int
    layout: Layout


DESIGNS = (
    Design("5×114", 5, 114, all_read_everything),
    Design("21×20", 21, 20, all_read_everything),
    Design("12×120", 12, 120, all_read_everything),
    Design("20×240 in four blocks", 20, 240, four_blocks),
    Design("12×120, half stop early", 12, 120, half_stop_early),
)


def measure() -> Iterator[Figure]:
    with ProcessPoolExecutor(2, mp_context=get_context("forkserver")) as pool:
        false_findings = pool.submit(measure_false_findings)
        for figures in pool.map(measure_coverage, DESIGNS):
            yield from figures
        yield from false_findings.result()


def measure_coverage(design: Design) -> list[Figure]:
    rng = np.random.default_rng([design.readers, design.cases])
    true_differences = true_rating_differences()
    held = Counter[str]()
    for _ in range(STUDIES):
        for name, result in _differences_in_new_study(design, rng).items():
            if result.low is not None and result.low <= true_differences[name] <= (result.high or 0):
                held[name] += 1
    return [
        rate_figure(f"mrmc {design.name}: {name}_difference", held[name], STUDIES, low=0.92, high=0.98)
        for name in true_differences
    ]


def _differences_in_new_study(design: Design, rng: Generator) -> dict[str, Result]:
    reader, case = np.divmod(np.arange(design.readers * design.cases), design.cases)
    diseased = rng.random(design.cases) < POSITIVE_SHARE
    scores = latent_ratings(design.readers, diseased, rng).reshape(2, -1)
    positive = diseased[case]
    right = ((scores >= RATING_CUT) == positive).astype(float)
    rows = np.flatnonzero(design.layout(reader, case, rng))
    measures = (
        Measure("auc", scores, [positive, ~positive], ""),
        Measure("sensitivity", right, [positive], ""),
        Measure("specificity", right, [~positive], ""),
        Measure("accuracy", right, [np.ones_like(positive)], ""),
    )
    differences = {}
    for measure in measures:
        results = compare(measure, rows, reader, np.unique(reader), case, None)[0]
        differences[measure.name] = results[-2]
    return differences


def measure_false_findings() -> list[Figure]:
    population = assume(advice_accuracy=0.7, aided_accuracy=0.7, follow_wrong=0.5)
    rng = np.random.default_rng(0)
    in_the_model = 0
    over_readers_and_cases = 0
    for _ in range(STUDIES_WITHOUT_EFFECT):
        table = read(simulate(21, 100, population, seed=rng))
        modelled, _, robust = odds.odds_ratio(reads_from_table(table, "advice"), odds.ORDERED[1], Options())
        if odds.passes_ordered_test(modelled):
            in_the_model += 1
            if (robust.low or 0) > 1:
                over_readers_and_cases += 1
    name = "hybrid 21×100, no true gain: accuracy_or passes"
    return [
        rate_figure(f"{name} in the model", in_the_model, STUDIES_WITHOUT_EFFECT),
        rate_figure(f"{name} over readers and cases", over_readers_and_cases, STUDIES_WITHOUT_EFFECT, high=0.05),
    ]
