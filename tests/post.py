"""A real SMTP server on loopback for the mail of this process, and a stand-in for the worker's loop."""

import re
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.test import override_settings

from harness.mailbox import mailbox
from studies.jobs import queue
from studies.models import Job

MAIL_JOB_KINDS = ("letter", "offer", "password")


def use_smtp_port(port):
    backend = "django.core.mail.backends.smtp.EmailBackend"
    return override_settings(EMAIL_BACKEND=backend, EMAIL_HOST="127.0.0.1", EMAIL_PORT=port)


@contextmanager
def smtp_server():
    """Yields the list of messages received."""
    with mailbox() as (url, messages), use_smtp_port(urlsplit(url).port):
        yield messages


def run_pending_jobs(*kinds):
    """Run the pending jobs of these kinds, oldest first. By default, those that send mail."""
    pending = Job.objects.filter(state__in=Job.PENDING, kind__in=kinds or MAIL_JOB_KINDS)
    for job in pending.order_by("pk"):
        queue.run_job(job.pk)


def links_in(message):
    return re.findall(r"http://\S+", message.get_content())
