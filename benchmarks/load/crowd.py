"""Readers who answer without a pause, or at a set pace."""

import asyncio
import json
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from benchmarks.three_steps import Step, choose, send
from harness.client import Connection


class Taker(Protocol):
    connection: Connection

    async def begin(self) -> None:
        """Get as far as the first case."""

    async def step(self) -> None:
        """Answer, and receive the next step."""


@dataclass(frozen=True)
class Timing:
    steps_a_second: float
    p95_ms: float

    @classmethod
    def of(cls, waits: list[float], seconds: float) -> "Timing":
        return cls(len(waits) / seconds, 1000 * float(np.percentile(waits, 95)))


class Reader:
    def __init__(self, url: str, token: str) -> None:
        self.connection, self.token, self.rng = Connection(url), token, random.Random(token)
        self.current: Step = {}
        self.fetched: set[str] = set()

    async def begin(self) -> None:
        self.current = json.loads((await self.connection.request("GET", f"/api/read/{self.token}/")).body)
        while self.current["kind"] != "read":
            await self.step()

    async def step(self) -> None:
        reply = await send(self.connection, self.token, self.current, choose(self.current, self.rng))
        assert reply.status == 200, reply
        self.current = json.loads(reply.body)

    async def fetch_ahead(self) -> None:
        for view in self.current["next"]:
            if view["url"] not in self.fetched:
                self.fetched.add(view["url"])
                for part in view["manifest"]["parts"]:
                    assert (await self.connection.request("GET", view["url"] + part)).status == 200


async def flat_out(takers: Sequence[Taker], steps: int, seconds: float) -> Timing:
    """Each takes at most `steps`. The clock stops when time is up or the first has done them all."""
    waits: list[float] = []
    await asyncio.gather(*(taker.begin() for taker in takers))
    started = time.perf_counter()
    deadline = started + seconds

    async def take(taker: Taker) -> None:
        nonlocal deadline
        for _ in range(steps):
            if (sent := time.perf_counter()) > deadline:
                break
            await taker.step()
            waits.append(time.perf_counter() - sent)
        deadline = min(deadline, time.perf_counter())
        taker.connection.close()

    await asyncio.gather(*map(take, takers))
    return Timing.of(waits, time.perf_counter() - started)


async def paced(readers: Sequence[Reader], every: float, steps: int) -> Timing:
    """A wait counts from when the step was due, so a stalled server cannot hide by holding its readers back."""
    waits: list[float] = []
    for number, reader in enumerate(readers):
        await reader.begin()
        for _ in range(number % 3):  # so that the cases, and with them the images, do not all come at once
            await reader.step()
        reader.fetched.update(view["url"] for view in reader.current["next"])
    started = time.perf_counter()

    async def take(reader: Reader) -> None:
        first = started + reader.rng.uniform(0, every)
        for number in range(steps):
            due = first + number * every
            await asyncio.sleep(due - time.perf_counter())
            await reader.step()
            waits.append(time.perf_counter() - due)
            await reader.fetch_ahead()

    await asyncio.gather(*map(take, readers))
    for reader in readers:
        reader.connection.close()
    return Timing.of(waits, time.perf_counter() - started)
