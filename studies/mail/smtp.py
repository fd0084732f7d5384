"""Django's SMTP backend, changed so that a wrong password is one failed sign-in."""

import smtplib
from typing import Any

from django.core.mail.backends.smtp import EmailBackend

# "Command parameter not implemented" and "mechanism is too weak" refuse the mechanism, and not the password.
MECHANISM_REFUSED = (504, 534)


class SignInOnce(smtplib.SMTP):
    """smtplib offers a refused password again by each other mechanism, and each try can count towards a lock-out."""

    refusal: smtplib.SMTPAuthenticationError | None = None

    def auth(self, mechanism: str, authobject: Any, *, initial_response_ok: bool = True) -> tuple[int, bytes]:
        if self.refusal:
            raise self.refusal
        try:
            return super().auth(mechanism, authobject, initial_response_ok=initial_response_ok)
        except smtplib.SMTPAuthenticationError as error:
            # Some servers offer CRAM-MD5, and then refuse even the right password by it.
            if mechanism != "CRAM-MD5" and error.smtp_code not in MECHANISM_REFUSED:
                self.refusal = error
            raise


class SignInOnceOverSSL(SignInOnce, smtplib.SMTP_SSL):
    pass


class SignInOnceBackend(EmailBackend):
    @property
    def connection_class(self) -> type[smtplib.SMTP]:
        return SignInOnceOverSSL if self.use_ssl else SignInOnce
