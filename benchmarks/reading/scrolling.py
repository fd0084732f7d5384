"""Scrolling a 200-slice 512 × 512 series, and dragging the window. Only frames that show something new count."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page

from benchmarks.ct_series import write_series
from benchmarks.measuring import Stopwatch
from benchmarks.targets import Figure
from studies.media import prepare_all

from .image_studies import launch_ct_series, launch_radiographs
from .room import ReadingRoom, answer_step, slow_down_line

SLICES = 200
FILES_TO_PREPARE = 1000
LEAST_FRAME_RATE = 30
COUNT_SLICES = """
window.slices = 0;
new PerformanceObserver((list) => {
  slices += list.getEntries().filter((entry) => entry.name.includes("/view0/")).length;
}).observe({type: "resource"});
"""
# One event a frame, as a browser delivers them. A note on the image changes only when its picture is drawn.
CHANGES_A_SECOND = """async ([note, frames]) => {
  const surface = document.querySelector(".viewer-surface");
  const label = surface.querySelector(`.viewer-${note}`);
  const {left, top} = surface.getBoundingClientRect();
  const nextFrame = () => new Promise(requestAnimationFrame);

  function eventAt(frame) {
    if (note === "slice") return new WheelEvent("wheel", {deltaY: frame < frames / 2 ? 100 : -100});
    const toAndFro = 3 * Math.abs((frame % 100) - 50);
    return new PointerEvent("pointermove", {pointerId: 1, clientX: left + 200 + toAndFro, clientY: top + 200});
  }

  const start = await nextFrame();
  let now = start;
  let changes = 0;
  let lastText = label.textContent;
  for (let frame = 0; frame < frames; frame++) {
    surface.dispatchEvent(eventAt(frame));
    now = await nextFrame();
    if (label.textContent !== lastText) changes++;
    lastText = label.textContent;
  }
  return (1000 * changes) / (now - start);
}"""


def measure(room: ReadingRoom) -> Iterator[Figure]:
    yield Figure(f"preparing {FILES_TO_PREPARE:,} DICOM files of 512 × 512", _time_preparation(), "s")
    study = launch_ct_series(SLICES)

    with room.open_page(study, COUNT_SLICES) as page:
        slow_down_line(page)
        wait_ms = answer_step(page)
        loaded = page.evaluate("slices")
        yield Figure("first slice painted, 20 Mbit/s and 50 ms, not fetched ahead", wait_ms, "ms")
        yield Figure(f"  slices loaded by then, of {SLICES}", loaded, at_most=SLICES - 1)

    with room.open_page(study) as page:
        answer_step(page)
        yield _scroll(page, "scrolling 200 slices, from the first paint on")
        yield _drag_window(page, "dragging the window on a slice")
        answer_step(page)
        yield _scroll(page, "scrolling with a heat map on every slice")

    with room.open_page(launch_radiographs("window", cases=1, width=2000, height=2500)) as page:
        answer_step(page)
        yield _drag_window(page, "dragging the window on 2,000 × 2,500 pixels")


def _scroll(page: Page, name: str) -> Figure:
    """To the last slice and back."""
    rate = float(page.evaluate(CHANGES_A_SECOND, ["slice", 2 * (SLICES - 1)]))
    return Figure(name, rate, "frames/s", at_least=LEAST_FRAME_RATE)


def _drag_window(page: Page, name: str) -> Figure:
    page.locator(".viewer-surface").hover()
    page.mouse.down(button="right")
    rate = float(page.evaluate(CHANGES_A_SECOND, ["window", 200]))
    page.mouse.up(button="right")
    return Figure(name, rate, "frames/s", at_least=LEAST_FRAME_RATE)


def _time_preparation() -> float:
    with TemporaryDirectory() as scratch:
        series = write_series(Path(scratch, "files"), FILES_TO_PREPARE)
        sources = {file.stem: file for file in series.iterdir()}
        stopwatch = Stopwatch()
        outcomes = prepare_all(sources, Path(scratch, "out"))
        assert sum(not outcome.faults for outcome in outcomes) == FILES_TO_PREPARE
        return stopwatch.seconds
