"""A handle on the running services, for the benchmarks and tests that break them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from email.message import Message
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from studies.config.health import broker_answers, database_answers
from studies.local import keeper
from studies.local.stack import web_answers
from studies.local.supervision import group_folder, log_folder


def eventually(condition: Callable[[], object], seconds: float = 120, every: float = 0.05) -> None:
    """Return once the condition holds, or raise TimeoutError."""
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still not true after {seconds} s: {condition}")
        time.sleep(every)


@dataclass
class Server:
    """Its parts are postgres, redis and those of `studies.local.parts.PARTS`."""

    url: str
    mail: list[Message] = field(default_factory=list)

    def process(self, part: str) -> psutil.Process | None:
        return keeper.find_process(self._group_folder(part), part)

    def kill(self, part: str) -> None:
        """`kill -9`. The keeper brings the part back by itself."""
        eventually(lambda: self.process(part))
        process = self.process(part)
        assert process
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        eventually(lambda: self.process(part) != process)

    def wait_for(self, part: str) -> None:
        eventually(lambda: self._is_up(part))

    def restart(self, part: str) -> None:
        self.kill(part)
        self.wait_for(part)

    @contextmanager
    def down(self, part: str) -> Iterator[None]:
        """Kill a part and keep it dead for a while, by pausing its keeper."""
        self.wait_for(part)
        its_keeper = keeper.find_process(self._group_folder(part), "keeper")
        assert its_keeper
        its_keeper.suspend()
        try:
            self.kill(part)
            yield
        finally:
            its_keeper.resume()
            self.wait_for(part)

    def logs(self) -> str:
        files = sorted(log_folder().glob("*.log"))
        return "\n".join(f"--- {file.name}\n{file.read_text()}" for file in files)

    def _is_up(self, part: str) -> bool:
        if not self.process(part):
            return False
        if part == "web":
            return web_answers(self.url)
        if part == "postgres":
            return database_answers()
        if part == "redis":
            return broker_answers()
        return True  # A worker or the scheduler cannot be asked.

    def _group_folder(self, part: str) -> Path:
        """PostgreSQL and Redis each have a keeper of their own, and the server's parts share one."""
        if part in ("postgres", "redis"):
            return group_folder(part)
        return group_folder(f"server-{urlsplit(self.url).port}")
