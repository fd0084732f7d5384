"""Readers who behave as the reading room does, and remember what the server acknowledged."""

import asyncio
import json
import random
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Thread

from benchmarks.targets import Figure
from benchmarks.three_steps import STEPS_A_CASE, Screen, choose_values, get_screen, launch_with_readers, post_answer
from harness.client import Connection, Reply
from harness.server import eventually
from studies.models import Answer

# This share of the good replies is thrown away, as if the line had dropped after the server's commit.
DROPPED_SHARE = 0.02
RETRY_SECONDS = 0.2
PATIENCE_SECONDS = 180


class Cohort:
    """Each reader answers only as many steps as are allowed, so the faults set the pace and always meet traffic."""

    def __init__(self, url: str, name: str, readers: int, steps: int) -> None:
        self.url = url
        self.study, self.readers = launch_with_readers(name, cases=steps // STEPS_A_CASE + 1, readers=readers)
        # The values of each acknowledged answer, by the reader's id and the step's index.
        self.acknowledged: dict[tuple[int, int], dict[str, str]] = {}
        # How many requests got each status, got "none", or had their reply "dropped".
        self.replies: Counter[int | str] = Counter()
        self.allowed_steps = 0
        self.stopping = False
        self.failure: BaseException | None = None

    @contextmanager
    def answering(self) -> Iterator[None]:
        """The readers answer in a thread of their own. On leaving, they go on to the end of the study."""
        thread = Thread(target=self._run_readers)
        thread.start()
        try:
            yield
            self.allowed_steps = sys.maxsize
            self.wait_until(lambda: not thread.is_alive())
        finally:
            self.stopping = True
            thread.join()

    def allow_steps(self, count: int) -> None:
        self.allowed_steps += count

    def wait_for_answers(self, short_by: int = 0) -> None:
        """Return once all the allowed answers are acknowledged, or all but so many."""
        wanted = self.allowed_steps * len(self.readers) - short_by
        self.wait_until(lambda: len(self.acknowledged) >= wanted)

    def wait_until(
        self, condition: Callable[[], object], every: float = 0.01, seconds: float = PATIENCE_SECONDS
    ) -> None:
        """If a reader fails meanwhile, that error is raised here."""
        eventually(lambda: self.failure or condition(), seconds, every)
        if self.failure:
            raise self.failure

    def audit_answers(self, scene: str) -> Iterator[Figure]:
        """Compare what the readers were told with what the database holds."""
        rows = list(Answer.objects.filter(reader__study=self.study).values_list("reader", "index", "values"))
        stored = {(reader, index): values for reader, index, values in rows}
        lost = sum(stored.get(step) != values for step, values in self.acknowledged.items())
        expected = stored.keys() & self.acknowledged.keys()
        finished = self.study.readers.filter(state="finished").count()
        yield Figure(f"{scene}: answers acknowledged", len(self.acknowledged))
        yield Figure(f"{scene}: of those, lost or changed", lost, at_most=0)
        yield Figure(f"{scene}: answers stored twice or unasked", len(rows) - len(expected), at_most=0)
        yield Figure(f"{scene}: readers who finished", finished, at_least=len(self.readers))

    def _run_readers(self) -> None:
        async def read_together() -> None:
            await asyncio.gather(*(self._read_study(reader.pk, str(reader.token)) for reader in self.readers))

        try:
            asyncio.run(read_together())
        except Exception as error:
            self.failure = error

    async def _read_study(self, reader: int, token: str) -> None:
        connection = Connection(self.url)
        rng = random.Random(reader)
        # The first request is repeated too: the quick readers can bring on a fault before a slow one has begun.
        screen = await self._repeat_until_answered(partial(get_screen, connection, token), connection, rng)
        while screen["kind"] != "end" and not self.stopping:
            index = screen["index"]
            if index >= self.allowed_steps:
                await asyncio.sleep(0.02)
                continue
            values = choose_values(screen, rng)
            request = partial(post_answer, connection, token, screen, values)
            screen = await self._repeat_until_answered(request, connection, rng)
            self.acknowledged[reader, index] = values
        connection.close()

    async def _repeat_until_answered(
        self, request: Callable[[], Awaitable[Reply]], connection: Connection, rng: random.Random
    ) -> Screen:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and not self.stopping:
            try:
                reply = await request()
            except OSError:
                self.replies["none"] += 1
                await asyncio.sleep(RETRY_SECONDS)
                continue
            if reply.status == 200 and rng.random() < DROPPED_SHARE:
                self.replies["dropped"] += 1
                connection.close()
                continue
            self.replies[reply.status] += 1
            if reply.status == 200:
                return dict(json.loads(reply.body))
            assert reply.status == 503, reply
            await asyncio.sleep(RETRY_SECONDS)
        raise TimeoutError("A request was never answered")
