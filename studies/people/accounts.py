"""Accounts. There is no open sign-up: the first comes from the command line, and the others from offers of a role."""

from datetime import timedelta

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.contrib.sessions.models import Session
from django.core import signing
from django.db import connection, transaction
from django.utils import timezone
from django.utils.http import int_to_base36

from studies.jobs.queue import enqueue
from studies.mail import sending
from studies.models import Job
from studies.models.studies import new_token
from studies.refusals import Refused

OWNER_LINK_LASTS = timedelta(days=3)


def owner_link() -> str | None:
    """A link that creates the server's owner. Once there is an owner, this is None and earlier links stop working."""
    if _server_has_owner():
        return None
    key = _owner_key_signer().sign(new_token()[:8])
    return f"{settings.PUBLIC_URL}/welcome/{key}/"


def is_owner_key(key: str) -> bool:
    """Whether the key of an `owner_link` can still be used."""
    try:
        _owner_key_signer().unsign(key, max_age=OWNER_LINK_LASTS)
    except signing.BadSignature:
        return False
    return not _server_has_owner()


@transaction.atomic
def create_owner(key: str, email: str, password: str) -> User:
    _lock_accounts()
    if not is_owner_key(key):
        raise Refused("This link has been used, or is too old.", "unknown")
    return create_account(email, password, owner=True)


@transaction.atomic
def create_account(email: str, password: str, owner: bool = False) -> User:
    """People sign in with their address, so the user name is random."""
    _lock_accounts()
    email = email.lower()
    if User.objects.filter(email=email).exists():
        raise Refused("There is an account with this address already. Sign in with it.")
    return User.objects.create_user(new_token(), email, password, is_superuser=owner)


def account_by_email(email: str) -> User:
    user = User.objects.filter(email=email.strip().lower()).first()
    if not user:
        raise Refused(f"There is no account with the address {email}.", "unknown")
    return user


def password_link(user: User) -> str:
    """A link that sets a new password. It works once, and for three days."""
    key = f"{int_to_base36(user.pk)}-{default_token_generator.make_token(user)}"
    return f"{settings.PUBLIC_URL}/account/password/key/{key}/"


def mail_password_link(user: User) -> None:
    """Queue a mail with a `password_link`."""
    sending.require_mail_server()
    enqueue("password", user=user.pk)


def send_password_link(job: Job) -> None:
    """The job that `mail_password_link` queues. The link is made here, so that the table of jobs never holds one."""
    user = User.objects.get(pk=job.payload["user"])
    text = sending.compose("password", link=password_link(user))
    sending.deliver(job, user.email, text)


@transaction.atomic
def remove_two_factor(user: User) -> None:
    """For a user who has lost their phone. The phone may still be signed in, so all their sessions end too."""
    Authenticator.objects.filter(user=user).delete()
    sign_out_everywhere(user)


def sign_out_everywhere(user: User) -> None:
    """End the account's sessions and API tokens."""
    session_keys = []
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session_keys.append(session.pk)
    Session.objects.filter(pk__in=session_keys).delete()
    user.api_tokens.all().delete()


def _owner_key_signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="owner", sep=".")


def _server_has_owner() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def _lock_accounts() -> None:
    """Django's table of users has no constraint on addresses or on the number of owners, so a lock guards both."""
    with connection.cursor() as cursor:
        cursor.execute("LOCK TABLE auth_user IN SHARE ROW EXCLUSIVE MODE")
