"""How often does a report claim what is not so, and how often does it find what is?

`VERDICT_CELLS=ceiling,woa ./run bench verdicts` runs the cells whose names begin so, and `VERDICT_STUDIES=200` gives a
quicker, rougher look.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import click

from benchmarks.targets import Figure
from benchmarks.verdicts.cells import CELLS
from benchmarks.verdicts.trials import figures

STUDIES = 1000


def measure() -> Iterator[Figure]:
    wanted = tuple(os.environ.get("VERDICT_CELLS", "").split(","))
    names = [name for name in CELLS if name.startswith(wanted)]
    if not names:
        raise click.UsageError(f"VERDICT_CELLS names no cell. The cells are {', '.join(CELLS)}.")
    run = partial(_run, studies=int(os.environ.get("VERDICT_STUDIES", STUDIES)))
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for found in pool.map(run, names):
            yield from found


def _run(name: str, studies: int) -> list[Figure]:
    return figures(name, CELLS[name], studies)
