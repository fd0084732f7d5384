"""Steps a second beside oTree, and the wait of 1,000 readers at a human pace."""

from collections.abc import Iterator

from benchmarks.targets import Figure
from harness.home import throwaway_home
from studies import local
from studies.local.parts import allow_many_connections


def measure() -> Iterator[Figure]:
    throwaway_home()
    allow_many_connections()
    with local.services() as url:
        from . import scenes  # It needs Django to be set up.

        yield from scenes.measure_beside_otree(url)
        yield from scenes.measure_lecture_hall(url)
