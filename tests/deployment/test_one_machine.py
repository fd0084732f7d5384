"""`demo`, `serve` and `rehearse` from the built wheel, in another folder, on a data folder of their own."""

import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import httpx
import pytest

from harness.server import eventually
from studies.local.stack import free_port
from tests.commands import firstread, kill, processes_of, serving

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def installed(tmp_path):
    """The wheel comes before the checkout on the path, and borrows only its dependencies."""
    build = [sys.executable, "-m", "hatchling", "build", "--target=wheel", f"--directory={tmp_path}"]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-compile", f"--target={site}"]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True, capture_output=True)
    return {"program": site / "bin/firstread", "cwd": tmp_path, "PYTHONPATH": str(site)}


def local_addresses_of(home):
    addresses = set()
    for process in processes_of(home).values():
        addresses.update(connection.laddr.ip for connection in process.net_connections())
    return addresses


def test_the_demo_outlives_kill_9_shares_its_services_and_stops_on_ctrl_c(installed, tmp_path):
    # Too long for a socket, closed to other users, and with what would break a URL or an unquoted argument.
    home = tmp_path / f"my studies, año #1 {'x' * 80}"
    options = installed | {"FIRSTREAD_HOME": str(home)}
    port = free_port()

    with serving("demo", "--port", port, **options) as demo:
        link = re.search(r"http://\S+/read/\S+", demo.said)[0]
        api = link.replace("/read/", "/api/read/")
        for path in re.findall(r'"(/static/[^"]+)"', httpx.get(link).raise_for_status().text):
            httpx.get(f"http://127.0.0.1:{port}{path}").raise_for_status()
        httpx.post(f"{api}answers", json={"index": 0, "values": {"consent": "yes"}}).raise_for_status()
        assert local_addresses_of(home) == {"127.0.0.1"}
        # The worst case: nothing is left that could tidy up, PostgreSQL dies, and the web server keeps its port.
        demo.kill()
        kill(process for name, process in processes_of(home).items() if name.endswith(("keeper", "/postgres")))

    with serving("demo", "--port", port, **options) as again:
        assert link in again.said
        assert httpx.get(api).json()["index"] == 1

        for other in (["--port", free_port()], ["--port", port, "--url", "https://studies.example.org"]):
            assert f"being served at http://127.0.0.1:{port}" in firstread("serve", *other, **options).stderr

        before = processes_of(home)
        done = firstread("rehearse", "xray", "--readers", 7, "--out", "out", **options)
        assert done.returncode == 0, done.stderr
        assert len((tmp_path / "out/decisions.csv").read_text().splitlines()) == 1 + 84
        assert (tmp_path / "out/report.pdf").exists()
        assert processes_of(home) == before

        kill([before["redis/keeper"]])
        eventually(lambda: processes_of(home).get("redis/redis") not in (None, before["redis/redis"]))

    assert again.returncode == 0
    assert not processes_of(home)
    assert home.stat().st_mode & 0o077 == 0
    assert link.split("/")[-2] not in "".join(log.read_text() for log in home.glob("logs/*"))


def test_services_last_as_long_as_any_command_uses_them(tmp_path):
    def command():
        hold = "from studies import local\nwith local.database(migrate=False): print('up', flush=True); input()"
        environment = os.environ | {"FIRSTREAD_HOME": str(tmp_path)}
        return subprocess.Popen([sys.executable, "-c", hold], env=environment, stdin=PIPE, stdout=PIPE)

    with command() as first, command() as second:
        assert first.stdout.readline() == second.stdout.readline() == b"up\n"
        services = processes_of(tmp_path)
        first.communicate(b"\n")
        assert processes_of(tmp_path) == services
        second.send_signal(signal.SIGKILL)
    assert set(services) == {"postgres/keeper", "postgres/postgres", "redis/keeper", "redis/redis"}
    eventually(lambda: not processes_of(tmp_path))


def test_a_taken_port_gets_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = firstread("demo", "--port", taken.getsockname()[1], FIRSTREAD_HOME=str(tmp_path))
    assert done.returncode == 1
    assert re.fullmatch(
        r"Error: Cannot listen on .* already in use\)\. Choose another port with --port\.\n", done.stderr
    )


def test_a_failed_download_gets_one_line(tmp_path):
    folders = {"FIRSTREAD_HOME": str(tmp_path / "home"), "FIRSTREAD_PROGRAMS": str(tmp_path / "programs")}
    done = firstread("serve", "--port", free_port(), FIRSTREAD_CONDA_CHANNEL=(tmp_path / "absent").as_uri(), **folders)
    assert done.returncode == 1
    assert re.fullmatch(r"Installing .*\nError: Could not install .* Check the network.*\n", done.stderr)
