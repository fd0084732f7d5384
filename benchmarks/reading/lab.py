"""Studies to measure on, and a reader's moves."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page

from harness.browser import LAPTOP
from studies.editing.loading import load
from studies.lifecycle.states import launch
from studies.models import Reader, Study
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee

PICTURES = 4
NOISE = 150


@dataclass
class Lab:
    url: str
    browser: Browser

    def launch(self, folder: Path) -> Study:
        study, _ = load(folder)
        launch(study)
        return study

    def radiographs(self, name: str, cases: int, width: int, height: int, flow: str = "sequential") -> Study:
        """16-bit images with heat maps. Their noise fills nine bits, so they pack no better than real ones."""
        rng = np.random.default_rng(0)
        y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
        explanations = [] if flow == "unaided" else [{"kind": "heatmap", "column": "map"}]
        task = {"question": "Is it broken?", "explanations": explanations}
        study = {"name": name, "title": name, "consent": "A script reads this.", "tasks": [task]}
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for n in range(PICTURES):
                shape = np.sin((n + 3) * x * np.pi) * np.cos(9 * y)
                pixels = 32_000 + 28_000 * shape + rng.normal(0, NOISE, shape.shape)
                Image.fromarray(pixels.astype(np.uint16)).save(folder / f"{n}.png", compress_level=0)
                Image.fromarray((255 * shape.clip(0)).astype(np.uint8)).save(folder / f"map{n}.png", compress_level=0)
            (folder / "study.yaml").write_text(json.dumps(study | {"arms": [{"name": "all", "flow": flow}]}))
            with (folder / "cases.csv").open("w", newline="") as file:
                table = csv.writer(file)
                table.writerow(["case", "truth", "advice", "image", "map"])
                table.writerows(
                    [n, "yes", "yes", f"{n % PICTURES}.png", f"map{n % PICTURES}.png"] for n in range(cases)
                )
            return self.launch(folder)

    def invite(self, study: Study) -> tuple[Reader, str]:
        """A new reader and their link."""
        (reader,) = invite_readers(study, [Invitee()])
        return reader, f"{self.url}/read/{reader.token}/"

    @contextmanager
    def open(self, study: Study, script: str = "") -> Iterator[Page]:
        """A new reader's page at the consent. `script` runs before the page's own."""
        with self.browser.new_context(viewport=LAPTOP) as context:
            context.set_default_timeout(120_000)
            context.add_init_script(script or "undefined")
            page = context.new_page()
            page.goto(self.invite(study)[1])
            page.wait_for_selector("[data-state=ready]")
            yield page


# Playwright's own waiting polls on every frame, which would compete with the work that is measured.
AFTER_ENTER = """() => {
  const room = document.getElementById("room");
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), {once: true, capture: true});
  const before = room.dataset.index;
  window.nextStep = new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (room.dataset.index === before || !["ready", "idle"].includes(room.dataset.state)) return;
      resolve(performance.now() - pressed);
      watcher.disconnect();
    });
    watcher.observe(room, {attributes: true});
  });
}"""


def answer(page: Page) -> float:
    """Consent or decide. Returns the milliseconds from the key that confirms until the next step is painted."""
    page.keyboard.type("1e")
    page.evaluate(AFTER_ENTER)
    page.keyboard.press("Enter")
    return float(page.evaluate("nextStep"))
