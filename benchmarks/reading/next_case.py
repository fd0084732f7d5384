"""From confirming a case to the next one painted, with 2,000 × 2,500 16-bit images."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from benchmarks.targets import Figure
from studies.models import Medium, Study

from .image_studies import launch_radiographs
from .room import ReadingRoom, answer_step, slow_down_line

CASES = 20
# The same page, told of no next case.
WITHOUT_FETCHING_AHEAD = """
const parse = Response.prototype.json;
Response.prototype.json = async function () { return {...await parse.call(this), next: []}; };
"""
# Without fetching ahead the line is idle while a case is read, so staying longer would change nothing.
SHORT_STAY_MS = 200


class Line(NamedTuple):
    name: str
    is_slow: bool
    stay_ms: int
    """How long the reader stays on a case."""
    target_ms: int


class Waits(NamedTuple):
    """The 95th percentiles, in milliseconds."""

    for_advice: float
    for_next_case: float


LINES = (
    Line("loopback", is_slow=False, stay_ms=1000, target_ms=100),
    Line("20 Mbit/s and 50 ms", is_slow=True, stay_ms=5000, target_ms=300),
)


def measure(room: ReadingRoom) -> Iterator[Figure]:
    study = launch_radiographs("next-case", CASES + 1, width=2000, height=2500)
    media = Medium.objects.filter(manifest__width=2000)
    largest_bytes = max(sum(medium.sizes.values()) for medium in media)
    yield Figure("an image on the wire", largest_bytes / 1e6, "MB")
    for line in LINES:
        waits = _read_cases(room, study, line)
        yield Figure(f"next case painted, p95, {line.name}", waits.for_next_case, "ms", at_most=line.target_ms)
        baseline = _read_cases(room, study, line._replace(stay_ms=SHORT_STAY_MS), WITHOUT_FETCHING_AHEAD)
        yield Figure("  the same without fetching ahead", baseline.for_next_case, "ms")
        yield Figure("  advice and heat map painted (never fetched ahead), p95", waits.for_advice, "ms")


def _read_cases(room: ReadingRoom, study: Study, line: Line, script: str = "") -> Waits:
    advice_waits = []
    case_waits = []
    with room.open_page(study, script) as page:
        if line.is_slow:
            slow_down_line(page)
        answer_step(page)  # The consent.
        for _ in range(CASES):
            page.wait_for_timeout(line.stay_ms * 0.7)
            advice_wait = answer_step(page)
            advice_waits.append(advice_wait)
            # The wait for the advice is part of the time on the case.
            page.wait_for_timeout(max(0, line.stay_ms * 0.3 - advice_wait))
            case_waits.append(answer_step(page))
    return Waits(float(np.percentile(advice_waits, 95)), float(np.percentile(case_waits, 95)))
