"""Coverage of every influence metric, and the size of every comparison.

`COVERAGE_STUDIES=200 ./run bench coverage` gives a quicker, rougher look.
"""

import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import click

from benchmarks.rates import rate_figure
from benchmarks.targets import Figure
from harness.simulated.influence import WORLDS, Design

from .trials import METHOD, PAPER_SPLIT, IntervalCounts, Outcome, run_trials

STUDIES = int(os.environ.get("COVERAGE_STUDIES", 1000))
SEED = 2026
HEADLINE = "accuracy_gain"
# Readers and cases.
SIZES = ((7, 12), (21, 20), (12, 120), (60, 40))
MISSING_SHARES = (0, 0.2)
# With fewer readers, intervals have a lower floor and no ceiling.
MANY_READERS = 12
MOST_FALSE_REJECTIONS = 0.07


def measure() -> Iterator[Figure]:
    designs = list(_designs())
    run_design = partial(run_trials, studies=STUDIES, seed=SEED)
    outcomes = {}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for design, outcome in zip(designs, pool.map(run_design, designs), strict=True):
            outcomes[design] = outcome
            yield from _coverage_figures(design, outcome)
            yield from _rejection_figures(design, outcome)
    for world in WORLDS:
        _print_every_metric(world, outcomes)


def _designs() -> Iterator[Design]:
    for world in WORLDS:
        for readers, cases in SIZES:
            for missing in MISSING_SHARES:
                yield Design(world, readers, cases, missing)


def _coverage_figures(design: Design, outcome: Outcome) -> Iterator[Figure]:
    """Every metric is judged. Those that miss are shown, with the headline and the worst."""
    floor = 0.92 if design.readers >= MANY_READERS else 0.9
    figures = {}
    for metric, counts in outcome.ours.items():
        figures[metric] = rate_figure(f"{design}: {metric} held", counts.held, counts.defined, low=floor)
    lowest = min(figures.values(), key=lambda figure: figure.value)
    yield from _with_misses([figures[HEADLINE], lowest], figures.values())
    if design.readers >= MANY_READERS:
        yield from _overcoverage_figures(design, outcome)
    paper = outcome.papers[HEADLINE]
    yield rate_figure(f"{design}: {HEADLINE} held by the paper's BCa", paper.held, paper.defined)


def _overcoverage_figures(design: Design, outcome: Outcome) -> list[Figure]:
    """Intervals must not be too wide either. Exact intervals are left out, and so is nnd, a whole number."""
    figures = []
    for metric, counts in outcome.ours.items():
        held = counts.held - counts.exact_and_held
        total = counts.defined - counts.exact
        if metric != "nnd" and total:
            figures.append(rate_figure(f"{design}: {metric} held, exact apart", held, total, high=0.98))
    if not figures:
        return []
    highest = max(figures, key=lambda figure: figure.value)
    return _with_misses([highest], figures)


def _rejection_figures(design: Design, outcome: Outcome) -> Iterator[Figure]:
    """How often equal groups were found to differ. The paper's own split is shown, but has no target."""
    for comparison, counts_by_metric in outcome.comparisons.items():
        limit = None if comparison == PAPER_SPLIT else MOST_FALSE_REJECTIONS
        figures = {}
        for metric, counts in counts_by_metric.items():
            name = f"{design}, {comparison}: {metric} rejected"
            figures[metric] = rate_figure(name, counts.rejected, counts.defined, high=limit)
        if HEADLINE not in figures:
            continue
        shown = [figures[HEADLINE]]
        if limit:
            shown.append(max(figures.values(), key=lambda figure: figure.value))
        yield from _with_misses(shown, figures.values())


def _with_misses(shown: list[Figure], judged: Iterable[Figure]) -> list[Figure]:
    """`shown`, and then those of `judged` that miss their target. None comes twice."""
    misses = [figure for figure in judged if figure.missed]
    return list(dict.fromkeys(shown + misses))


def _print_every_metric(world: str, outcomes: dict[Design, Outcome]) -> None:
    """A table with a row for each metric, and a column for each of the world's designs."""
    designs = [design for design in outcomes if design.world == world]
    click.echo(f"\n  % held by ours / by the paper's BCa over decisions (% undefined), {STUDIES} studies a design")
    _print_row(world, [design.layout for design in designs])
    for metric in METHOD.metrics:
        _print_row(metric.id, [_table_cell(outcomes[design], metric.id) for design in designs])


def _print_row(heading: str, cells: list[str]) -> None:
    click.echo(f"  {heading:<28}" + "".join(f"{cell:>17}" for cell in cells))


def _table_cell(outcome: Outcome, metric: str) -> str:
    ours = outcome.ours[metric]
    undefined = 100 - 100 * ours.defined / STUDIES
    return f"{_percent_held(ours):.1f}/{_percent_held(outcome.papers[metric]):.0f} ({undefined:2.0f})"


def _percent_held(counts: IntervalCounts) -> float:
    return 100 * counts.held / max(counts.defined, 1)
