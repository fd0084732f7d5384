"""Launching and enrolling beside oTree's set-up, and whether a step's cost grows with position or size."""

from collections.abc import Iterator

from benchmarks.targets import Figure
from harness.home import throwaway_home
from studies import local


def measure() -> Iterator[Figure]:
    throwaway_home()
    with local.database():
        from .steps import measure_enrolment  # It needs Django to be set up.

        yield from measure_enrolment()
