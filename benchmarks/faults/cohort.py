"""Readers who behave as the reading room does, and remember what the server acknowledged."""

import asyncio
import json
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Thread

from benchmarks.targets import Figure
from benchmarks.three_steps import STEPS_A_CASE, Step, choose, launched, send
from harness.client import Connection, Reply
from harness.server import eventually
from studies.models import Answer

DROPPED_SHARE = 0.02
RETRY_SECONDS = 0.2
PATIENCE_SECONDS = 180


class Cohort:
    """Each reader answers as far as `allow` has let them, so the faults set the pace and always meet traffic."""

    def __init__(self, url: str, name: str, readers: int, steps: int) -> None:
        self.url = url
        self.study, self.readers = launched(name, cases=steps // STEPS_A_CASE + 1, readers=readers)
        self.acknowledged: dict[tuple[int, int], dict[str, str]] = {}
        self.replies: Counter[int | str] = Counter()
        self.allowed = 0
        self.stopping = False
        self.failure: BaseException | None = None

    @contextmanager
    def answering(self) -> Iterator[None]:
        """On leaving, the readers go on to the end of the study."""
        thread = Thread(target=self._run)
        thread.start()
        try:
            yield
            self.allowed = 2**31
            self.until(lambda: not thread.is_alive())
        finally:
            self.stopping = True
            thread.join()

    def allow(self, steps: int) -> None:
        self.allowed += steps

    def catch_up(self, short_by: int = 0) -> None:
        self.until(lambda: len(self.acknowledged) >= self.allowed * len(self.readers) - short_by)

    def until(self, condition: Callable[[], object], every: float = 0.01, seconds: float = PATIENCE_SECONDS) -> None:
        eventually(lambda: self.failure or condition(), seconds, every)
        if self.failure:
            raise self.failure

    def audit(self, scene: str) -> Iterator[Figure]:
        rows = list(Answer.objects.filter(reader__study=self.study).values_list("reader", "index", "values"))
        stored = {(reader, index): values for reader, index, values in rows}
        lost = sum(stored.get(step) != values for step, values in self.acknowledged.items())
        extra = len(rows) - len(stored.keys() & self.acknowledged.keys())
        finished = self.study.readers.filter(state="finished").count()
        yield Figure(f"{scene}: answers acknowledged", len(self.acknowledged))
        yield Figure(f"{scene}: of those, lost or changed", lost, at_most=0)
        yield Figure(f"{scene}: answers stored twice or unasked", extra, at_most=0)
        yield Figure(f"{scene}: readers who finished", finished, at_least=len(self.readers))

    def _run(self) -> None:
        async def everyone() -> None:
            await asyncio.gather(*(self._read(reader.pk, str(reader.token)) for reader in self.readers))

        try:
            asyncio.run(everyone())
        except Exception as error:
            self.failure = error

    async def _read(self, reader: int, token: str) -> None:
        connection, rng = Connection(self.url), random.Random(reader)
        step: Step = await self._insist(partial(connection.request, "GET", f"/api/read/{token}/"), connection, rng)
        while step["kind"] != "end" and not self.stopping:
            if step["index"] >= self.allowed:
                await asyncio.sleep(0.02)
                continue
            values = choose(step, rng)
            following = await self._insist(partial(send, connection, token, step, values), connection, rng)
            self.acknowledged[reader, step["index"]] = values
            step = following
        connection.close()

    async def _insist(
        self, request: Callable[[], Awaitable[Reply]], connection: Connection, rng: random.Random
    ) -> Step:
        """Also for a reader's first request: the quick readers can bring on a fault before a slow one has begun."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline and not self.stopping:
            try:
                reply = await request()
            except OSError:
                self.replies["none"] += 1
            else:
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
