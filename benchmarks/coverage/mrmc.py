"""Do the Obuchowski–Rockette intervals hold the true differences, in full, split-plot and incomplete designs?

Beside them, for comparison: how often the hybrid analysis finds an effect on accuracy where there is none.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from scipy.special import ndtr

from benchmarks.coverage.bands import coverage_figure
from benchmarks.targets import Figure
from harness.simulated.tables import latent_ratings
from metrics import Options
from metrics.hybrid import odds
from metrics.hybrid.reads import reads_from_table as variables
from metrics.mrmc.analysis import Measure, compare
from metrics.planning import assume
from metrics.simulation import simulate
from metrics.statistics import Codes, Mask
from metrics.table import read

STUDIES, NULL_STUDIES, CUT = 1000, 400, 0.6
Layout = Callable[[Codes, Codes, np.random.Generator], Mask]


def full(reader: Codes, case: Codes, rng: np.random.Generator) -> Mask:
    return np.ones(len(reader), dtype=bool)


def split_plot(reader: Codes, case: Codes, rng: np.random.Generator) -> Mask:
    return np.asarray(reader % 4 == case % 4)


def stopped(reader: Codes, case: Codes, rng: np.random.Generator) -> Mask:
    """Half of the readers stop somewhere along an order of their own."""
    readers = reader.max() + 1
    reached = np.where(np.arange(readers) % 2, rng.uniform(0.1, 1, readers), 1)
    return np.asarray(rng.random(len(reader)) < reached[reader])


DESIGNS: dict[str, tuple[int, int, Layout]] = {
    "5×114": (5, 114, full),
    "21×20": (21, 20, full),
    "12×120": (12, 120, full),
    "20×240 in four blocks": (20, 240, split_plot),
    "12×120, half stop early": (12, 120, stopped),
}


def truths() -> dict[str, float]:
    """Positive cases lie at 1.2 and then 1.5. Ratings have variance 1, and readers' skill adds its own."""
    means, skill = np.array([1.2, 1.5]), 0.25**2 + 0.15**2
    area, sensitivity = np.diff(ndtr(means / np.sqrt(2 + skill))), np.diff(ndtr((means - CUT) / np.sqrt(1 + skill)))
    return {"auc": area[0], "sensitivity": sensitivity[0], "specificity": 0.0, "accuracy": 0.4 * sensitivity[0]}


def measure() -> Iterator[Figure]:
    with ProcessPoolExecutor(2, mp_context=get_context("forkserver")) as pool:
        null = pool.submit(false_findings)
        for figures in pool.map(coverage, DESIGNS):
            yield from figures
        yield from null.result()


def coverage(name: str) -> list[Figure]:
    readers, cases, layout = DESIGNS[name]
    rng, true, held = np.random.default_rng([readers, cases]), truths(), Counter[str]()
    reader, case = np.divmod(np.arange(readers * cases), cases)
    for _ in range(STUDIES):
        diseased = rng.random(cases) < 0.4
        score, positive = latent_ratings(readers, diseased, rng).reshape(2, -1), diseased[case]
        right, rows = ((score >= CUT) == positive).astype(float), np.flatnonzero(layout(reader, case, rng))
        for each in (
            Measure("auc", score, [positive, ~positive], ""),
            Measure("sensitivity", right, [positive], ""),
            Measure("specificity", right, [~positive], ""),
            Measure("accuracy", right, [np.ones_like(positive)], ""),
        ):
            found = compare(each, rows, reader, np.unique(reader), case, None)[0][-2]
            held[each.name] += found.low is not None and found.low <= true[each.name] <= (found.high or 0)
    return [coverage_figure(f"mrmc {name}: {each}_difference", held[each], STUDIES, 0.92, 0.98) for each in true]


def false_findings() -> list[Figure]:
    population, options = assume(advice_accuracy=0.7, aided_accuracy=0.7, follow_wrong=0.5), Options()
    rng, model, both = np.random.default_rng(0), 0, 0
    for _ in range(NULL_STUDIES):
        reads = variables(read(simulate(21, 100, population, seed=rng)), "advice")
        paper, _, robust = odds.odds_ratio(reads, odds.ORDERED[1], options)
        model += odds.passes_ordered_test(paper)
        both += odds.passes_ordered_test(paper) and (robust.low or 0) > 1
    name = "hybrid 21×100, no true gain: accuracy_or passes"
    return [
        coverage_figure(f"{name} in the model", model, NULL_STUDIES),
        coverage_figure(f"{name} over readers and cases", both, NULL_STUDIES, high=0.05),
    ]
