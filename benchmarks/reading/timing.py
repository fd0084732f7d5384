"""Recorded decision times against scripted delays, with real key presses and a tab that is really hidden."""

import random
import time
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.targets import Figure

from .devtools import Tab
from .image_studies import launch_radiographs
from .room import ReadingRoom, new_reader

CASES = 12
LARGEST_ERROR_MS = 20
# Independent of the room's own clock: the wall time at which the frame that first draws the next image is done.
WATCH_FOR_NEXT_PAINT = """void (window.painted = new Promise((resolve) => {
  const context = CanvasRenderingContext2D.prototype;
  const originals = {drawImage: context.drawImage, putImageData: context.putImageData};
  const before = document.getElementById("room").dataset.index;
  for (const [name, draw] of Object.entries(originals)) {
    context[name] = function (...parameters) {
      draw.apply(this, parameters);
      if (!this.canvas.isConnected || document.getElementById("room").dataset.index === before) return;
      Object.assign(context, originals);
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now() / 1000)));
    };
  }
}))"""


class Times(NamedTuple):
    visible_ms: float
    hidden_ms: float


def measure(room: ReadingRoom) -> Iterator[Figure]:
    reader = new_reader(launch_radiographs("timing", CASES, width=1024, height=1024, flow="unaided"))
    scripted = _read_by_script(room, room.link_of(reader))
    answers = reader.answers.filter(key="initial").order_by("index")
    visible_errors = []
    hidden_errors = []
    for answer, times in zip(answers, scripted, strict=True):
        visible_errors.append(abs((answer.visible_ms or 0) - times.visible_ms))
        hidden_errors.append(abs((answer.hidden_ms or 0) - times.hidden_ms))
    never_hidden = visible_errors[::2]
    once_hidden = visible_errors[1::2]
    yield Figure("decision time against the script, worst error", max(never_hidden), "ms", at_most=LARGEST_ERROR_MS)
    yield Figure("  with a spell in a hidden tab", max(once_hidden), "ms", at_most=LARGEST_ERROR_MS)
    yield Figure("  the hidden time itself", max(hidden_errors), "ms", at_most=LARGEST_ERROR_MS)


def _read_by_script(room: ReadingRoom, link: str) -> list[Times]:
    """The times that each case really took. On every second case, the reader spends a while in another tab."""
    rng = random.Random(0)
    other_tab = Tab(room.browser, "about:blank")
    tab = Tab(room.browser, link)
    _consent(tab)
    scripted = []
    for case in range(CASES):
        painted_at = tab.evaluate("painted")
        _sleep_until(painted_at + 0.3)
        tab.press("1")
        tab.press("e")
        tab.evaluate(WATCH_FOR_NEXT_PAINT)
        hidden_seconds = 0.0
        if case % 2:
            hidden_seconds = _look_away(tab, other_tab, seconds=rng.uniform(1, 2))
        confirmed_at = _sleep_until(painted_at + hidden_seconds + rng.uniform(1, 2))
        tab.press("Enter")
        visible_seconds = confirmed_at - painted_at - hidden_seconds
        scripted.append(Times(1000 * visible_seconds, 1000 * hidden_seconds))
    tab.evaluate("new Promise((resolve) => setTimeout(resolve, 1000))")  # The last answer is still on its way.
    tab.close()
    other_tab.close()
    return scripted


def _consent(tab: Tab) -> None:
    while not tab.evaluate("Boolean(document.querySelector('[data-state=ready]'))"):
        time.sleep(0.1)
    tab.press("1")
    tab.evaluate(WATCH_FOR_NEXT_PAINT)
    tab.press("Enter")


def _look_away(tab: Tab, other_tab: Tab, seconds: float) -> float:
    """Returns how long the tab was really hidden."""
    left_at = time.time()
    other_tab.activate()
    back_at = _sleep_until(left_at + seconds)
    tab.activate()
    return back_at - left_at


def _sleep_until(moment: float) -> float:
    """Returns the time at which it really woke."""
    time.sleep(max(0, moment - time.time()))
    return time.time()
