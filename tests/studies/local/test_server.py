import resource

import httpx
import pytest
from django.contrib.auth.models import User
from kombu.exceptions import OperationalError

from harness.server import eventually
from studies.config.celery import app
from studies.jobs import queue
from studies.local import stack
from studies.models import Job


def test_it_serves_the_test_database(server):
    assert httpx.get(f"{server.url}/health/ready").json() == {"web": True, "database": True, "broker": True}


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
    assert httpx.get(f"{server.url}/health/ready").status_code == 200
    assert User.objects.get().username == "owner"


def test_it_is_ready_without_redis_and_sending_fails_at_once(server):
    with server.down("redis"):
        response = httpx.get(f"{server.url}/health/ready")
        assert (response.status_code, response.json()["broker"]) == (200, False)
        with pytest.raises(OperationalError):
            app.send_task("studies.tasks.sweep")
        Job.objects.create(kind="letter")
        queue.resend_due()


def test_it_is_alive_but_not_ready_without_the_database(server):
    with server.down("postgres"):
        assert httpx.get(f"{server.url}/health/live").status_code == 200
        assert httpx.get(f"{server.url}/health/ready").status_code == 503
