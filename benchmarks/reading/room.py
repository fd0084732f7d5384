"""The reading room in a browser, and a reader's moves in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import Browser, Page

from harness.browser import LAPTOP
from studies.models import Reader, Study
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee

# 20 Mbit/s, with 50 ms of delay.
SLOW_LINE = {"offline": False, "latency": 50, "downloadThroughput": 20e6 / 8, "uploadThroughput": 20e6 / 8}
# Playwright's own waiting polls on every frame, which would compete with the work that is measured.
WATCH_FOR_NEXT_SCREEN = """() => {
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


@dataclass
class ReadingRoom:
    url: str
    browser: Browser

    def link_of(self, reader: Reader) -> str:
        return f"{self.url}/read/{reader.token}/"

    @contextmanager
    def open_page(self, study: Study, script: str = "") -> Iterator[Page]:
        """A new reader's page at the consent. `script` runs before the page's own."""
        with self.browser.new_context(viewport=LAPTOP) as context:
            context.set_default_timeout(120_000)
            if script:
                context.add_init_script(script)
            page = context.new_page()
            page.goto(self.link_of(new_reader(study)))
            page.wait_for_selector("[data-state=ready]")
            yield page


def new_reader(study: Study) -> Reader:
    return invite_readers(study, [Invitee()])[0]


def slow_down_line(page: Page) -> None:
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send("Network.emulateNetworkConditions", SLOW_LINE)


def answer_step(page: Page) -> float:
    """Consent or decide. Returns the milliseconds from the key that confirms until the next screen is painted."""
    page.keyboard.type("1e")
    page.evaluate(WATCH_FOR_NEXT_SCREEN)
    page.keyboard.press("Enter")
    return float(page.evaluate("nextStep"))
