"""Celery's two tasks. They only call functions that live with their subjects."""

from studies.config.celery import app
from studies.editing import uploads
from studies.jobs import queue
from studies.lifecycle import states
from studies.mail import letters


@app.task(name="studies.tasks.run")
def run(job: int) -> None:
    queue.run_job(job)


@app.task(name="studies.tasks.sweep")
def sweep() -> None:
    """Catch up with whatever a crash, a lost message or the passing of time has left undone."""
    states.close_if_due()
    queue.resend_due()
    letters.send_automatic_reminders()
    uploads.delete_finished_uploads()
