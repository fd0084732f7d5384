"""Handing one message to the mail server. Only jobs deliver mail, and their errors name no address."""

import smtplib
import ssl
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parseaddr
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, get_connection
from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac

from studies.jobs.queue import TryLater
from studies.models import Job
from studies.refusals import Refused

from . import holds
from .replies import Refusal, read_refusal


class MailText(NamedTuple):
    subject: str
    body: str


def is_configured() -> bool:
    return bool(settings.EMAIL_HOST)


def can_send() -> bool:
    return is_configured() and _links_reach_recipients()


def require_mail_server() -> None:
    if not is_configured():
        raise Refused("No mail server is set up, so nothing was sent. Copy the links instead.", "no_mail")
    if not _links_reach_recipients():
        raise Refused(
            f"Nothing was sent, because links to {settings.PUBLIC_URL} work on this machine alone. "
            "Give the server its address, with --url or FIRSTREAD_URL.",
            "no_mail",
        )


def _links_reach_recipients() -> bool:
    """A link to this machine is of use only in a trial, with a mail server that is on this machine too."""
    link_host = urlsplit(settings.PUBLIC_URL).hostname or ""
    return not _is_this_machine(link_host) or _is_this_machine(settings.EMAIL_HOST)


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        last_label = host.removesuffix(".").rpartition(".")[2]
        return last_label == "localhost"
    return address.is_loopback or address.is_unspecified


def compose(template: str, title: str = "", **context: object) -> MailText:
    """Render a mail template. Its first paragraph becomes the subject."""
    one_line_title = " ".join(title.split())  # It goes into the subject.
    text = render_to_string(f"mail/{template}.txt", {"title": one_line_title, **context})
    subject, _, body = text.strip().partition("\n\n")
    return MailText(subject, f"{body}\n")


def deliver(job: Job, to: str, text: MailText, reply_to: str = "", headers: Mapping[str, str] | None = None) -> None:
    """Send a message. This returns only if the mail server has accepted it."""
    require_mail_server()
    holds.wait_if_held()
    _require_ascii_sign_in()
    all_headers = {"Message-ID": _message_id(job), "Auto-Submitted": "auto-generated"}
    all_headers.update(headers or {})
    message = EmailMessage(text.subject, text.body, to=[to], headers=all_headers)
    if reply_to:
        message.reply_to = [reply_to]

    connection = get_connection()
    try:
        connection.open()
        connection.send_messages([message])
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPResponseException) as error:
        raise _error_for(read_refusal(error)) from None
    except smtplib.SMTPNotSupportedError:
        raise TryLater("The mail server does not offer the TLS or the sign-in that EMAIL_URL asks for.") from None
    except ssl.SSLCertVerificationError as error:
        reason = error.verify_message.removesuffix(".")
        raise TryLater(f"The mail server's certificate is not trusted ({reason}). See docs/deploy.md.") from None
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


def _require_ascii_sign_in() -> None:
    """smtplib's own error would show a character of the password to every coordinator."""
    sign_in = f"{settings.EMAIL_HOST_USER}{settings.EMAIL_HOST_PASSWORD}"
    if not sign_in.isascii():
        raise TryLater("The user name and password in EMAIL_URL can have only ASCII characters.")


def _error_for(refusal: Refusal) -> Exception:
    if refusal.concerns_all_mail:
        return holds.start_hold(refusal)
    if refusal.is_permanent:
        return Refused(refusal.reason)
    return TryLater(refusal.reason)
