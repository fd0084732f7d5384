"""Simulated readers take a disposable copy of a study, through the API that browsers use."""

import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import Any

import httpx
import numpy as np
from django.contrib.auth.models import User

from metrics.simulation import draw_reader
from studies.definition.checks.check import Checked
from studies.lifecycle.states import close
from studies.media.study import Prepared, Progress, quietly
from studies.models import Reader, Study
from studies.protocol.frozen import Protocol
from studies.protocol.screens import MediumOnScreen, Screen
from studies.protocol.steps import Step, opening_steps
from studies.readers.enrolment import invite_readers
from studies.readers.invitees import Invitee
from studies.refusals import Refused
from studies.versions.protocols import protocol_of

from .bots import Bot
from .copies import make_disposable_copy

DEFAULT_READERS = 12
AT_ONCE = 6
PATIENCE_SECONDS = 60
STEP_FIELDS = ("index", "key", "task", "case", "sitting", "turn", "done", "waits_for", "reveals")


class Visit:
    """One bot at its link."""

    def __init__(self, client: httpx.Client, reader: Reader, bot: Bot) -> None:
        self.client, self.reader, self.bot = client, reader, bot
        self.address = f"/api/read/{reader.token}/"
        self.screen: Screen = self._ask("GET", self.address).json()
        self.fetched: set[str] = set()

    @property
    def ended(self) -> bool:
        return bool(self.screen["kind"] == "end")

    def step(self) -> None:
        for view in self.screen["case"]["views"] if self.screen["case"] else ():
            if view["max_plays"]:
                self._ask("POST", f"{view['url']}plays", {"play": 1, "seconds": 0, "ended": True})
        self.screen = self._ask("POST", f"{self.address}answers", self.bot.submission(self.screen)).json()

    def enrol(self) -> None:
        """Take the opening steps, and then look up the plan."""
        self.bot.steps = {step.index: step for step in opening_steps(self.bot.protocol.definition)}
        while not self.ended and self.screen["index"] in self.bot.steps:
            self.step()
        self.bot.steps = {row[0]: Step(*row) for row in self.reader.steps.values_list(*STEP_FIELDS)}

    def look(self) -> None:
        """Fetch the start of each medium on the screen, to see that it is served."""
        for view in _views(self.screen):
            if view["url"] not in self.fetched:
                self.fetched.add(view["url"])
                self._ask("GET", view["url"] + next(iter(view["manifest"]["parts"])), Range="bytes=0-0")

    def _ask(self, method: str, address: str, body: dict[str, Any] | None = None, **headers: str) -> httpx.Response:
        """Like the reader's page, send it again while the server is away."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                response = self.client.request(method, address, json=body, headers=headers)
            except httpx.TransportError as error:
                problem, passing = str(error), True
            else:
                if response.is_success:
                    return response
                problem = f"{response.status_code} {response.text[:300]}"
                passing = response.is_server_error or response.status_code == 429
            if not passing or time.monotonic() > deadline:
                raise Refused(f"The simulated reader {self.reader} could not go on: {problem}")
            time.sleep(0.5)


def _views(screen: Screen) -> Iterator[MediumOnScreen]:
    yield from screen["case"]["views"] if screen["case"] else ()
    for explanation in screen["explanations"]:
        yield from [explanation["medium"]] if "medium" in explanation else explanation.get("cases", ())


def bots_for(protocol: Protocol, count: int, seed: int) -> list[Bot]:
    return [Bot(protocol, draw_reader(np.random.default_rng([seed, number])), number) for number in range(count)]


def rehearse(
    checked: Checked,
    media: Mapping[str, Prepared],
    url: str,
    *,
    readers: int | None = None,
    seed: int = 0,
    original: Study | None = None,
    by: User | None = None,
    progress: Progress = quietly,
    transport: httpx.BaseTransport | None = None,
) -> Study:
    """Run `NAME-rehearsal` to its close, at the server with this address. Its report is then queued."""
    count = readers or (checked.definition and checked.definition.readers) or DEFAULT_READERS
    copy = make_disposable_copy(checked, media, "rehearsal", original=original, readers=count, seed=seed, by=by)
    invited = invite_readers(copy, [Invitee()] * count, by)
    stopped = Event()

    def read(visit: Visit) -> None:
        while not visit.ended and not stopped.is_set():
            if visit.bot.number == 0:
                visit.look()
            visit.step()

    with httpx.Client(base_url=url, timeout=PATIENCE_SECONDS, trust_env=False, transport=transport) as client:
        visits = [Visit(client, *pair) for pair in zip(invited, bots_for(protocol_of(copy), count, seed), strict=True)]
        for visit in visits:  # One after another, so that the same seed gives each the same place.
            visit.enrol()
        first, total = visits[0].screen["index"], sum(len(visit.bot.steps) for visit in visits)
        with ThreadPoolExecutor(AT_ONCE) as threads:
            pending = {threads.submit(read, visit) for visit in visits}
            try:
                while pending:
                    done, pending = wait(pending, timeout=0.2)
                    for future in done:
                        future.result()
                    progress(sum(visit.screen["index"] - first for visit in visits), total)
            finally:
                stopped.set()
    close(copy, reason="the simulated readers have finished")
    return copy
