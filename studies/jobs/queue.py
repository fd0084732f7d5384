"""Jobs: inserted with the change that causes them, run by the worker, and sent again until they end."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import InterfaceError, OperationalError, transaction
from django.db.models import F
from django.db.models.functions import Now
from django.utils.module_loading import import_string
from kombu.exceptions import OperationalError as BrokerError

from studies.config.celery import app
from studies.definition.base import UNSTORABLE
from studies.models import Job, Study
from studies.models.locks import holding_job
from studies.refusals import Refused

logger = logging.getLogger(__name__)


class Kind(NamedTuple):
    """`function` takes the job and may return its result. It can run twice, and never waits for another job."""

    queue: str
    function: str


KINDS = {
    "report": Kind("reports", "studies.results.building.build_report"),
    "letter": Kind("mail", "studies.mail.letters.send_letter"),
    "offer": Kind("mail", "studies.people.colleagues.send_offer"),
    "complete": Kind("mail", "studies.lifecycle.notices.send_who_is_left"),
    "password": Kind("mail", "studies.people.accounts.send_password_link"),
    "import": Kind("imports", "studies.editing.uploads.import_upload"),
    "example": Kind("imports", "studies.editing.uploads.import_example"),
    "prepare": Kind("imports", "studies.editing.uploads.prepare_draft"),
    "release": Kind("imports", "studies.jobs.cleanup.delete_released"),
    "analysis": Kind("reports", "studies.results.calculations.analyse"),
    "plan": Kind("simulations", "studies.results.planning.make_plan"),
    "rehearsal": Kind("simulations", "studies.rehearsal.trials.run_rehearsal"),
}
RESEND_AFTER = timedelta(seconds=10)
SWEEP_BATCH = 200
# A job that takes its worker down this often is the cause, and would otherwise block its queue for good.
MAX_ATTEMPTS = 50


class TryLater(Exception):
    """Raised by a job that met a passing fault, such as a mail server that is down."""


def enqueue(kind: str, study: Study | None = None, **payload: object) -> Job:
    job = Job.objects.create(kind=kind, study=study, payload=payload)
    transaction.on_commit(lambda: wake_worker(job))
    return job


def wake_worker(job: Job) -> None:
    with suppress(BrokerError):  # The sweep sends it once Redis is back.
        app.send_task("studies.tasks.run", [job.pk], queue=KINDS[job.kind].queue)


def resend_due() -> None:
    """Send again what is queued or running. A job that is really running turns the second message away."""
    due = Job.objects.filter(state__in=Job.PENDING, due_at__lte=Now())
    for queue in {KINDS[kind].queue for kind in due.values_list("kind", flat=True).distinct()}:
        # Behind a slow worker, as with a mail server that does not answer, copies would pile up until Redis is full.
        if _is_empty(queue):
            kinds = [name for name, kind in KINDS.items() if kind.queue == queue]
            jobs = list(due.filter(kind__in=kinds).order_by("due_at").only("kind")[:SWEEP_BATCH])
            due.filter(pk__in=[job.pk for job in jobs]).update(due_at=Now() + RESEND_AFTER)
            for job in jobs:
                wake_worker(job)


def _is_empty(queue: str) -> bool:
    with app.connection_for_write() as broker, suppress(BrokerError, *broker.connection_errors):
        channel: Any = broker.default_channel
        return not channel.queue_declare(queue).message_count
    return False


def run_job(job_id: int) -> None:
    with holding_job(job_id) as held:
        pending = Job.objects.filter(pk=job_id, state__in=Job.PENDING)
        # A message that was sent before the job was put off must not cut the pause short, and use up its attempts.
        rested = pending.filter(due_at__lte=Now() + RESEND_AFTER)
        if not held or not rested.update(state=Job.State.RUNNING, attempts=F("attempts") + 1):
            return
        job = Job.objects.get(pk=job_id)
        try:
            if job.attempts > MAX_ATTEMPTS:
                raise Refused(f"Given up after {MAX_ATTEMPTS} attempts. {job.error}".strip())
            result = import_string(KINDS[job.kind].function)(job)
        except (OperationalError, InterfaceError):
            raise  # The database is away, which is no fault of the job's.
        except TryLater as error:
            pause = timedelta(seconds=min(2**job.attempts, 3600))
            pending.update(state=Job.State.QUEUED, error=_reason(error), due_at=Now() + pause)
        except Exception as error:
            if not isinstance(error, Refused):
                logger.exception("The %s failed", job)
            pending.update(state=Job.State.FAILED, error=_reason(error), finished_at=Now())
        else:
            pending.update(state=Job.State.DONE, result=result, error="", progress=1, finished_at=Now())


def wait_for_job(job: Job, helping: bool = False) -> None:
    """For commands: return when the job has ended. A command that has no worker helps by running it itself."""
    while Job.objects.filter(pk=job.pk, state__in=Job.PENDING).exists():
        if helping:
            run_job(job.pk)
        time.sleep(0.1)


def progress_callback(job: Job) -> Callable[[int, int], None]:
    """A callback for "this many of that many", which writes once for each hundredth."""

    def report(done: int, total: int) -> None:
        if done / total >= job.progress + 0.01:
            job.progress = done / total
            Job.objects.filter(pk=job.pk).update(progress=job.progress)

    return report


def _reason(error: Exception) -> str:
    reason = str(error) if isinstance(error, Refused | TryLater) else f"{type(error).__name__}: {error}"
    return UNSTORABLE.sub("", reason)
