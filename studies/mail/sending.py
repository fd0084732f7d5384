"""Handing one message to the mail server. Only jobs deliver mail, and their errors name no address."""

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


class MailText(NamedTuple):
    subject: str
    body: str


def is_configured() -> bool:
    return bool(settings.EMAIL_HOST)


def require_mail_server() -> None:
    if not is_configured():
        raise Refused("No mail server is set up, so nothing was sent. Copy the links instead.", "no_mail")


def compose(template: str, title: str = "", **context: object) -> MailText:
    """Render a mail template. Its first paragraph becomes the subject."""
    one_line_title = " ".join(title.split())  # It goes into the subject.
    text = render_to_string(f"mail/{template}.txt", {"title": one_line_title, **context})
    subject, _, body = text.strip().partition("\n\n")
    return MailText(subject, f"{body}\n")


def deliver(job: Job, to: str, text: MailText, reply_to: str = "", headers: Mapping[str, str] | None = None) -> None:
    """Send a message. This returns only if the mail server has accepted it."""
    require_mail_server()
    all_headers = {"Message-ID": _message_id(job), "Auto-Submitted": "auto-generated"}
    all_headers.update(headers or {})
    message = EmailMessage(text.subject, text.body, to=[to], headers=all_headers)
    if reply_to:
        message.reply_to = [reply_to]

    connection = get_connection()
    try:
        connection.open()
        connection.send_messages([message])
    except smtplib.SMTPRecipientsRefused as error:
        code, _reply = next(iter(error.recipients.values()))
        raise _error_for_reply("the address", code) from None
    except smtplib.SMTPAuthenticationError as error:
        raise _error_for_reply("the user name or password in EMAIL_URL", error.smtp_code) from None
    except smtplib.SMTPSenderRefused as error:
        raise _error_for_reply("the sender in FIRSTREAD_MAIL_FROM", error.smtp_code) from None
    except smtplib.SMTPResponseException as error:
        raise _error_for_reply("the message", error.smtp_code) from None
    except OSError as error:
        raise TryLater(f"The mail server cannot be reached ({type(error).__name__}). Check EMAIL_URL.") from None
    finally:
        with suppress(OSError):  # A message that was accepted stays accepted, even if closing fails.
            connection.close()


def _message_id(job: Job) -> str:
    """The same for each attempt at a job.

    If a worker dies just after sending, the message is sent again. With one id, mail programs show the two as one.
    """
    local_part = salted_hmac("mail", f"{job.pk} {job.created_at.isoformat()}").hexdigest()
    _name, sender = parseaddr(settings.DEFAULT_FROM_EMAIL)
    domain = sender.rpartition("@")[2]
    return f"<{local_part}@{domain}>"


def _error_for_reply(what: str, code: int) -> Exception:
    """SMTP codes from 500 on are permanent, and lower ones temporary."""
    if code >= 500:
        return Refused(f"The mail server refused {what} (code {code}).")
    return TryLater(f"The mail server put off {what} (code {code}).")
