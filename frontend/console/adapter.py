"""Where the console departs from django-allauth's defaults."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib.auth.models import User
from django.http import HttpRequest

from studies.config.middleware import client_address
from studies.people.accounts import mail_password_link

HIDDEN_MESSAGES = ("account/messages/logged_in.txt",)


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": "Too many failed attempts. Wait five minutes, then try again."
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_client_ip(self, request: HttpRequest) -> str:
        return client_address(request)

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        mail_password_link(user)

    def set_password(self, user: User, password: str) -> None:
        """A new password lifts the block on signing in. django-allauth lifts it only for addresses in its own table."""
        super().set_password(user, password)
        self._delete_login_attempts_cached_email(self.request, email=user.email)

    def add_message(
        self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kwargs: Any
    ) -> None:
        if message_template not in HIDDEN_MESSAGES:
            super().add_message(request, level, message_template, *args, **kwargs)
