from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from django.utils.module_loading import import_string

from harness.server import eventually
from studies.config.health import broker_answers
from studies.jobs import queue
from studies.lifecycle.states import close_if_due, close_study
from studies.models import Job, Report, Study
from studies.models.locks import try_lock_job
from studies.refusals import Refused
from tests.making import launch_study, new_reader

pytestmark = pytest.mark.django_db


class Death(BaseException):
    """Like the death of a worker, it frees the job's lock and leaves its row as it is."""


def end_as_told(job):
    errors = {
        "refused": Refused("Too few."),
        "later": queue.TryLater("No mail server."),
        "bug": KeyError("x"),
        "death": Death(),
        "no database": OperationalError(),
    }
    if job.payload["end"] in errors:
        raise errors[job.payload["end"]]
    return job.attempts


@pytest.fixture
def job(monkeypatch):
    monkeypatch.setitem(queue.KINDS, "test", queue.JobKind("reports", "unused"))
    monkeypatch.setattr(queue, "import_string", lambda name: end_as_told)
    return lambda end: Job.objects.create(kind="test", payload={"end": end})


@pytest.mark.parametrize(
    ("end", "state", "error"),
    [
        ("well", "done", ""),
        ("refused", "failed", "Too few."),
        ("later", "queued", "No mail server."),
        ("bug", "failed", "KeyError: 'x'"),
    ],
)
def test_a_job_ends_with_its_state_and_reason(job, end, state, error):
    queue.run_job(job(end).pk)
    assert Job.objects.values_list("state", "error").get() == (state, error)


@pytest.mark.parametrize("kind", queue.KINDS)
def test_each_kind_of_job_names_a_function_that_exists(kind):
    assert callable(import_string(queue.KINDS[kind].function))


def test_a_job_that_has_ended_does_not_run_again(job):
    pk = job("well").pk
    queue.run_job(pk)
    queue.run_job(pk)
    assert Job.objects.values_list("attempts", "result").get() == (1, 1)


def test_old_messages_do_not_use_up_the_attempts_of_a_job_that_is_put_off(job):
    pk = job("later").pk
    for _ in range(queue.MAX_ATTEMPTS + 1):
        queue.run_job(pk)
    assert Job.objects.get().state == "queued"
    assert Job.objects.get().attempts < 10


def run_when_due(pk, end=None):
    job = Job.objects.get(pk=pk)
    job.due_at = timezone.now()
    job.payload["end"] = end or job.payload["end"]
    job.save()
    with suppress(Death, OperationalError):
        queue.run_job(pk)


@pytest.mark.parametrize(
    ("last_exit", "cause"), [("-9", "out of memory"), ("-11", "signal 11"), ("3", "status 3"), ("", "was stopped, or")]
)
def test_a_job_that_kills_its_worker_fails_after_five_tries_with_the_cause(job, last_exit, cause, monkeypatch):
    monkeypatch.setenv("FIRSTREAD_LAST_EXIT", last_exit)
    pk = job("death").pk
    for _ in range(20):
        run_when_due(pk)
    failed = Job.objects.get()
    assert (failed.state, failed.attempts, failed.payload) == ("failed", 5, {"end": "death"})
    assert "died 5 times" in failed.error
    assert cause in failed.error


def test_a_job_runs_again_at_once_after_one_death_and_waits_after_two(job):
    pk = job("death").pk
    for _ in range(2):
        with pytest.raises(Death):
            queue.run_job(pk)
    queue.run_job(pk)
    waiting = Job.objects.get()
    assert (waiting.state, waiting.attempts) == ("queued", 2)
    assert "worker died" in waiting.error
    queue.retry_now("reports")
    assert Job.objects.get().due_at == waiting.due_at


@pytest.mark.parametrize("ends", [["death"] * 4, ["no database"] * 10, ["death", "death", "later"] * 4])
def test_a_job_outlasts_faults_that_are_not_its_own(job, ends):
    pk = job("well").pk
    for attempts, end in enumerate([*ends, "well"], start=1):
        run_when_due(pk, end)
        if Job.objects.get().attempts < attempts:  # It was paused.
            run_when_due(pk, end)
    assert Job.objects.values_list("state", "error", "payload").get() == ("done", "", {"end": "well"})


def test_messages_do_not_pile_up_behind_a_busy_worker(job, monkeypatch):
    monkeypatch.setitem(queue.KINDS, "test", queue.JobKind("unattended", "unused"))
    job("well")
    eventually(broker_answers)
    for _ in range(2):
        for _ in range(3):
            Job.objects.update(due_at=timezone.now())
            queue.resend_due()
        with queue.app.connection_for_write() as broker:
            assert broker.default_channel.queue_purge("unattended") == 1


@pytest.mark.django_db(transaction=True)
def test_a_job_is_left_to_a_living_worker_and_taken_from_a_dead_one(job):
    def elsewhere():
        queue.run_job(pk)
        connection.close()
        return pk

    pk = job("well").pk
    Job.objects.update(state="running")
    with ThreadPoolExecutor(1) as thread:
        with try_lock_job(pk):
            thread.submit(elsewhere).result()
            assert Job.objects.get().attempts == 0
        thread.submit(elsewhere).result()
    assert Job.objects.get().state == "done"


def test_a_study_closes_when_its_planned_readers_have_finished_or_its_time_is_up():
    study = launch_study(readers=2)
    for expected in ("running", "closed"):
        new_reader(study).until()
        assert Study.objects.get().state == expected
    late = launch_study(name="late", schedule={"closes": "2100-01-01T00:00Z"})
    close_if_due()
    assert Report.objects.count() == 1
    Study.objects.filter(pk=late.pk).update(closes_at=timezone.now())
    close_if_due()
    assert late.reports.count() == 1


def test_the_worker_gets_a_job_whose_message_was_lost(server, monkeypatch):
    monkeypatch.setattr(queue, "wake_worker", lambda job: None)
    close_study(launch_study())
    eventually(lambda: Job.objects.get().state == "failed")
    assert Job.objects.get().error.startswith("There are no decisions to analyse.")
