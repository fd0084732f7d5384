"""Jobs whose worker died. One that kills its worker must stop soon, and one that met a restart must not be lost.

Nothing tells the two apart but that the first kind happens every time. So the pauses grow until they outlast a bad
spell of the machine, and meanwhile the other jobs of the queue have their turn.
"""

import os
import signal
from datetime import timedelta

from django.db.models import F, Func, JSONField, Value
from django.db.models.functions import Now

from studies.models import Job

# In a job's payload: how many attempts in a row have ended with the death of their worker.
COUNT_KEY = "crashes"
# The pause after the first of them, the second, and so on. After one more, the job fails.
PAUSE_SECONDS = (0, 20, 60, 180)


def note_if_cut_short(job_id: int) -> None:
    """If the job's worker has died, pause the job or fail it. The caller holds its lock, so nobody else runs it."""
    row = Job.objects.filter(pk=job_id, state=Job.State.RUNNING)
    job = row.only("payload").first()
    if not job:
        return
    count = job.payload.get(COUNT_KEY, 0) + 1
    if count > len(PAUSE_SECONDS):
        error = f"Given up, because its worker died {count} times in a row. {_cause_of_death()}"
        row.update(state=Job.State.FAILED, error=error, finished_at=Now(), payload=_payload_without_count())
        return
    row.update(
        state=Job.State.QUEUED,
        error=f"Its worker died, so it starts again. {_cause_of_death()}",
        due_at=Now() + timedelta(seconds=PAUSE_SECONDS[count - 1]),
        progress=0,
        payload=job.payload | {COUNT_KEY: count},
    )


def forget_crashes(job: Job) -> None:
    """For a job whose worker has lived to the end of an attempt."""
    if COUNT_KEY in job.payload:
        Job.objects.filter(pk=job.pk).update(payload=_payload_without_count())


def _payload_without_count() -> Func:
    """It is worked out by the database, because a job may have changed its own payload."""
    return Func(F("payload"), Value(COUNT_KEY), function="jsonb_delete", output_field=JSONField())


def _cause_of_death() -> str:
    """The keeper tells a worker how the one before it ended. In a container, nobody does."""
    last_exit = os.environ.get("FIRSTREAD_LAST_EXIT")
    if not last_exit:
        return "The server was stopped, or the worker ran out of memory or crashed."
    return_code = int(last_exit)
    if return_code == -signal.SIGKILL:
        return "It was killed, which usually means that the machine ran out of memory."
    if return_code < 0:
        return f"It was ended by signal {-return_code} ({signal.strsignal(-return_code)}). See the worker's log."
    return f"It ended with status {return_code}. See the worker's log."
