"""oTree from PyPI in an environment of its own, with the three-step protocol, on the benchmark's PostgreSQL."""

import os
import random
import secrets
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, urlencode, urlsplit

import httpx
from django.db import connection

from benchmarks.measuring import Stopwatch
from harness.client import Connection, Reply
from harness.server import eventually
from studies import folders
from studies.local.stack import LOOPBACK, free_port

RELEASE = "6.0.15"
APP = Path(__file__).parent / "three-steps"
FIELD_OF_PAGE = {"Initial": "initial", "Advice": "intermediate", "Explanation": "final"}


@contextmanager
def running(rounds: int) -> Iterator[str]:
    """Yields the address of oTree's production server. Call it inside `local.database()`."""
    environment = os.environ | {
        "PATH": f"{_install()}{os.pathsep}{os.environ['PATH']}",
        "DATABASE_URL": _create_database(),
        "OTREE_PRODUCTION": "1",
        "OTREE_SECRET_KEY": secrets.token_hex(),
        "ROUNDS": str(rounds),
    }
    address = f"{LOOPBACK}:{free_port()}"
    url = f"http://{address}"
    with TemporaryDirectory() as project, (folders.home() / "logs" / "otree.txt").open("a") as log:
        shutil.copytree(APP, project, dirs_exist_ok=True)
        Path(project, "_static").mkdir()
        command = ["otree", "prodserver", address]
        server = subprocess.Popen(command, cwd=project, env=environment, stdout=log, stderr=log, process_group=0)
        try:
            eventually(lambda: _is_up(url))
            yield url
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def setup_seconds(participants: int, rounds: int) -> float:
    """How long oTree takes to make a session, which holds every participant's case order."""
    with running(rounds) as url:
        stopwatch = Stopwatch()
        _create_session(url, participants)
        return stopwatch.seconds


class Participant:
    """A step is the form's POST and the GET of the page that it leads to, as in a browser."""

    def __init__(self, url: str, code: str) -> None:
        self.connection = Connection(url)
        self.rng = random.Random(code)
        self.path = f"/InitializeParticipant/{code}"

    async def begin(self) -> None:
        await self._request_and_follow("GET", b"")

    async def step(self) -> None:
        answered_path = self.path
        page = self.path.split("/")[-2]
        field = FIELD_OF_PAGE[page]
        form = {field: self.rng.choice(["yes", "no"]), f"{field}_confidence": self.rng.randint(1, 6)}
        await self._request_and_follow("POST", urlencode(form).encode())
        assert self.path != answered_path, "oTree did not take the answer"

    async def _request_and_follow(self, method: str, body: bytes) -> None:
        reply = await self._request(method, body)
        while "location" in reply.headers:
            self.path = urlsplit(reply.headers["location"]).path
            reply = await self._request("GET", b"")
        assert reply.status == 200, reply

    async def _request(self, method: str, body: bytes) -> Reply:
        """oTree may close an idle connection just as it is used. A browser then sends the request once more."""
        request = (method, self.path, body, "Content-Type: application/x-www-form-urlencoded")
        try:
            return await self.connection.request(*request)
        except ConnectionError:
            return await self.connection.request(*request)


def create_participants(url: str, count: int) -> list[Participant]:
    code = _create_session(url, count)
    session = httpx.get(f"{url}/api/sessions/{code}", timeout=900).raise_for_status().json()
    return [Participant(url, participant["code"]) for participant in session["participants"]]


def _create_session(url: str, participants: int) -> str:
    """Returns the session's code."""
    session = {"session_config_name": "reading", "num_participants": participants}
    response = httpx.post(f"{url}/api/sessions", json=session, timeout=900).raise_for_status()
    return str(response.json()["code"])


def _create_database() -> str:
    """Returns the URL of an empty database."""
    with connection.cursor() as cursor:
        cursor.execute("DROP DATABASE IF EXISTS otree WITH (FORCE)")
        cursor.execute("CREATE DATABASE otree")
    return f"postgresql://firstread@/otree?host={quote(connection.settings_dict['HOST'])}"


def _install() -> Path:
    """Returns the folder of oTree's programs. They are installed once."""
    environment = folders.programs() / f"otree-{RELEASE}"
    programs = environment / "bin"
    if not (programs / "otree").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", environment], check=True)
        packages = [f"otree=={RELEASE}", "psycopg2-binary"]
        subprocess.run([programs / "pip", "install", *packages], check=True, capture_output=True)
    return programs


def _is_up(url: str) -> bool:
    try:
        return httpx.get(f"{url}/api/otree_version").is_success
    except httpx.TransportError:
        return False
