"""What a mail server's refusal means. Its own words may quote an address, so only its codes are passed on."""

import re
import smtplib
from typing import NamedTuple

# An enhanced status code, such as the 5.4.5 of "550 5.4.5 Daily user sending limit exceeded".
STATUS_CODE = re.compile(r"[45]\.\d{1,3}\.\d{1,3}\b")
# Gmail's daily limit, and Microsoft 365's for a whole organisation.
LIMIT_STATUSES = ("5.4.5", "5.7.233")
# Other limits have no code of their own. A recipient's full mailbox, "quota exceeded", must not match.
LIMIT_WORDS = re.compile(r"SubmissionQuotaExceeded|\b(daily|hourly|sending|rate)[a-z ]{1,20}(limit|quota)", re.I)
PASSWORDS_OFF_STATUS = "5.7.30"
PASSWORDS_OFF_WORDS = re.compile(r"authentication is disabled", re.I)
SIGN_IN_REQUIRED = 530
MESSAGE_TOO_LARGE = 552


class Refusal(NamedTuple):
    reason: str
    # SMTP codes from 500 on are permanent, and lower ones temporary.
    is_permanent: bool
    # Whether any other message would be refused too.
    concerns_all_mail: bool


def read_refusal(error: smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException) -> Refusal:
    code, words = _reply_in(error)
    status_match = STATUS_CODE.match(words)
    status = status_match[0] if status_match else ""
    codes = f"{code} {status}".strip()
    is_permanent = code >= 500

    cause = _cause_in_account(code, status, words)
    if cause:
        return Refusal(f"The mail server {cause} (code {codes}).", is_permanent, concerns_all_mail=True)
    what, concerns_all_mail = _what_was_refused(error, code)
    verb = "refused" if is_permanent else "put off"
    return Refusal(f"The mail server {verb} {what} (code {codes}).", is_permanent, concerns_all_mail)


def _reply_in(error: smtplib.SMTPRecipientsRefused | smtplib.SMTPResponseException) -> tuple[int, str]:
    words: bytes | str
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        [(code, words)] = error.recipients.values()
    else:
        code = error.smtp_code
        words = error.smtp_error
    if isinstance(words, bytes):
        return code, words.decode(errors="replace")
    return code, words


def _cause_in_account(code: int, status: str, words: str) -> str:
    """The causes that a server may give at any point of the exchange. Empty if it is none of them."""
    if status == PASSWORDS_OFF_STATUS or PASSWORDS_OFF_WORDS.search(words):
        return 'has sign-in by password turned off: see "Microsoft 365" in docs/deploy.md'
    if status in LIMIT_STATUSES or LIMIT_WORDS.search(words):
        return "has reached its limit on sending"
    if code == SIGN_IN_REQUIRED:
        return "wants TLS or a sign-in that EMAIL_URL does not give"
    return ""


def _what_was_refused(error: smtplib.SMTPException, code: int) -> tuple[str, bool]:
    """Its name, and whether all mail has it in common."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        return "the address", False
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return "the user name or password in EMAIL_URL", True
    if isinstance(error, smtplib.SMTPDataError) or code == MESSAGE_TOO_LARGE:
        return "the message", False
    if isinstance(error, smtplib.SMTPSenderRefused):
        return "the sender in FIRSTREAD_MAIL_FROM", True
    return "the connection", True
