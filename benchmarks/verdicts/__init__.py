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

from .cells import CELLS
from .trials import measure_cell

STUDIES = 1000


def measure() -> Iterator[Figure]:
    prefixes = tuple(os.environ.get("VERDICT_CELLS", "").split(","))
    names = [name for name in CELLS if name.startswith(prefixes)]
    if not names:
        raise click.UsageError(f"VERDICT_CELLS names no cell. The cells are {', '.join(CELLS)}.")
    studies = int(os.environ.get("VERDICT_STUDIES", STUDIES))
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        for figures in pool.map(partial(_measure_named_cell, studies=studies), names):
            yield from figures


def _measure_named_cell(name: str, studies: int) -> list[Figure]:
    """A cell holds closures, which cannot be sent to another process. Its name can."""
    return measure_cell(name, CELLS[name], studies)
