"""Handing one message to the mail server. Only jobs call this, and what it raises names no address."""

import smtplib
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parseaddr
from typing import NamedTuple

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac

from studies.jobs.queue import TryLater
from studies.models import Job
from studies.refusals import Refused


class Text(NamedTuple):
    subject: str
    body: str


def is_configured() -> bool:
    return bool(settings.EMAIL_HOST)


def require() -> None:
    if not is_configured():
        raise Refused("No mail server is set up, so nothing was sent. Copy the links instead.", "no_mail")


def compose(template: str, title: str = "", **context: object) -> Text:
    """A template's first paragraph is the subject, so the title is made one line."""
    text = render_to_string(f"mail/{template}.txt", {"title": " ".join(title.split()), **context})
    subject, _, body = text.strip().partition("\n\n")
    return Text(subject, f"{body}\n")


def deliver(job: Job, to: str, text: Text, reply_to: str = "", headers: Mapping[str, str] | None = None) -> None:
    """Return only if the mail server has accepted it."""
    require()
    # A worker that dies just after sending sends again. With the same id, mail programs show the two as one.
    identity = salted_hmac("mail", f"{job.pk} {job.created_at.isoformat()}").hexdigest()
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    fixed = {"Message-ID": f"<{identity}@{domain}>", "Auto-Submitted": "auto-generated"}
    message = EmailMessage(
        text.subject, text.body, to=[to], reply_to=[reply_to] if reply_to else [], headers={**fixed, **(headers or {})}
    )
    connection = get_connection()
    try:
        connection.open()
        connection.send_messages([message])
    except smtplib.SMTPRecipientsRefused as error:
        raise _refusal("the address", next(iter(error.recipients.values()))[0]) from None
    except smtplib.SMTPAuthenticationError as error:
        raise _refusal("the user name or password in EMAIL_URL", error.smtp_code) from None
    except smtplib.SMTPSenderRefused as error:
        raise _refusal("the sender in FIRSTREAD_MAIL_FROM", error.smtp_code) from None
    except smtplib.SMTPResponseException as error:
        raise _refusal("the message", error.smtp_code) from None
    except OSError as error:
        raise TryLater(f"The mail server cannot be reached ({type(error).__name__}). Check EMAIL_URL.") from None
    finally:
        with suppress(OSError):  # A failed goodbye does not undo what was accepted.
            connection.close()


def _refusal(what: str, code: int) -> Exception:
    if code >= 500:
        return Refused(f"The mail server refused {what} (code {code}).")
    return TryLater(f"The mail server put off {what} (code {code}).")
