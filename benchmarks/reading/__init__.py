"""The reading room in Chromium, on the real server: the next case, scrolling, memory and recorded times."""

from collections.abc import Iterator
from importlib import import_module

from benchmarks.targets import Figure
from harness.browser import chromium
from harness.home import throwaway_home
from studies import local

PARTS = ("next_case", "scrolling", "memory", "timing")


def measure(parts: tuple[str, ...] = PARTS) -> Iterator[Figure]:
    throwaway_home()
    with local.services() as url, chromium() as browser:
        from .lab import Lab

        for part in parts:
            yield from import_module(f"{__name__}.{part}").measure(Lab(url, browser))
