"""Coverage of every influence metric, and the size of every comparison.

`COVERAGE_STUDIES=200 ./run bench coverage` gives a quicker, rougher look.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import click

from benchmarks.coverage.bands import coverage_figure
from benchmarks.coverage.trials import METHOD, PAPER_SPLIT, Counts, Outcome, run
from benchmarks.targets import Figure
from harness.simulated.influence import DESIGNS, WORLDS, Design

STUDIES = int(os.environ.get("COVERAGE_STUDIES", 1000))
SEED = 2026
HEADLINE = "accuracy_gain"


def measure() -> Iterator[Figure]:
    outcomes = {}
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for design, outcome in zip(DESIGNS, pool.map(partial(run, studies=STUDIES, seed=SEED), DESIGNS), strict=True):
            outcomes[design] = outcome
            yield from _coverage(design, outcome)
            yield from _sizes(design, outcome)
    for world in WORLDS:
        _print_cells({design: outcome for design, outcome in outcomes.items() if design.world == world})


def _coverage(design: Design, outcome: Outcome) -> Iterator[Figure]:
    floor, ceiling = (0.92, 0.98) if design.readers >= 12 else (0.9, None)
    lower, upper = {}, {}
    for name, c in outcome.ours.items():
        lower[name] = coverage_figure(f"{design}: {name} held", c["held"], c["defined"], floor)
        if ceiling and name != "nnd" and c["defined"] > c["exact"]:
            counts = c["held"] - c["held_exact"], c["defined"] - c["exact"]
            upper[name] = coverage_figure(f"{design}: {name} held, exact apart", *counts, None, ceiling)
    yield from _shown(list(lower.values()), lower[HEADLINE], min(lower.values(), key=lambda each: each.value))
    if upper:
        yield from _shown(list(upper.values()), max(upper.values(), key=lambda each: each.value))
    paper = outcome.papers[HEADLINE]
    yield coverage_figure(f"{design}: {HEADLINE} held by the paper's BCa", paper["held"], paper["defined"])


def _sizes(design: Design, outcome: Outcome) -> Iterator[Figure]:
    for kind, counts in outcome.comparisons.items():
        limit = None if kind == PAPER_SPLIT else 0.07
        cells = {
            name: coverage_figure(f"{design}, {kind}: {name} rejected", c["rejected"], c["defined"], None, limit)
            for name, c in counts.items()
        }
        if HEADLINE in cells:
            worst = [max(cells.values(), key=lambda each: each.value)] if limit else []
            yield from _shown(list(cells.values()), cells[HEADLINE], *worst)


def _shown(cells: Sequence[Figure], *always: Figure) -> Iterator[Figure]:
    """Every cell is judged. Those that miss are shown, with the headline and the worst."""
    yield from dict.fromkeys([*always, *(cell for cell in cells if cell.missed)])


def _print_cells(outcomes: dict[Design, Outcome]) -> None:
    def held(counts: Counts, name: str) -> float:
        return 100 * counts[name]["held"] / max(counts[name]["defined"], 1)

    click.echo(f"\n  % held by ours / by the paper's BCa over decisions (% undefined), {STUDIES} studies a design")
    click.echo(f"  {next(iter(outcomes)).world:<28}" + "".join(f"{str(d).split(' ', 1)[1]:>17}" for d in outcomes))
    for name in (metric.id for metric in METHOD.metrics):
        cells = (
            f"{held(each.ours, name):.1f}/{held(each.papers, name):.0f}"
            f" ({100 - 100 * each.ours[name]['defined'] / STUDIES:2.0f})"
            for each in outcomes.values()
        )
        click.echo(f"  {name:<28}" + "".join(f"{cell:>17}" for cell in cells))
