import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest
from django.contrib.auth.models import User
from kombu.exceptions import OperationalError

from harness.server import eventually
from studies.config.celery import app
from studies.jobs import queue
from studies.local import stack
from studies.models import Job
from tests.making import launch_study


def wait_for_health(server, status, **failing):
    """On a busy machine, a service that works may miss the deadline of one check."""
    expected = {"web": True, "database": True, "broker": True, "storage": True} | failing

    def is_as_expected():
        response = httpx.get(f"{server.url}/health/ready", timeout=30)
        return (response.status_code, response.json()) == (status, expected)

    eventually(is_as_expected, seconds=30)


@contextmanager
def hanging(server, part):
    server.wait_for(part)
    process = server.process(part)
    process.suspend()
    children = process.children()
    try:
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.suspend()
        yield
    finally:
        for member in [*children, process]:
            with suppress(psutil.NoSuchProcess):
                member.resume()


def test_it_serves_the_test_database(server):
    wait_for_health(server, 200)


def test_it_can_hold_open_as_many_files_as_an_upload_may_have(server, settings):
    soft, hard = server.process("web").rlimit(resource.RLIMIT_NOFILE)
    assert soft == hard or soft > settings.DATA_UPLOAD_MAX_NUMBER_FILES


def test_the_database_tells_other_machines_that_it_is_served(server, monkeypatch):
    monkeypatch.setattr(stack, "running_port", lambda: None)
    eventually(stack.is_served)


@pytest.mark.parametrize("part", ["web", "postgres", "redis", "worker-mail"])
def test_a_killed_part_comes_back_and_nothing_is_lost(server, part):
    User.objects.create(username="owner")
    server.wait_for(part)
    before = server.process(part)
    server.restart(part)
    assert server.process(part).pid != before.pid
    wait_for_health(server, 200)
    assert User.objects.get().username == "owner"


def test_it_is_ready_without_redis_and_sending_fails_at_once(server):
    with server.down("redis"):
        wait_for_health(server, 200, broker=False)
        with pytest.raises(OperationalError):
            app.send_task("studies.tasks.sweep")
        Job.objects.create(kind="letter")
        queue.resend_due()


def test_it_is_alive_but_not_ready_without_the_database(server):
    with server.down("postgres"):
        assert httpx.get(f"{server.url}/health/live").status_code == 200
        assert httpx.get(f"{server.url}/health/ready").status_code == 503


def test_health_answers_while_the_database_hangs_and_holds_up_every_page(server):
    def ask(path):
        return httpx.get(server.url + path, timeout=30).status_code

    wait_for_health(server, 200)
    with ThreadPoolExecutor(60) as clients, hanging(server, "postgres"):
        for _ in range(40):
            clients.submit(ask, "/read/unknown/")
        assert set(clients.map(ask, ["/health/ready"] * 20)) == {503}
        assert ask("/health/live") == 200
    wait_for_health(server, 200)


def test_it_is_ready_while_redis_hangs(server):
    with hanging(server, "redis"):
        wait_for_health(server, 200, broker=False)


def test_it_is_not_ready_when_the_storage_is_gone_or_has_come_back_empty(server, settings, tmp_path):
    launch_study()
    storage = settings.MEDIA_ROOT
    aside = storage.rename(storage.with_name("aside"))
    try:
        wait_for_health(server, 503, storage=False)
        storage.mkdir()
        wait_for_health(server, 503, storage=False)
    finally:
        aside.replace(storage)
    wait_for_health(server, 200)
