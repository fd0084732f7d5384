"""oTree from PyPI in an environment of its own, with the three-step protocol, on the benchmark's PostgreSQL."""

import json
import os
import random
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlencode, urlsplit

import httpx
from django.db import connection

from harness.client import Connection, Reply
from harness.server import eventually
from studies import folders
from studies.local.stack import LOOPBACK, free_port

RELEASE = "6.0.15"
FIELDS = {"Initial": "initial", "Advice": "intermediate", "Explanation": "final"}


@contextmanager
def running(rounds: int) -> Iterator[str]:
    """Yields the address of oTree's production server. Call it inside `local.database()`."""
    programs, port = _environment(), free_port()
    url = f"http://{LOOPBACK}:{port}"
    with connection.cursor() as cursor:
        cursor.execute("DROP DATABASE IF EXISTS otree WITH (FORCE)")
        cursor.execute("CREATE DATABASE otree")
    environment = os.environ | {
        "DATABASE_URL": f"postgresql://firstread@/otree?host={quote(connection.settings_dict['HOST'])}",
        "OTREE_PRODUCTION": "1",
        "OTREE_SECRET_KEY": secrets.token_hex(),
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "ROUNDS": str(rounds),
    }
    with TemporaryDirectory() as project, (folders.home() / "logs" / "otree.txt").open("a") as log:
        shutil.copytree(Path(__file__).parent / "three-steps", project, dirs_exist_ok=True)
        Path(project, "_static").mkdir()
        command = ["otree", "prodserver", f"{LOOPBACK}:{port}"]
        server = subprocess.Popen(command, cwd=project, env=environment, stdout=log, stderr=log, process_group=0)
        try:
            eventually(lambda: _answers(url))
            yield url
        finally:
            os.killpg(server.pid, 9)
            server.wait()


def create_session(url: str, participants: int) -> str:
    session = {"session_config_name": "reading", "num_participants": participants}
    return str(httpx.post(f"{url}/api/sessions", json=session, timeout=900).raise_for_status().json()["code"])


def setup_seconds(participants: int = 274, rounds: int = 90) -> float:
    """How long oTree takes to make a session, which holds every participant's case order."""
    with running(rounds) as url:
        started = time.perf_counter()
        create_session(url, participants)
        return time.perf_counter() - started


def participants(url: str, count: int) -> list["Participant"]:
    session = httpx.get(f"{url}/api/sessions/{create_session(url, count)}", timeout=900).raise_for_status()
    return [Participant(url, one["code"]) for one in json.loads(session.content)["participants"]]


class Participant:
    """A step is the form's POST and the GET of the page that it leads to, as in a browser."""

    def __init__(self, url: str, code: str) -> None:
        self.connection, self.rng, self.path = Connection(url), random.Random(code), f"/InitializeParticipant/{code}"

    async def begin(self) -> None:
        await self._follow("GET", b"")

    async def step(self) -> None:
        page, field = self.path, FIELDS[self.path.split("/")[-2]]
        form = {field: self.rng.choice(["yes", "no"]), f"{field}_confidence": self.rng.randint(1, 6)}
        await self._follow("POST", urlencode(form).encode())
        assert self.path != page, "oTree did not take the answer"

    async def _follow(self, method: str, body: bytes) -> None:
        reply = await self._ask(method, body)
        while "location" in reply.headers:
            self.path = urlsplit(reply.headers["location"]).path
            reply = await self._ask("GET", b"")
        assert reply.status == 200, reply

    async def _ask(self, method: str, body: bytes) -> Reply:
        """oTree may close an idle connection just as it is used. A browser then sends the request once more."""
        request = (method, self.path, body, "Content-Type: application/x-www-form-urlencoded")
        try:
            return await self.connection.request(*request)
        except ConnectionError:
            return await self.connection.request(*request)


def _environment() -> Path:
    folder = folders.programs() / f"otree-{RELEASE}"
    if not (folder / "bin" / "otree").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        packages = [f"otree=={RELEASE}", "psycopg2-binary"]
        subprocess.run([folder / "bin" / "pip", "install", *packages], check=True, capture_output=True)
    return folder / "bin"


def _answers(url: str) -> bool:
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/api/otree_version").is_success
    return False
