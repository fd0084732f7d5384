"""Memory over 500 cases in one page. A case that stayed behind would hold 3 MB."""

from collections.abc import Iterator
from typing import NamedTuple

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.targets import Figure

from .image_studies import launch_radiographs
from .room import ReadingRoom, answer_step

CASES = 500
WARM_UP_CASES = 100
# The decoding worker collects its garbage in its own time, so memory rises and falls by some 60 MB every few cases.
# The lowest of several samples is what is really held. They are taken so many cases before the one that they stand for.
SAMPLE_OFFSETS = range(0, 16, 2)


class Memory(NamedTuple):
    private_megabytes: float
    """Of all of Chromium's processes."""
    heap_megabytes: float
    dom_nodes: int


def measure(room: ReadingRoom) -> Iterator[Figure]:
    study = launch_radiographs("memory", CASES + 1, width=1024, height=1024, flow="ai_first")
    early_samples = []
    late_samples = []
    with room.open_page(study) as page:
        for case in range(1, CASES + 1):
            answer_step(page)
            if WARM_UP_CASES - case in SAMPLE_OFFSETS:
                early_samples.append(_memory_held(room.browser, page))
            if CASES - case in SAMPLE_OFFSETS:
                late_samples.append(_memory_held(room.browser, page))
    early = min(early_samples)
    late = min(late_samples)
    yield Figure(f"browser memory at case {WARM_UP_CASES}", early.private_megabytes, "MB")
    yield Figure(f"  growth by case {CASES}", late.private_megabytes - early.private_megabytes, "MB", at_most=50)
    yield Figure("  growth of the page's heap", late.heap_megabytes - early.heap_megabytes, "MB", at_most=2)
    yield Figure("  growth in DOM nodes", late.dom_nodes - early.dom_nodes, at_most=50)


def _memory_held(browser: Browser, page: Page) -> Memory:
    """After collecting the garbage."""
    devtools = page.context.new_cdp_session(page)
    for _ in range(2):
        page.wait_for_timeout(1000)
        devtools.send("HeapProfiler.collectGarbage")
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    private_bytes = sum(psutil.Process(process["id"]).memory_full_info().uss for process in processes)
    heap_bytes = devtools.send("Runtime.getHeapUsage")["usedSize"]
    dom_nodes = devtools.send("Memory.getDOMCounters")["nodes"]
    return Memory(private_bytes / 1e6, heap_bytes / 1e6, dom_nodes)
