"""Accounts. There is no open sign-up: the first comes from the command line, and the others from offers."""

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
from studies.mail import sending as mail
from studies.models import Job
from studies.models.studies import new_token
from studies.refusals import Refused

OWNER_LINK_LASTS = timedelta(days=3)


def owner_link() -> str | None:
    """The link that creates the server's owner. Once there is one, there is none, and all earlier ones are dead."""
    if _has_owner():
        return None
    return f"{settings.PUBLIC_URL}/welcome/{_signer().sign(new_token()[:8])}/"


def is_owner_key(key: str) -> bool:
    try:
        _signer().unsign(key, max_age=OWNER_LINK_LASTS)
    except signing.BadSignature:
        return False
    return not _has_owner()


@transaction.atomic
def create_owner(key: str, email: str, password: str) -> User:
    _lock_accounts()
    if not is_owner_key(key):
        raise Refused("This link has been used, or is too old.", "unknown")
    return create_account(email, password, owner=True)


@transaction.atomic
def create_account(email: str, password: str, owner: bool = False) -> User:
    _lock_accounts()
    if User.objects.filter(email=email.lower()).exists():
        raise Refused("There is an account with this address already. Sign in with it.")
    return User.objects.create_user(new_token(), email.lower(), password, is_superuser=owner)


def account_by_email(email: str) -> User:
    if not (user := User.objects.filter(email=email.strip().lower()).first()):
        raise Refused(f"There is no account with the address {email}.", "unknown")
    return user


def password_link(user: User) -> str:
    """A link that sets a new password. It works once, and for three days."""
    key = f"{int_to_base36(user.pk)}-{default_token_generator.make_token(user)}"
    return f"{settings.PUBLIC_URL}/account/password/key/{key}/"


def mail_password_link(user: User) -> None:
    mail.require()
    enqueue("password", user=user.pk)


def send_password_link(job: Job) -> None:
    """The link is made here, so that the table of jobs never holds one."""
    user = User.objects.get(pk=job.payload["user"])
    mail.deliver(job, user.email, mail.compose("password", link=password_link(user)))


@transaction.atomic
def remove_two_factor(user: User) -> None:
    """For a lost phone, which may still be signed in."""
    Authenticator.objects.filter(user=user).delete()
    sign_out_everywhere(user)


def sign_out_everywhere(user: User) -> None:
    """End the account's sessions and API tokens."""
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [session.pk for session in sessions if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()
    user.api_tokens.all().delete()


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="owner", sep=".")


def _has_owner() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def _lock_accounts() -> None:
    """Django's table of users has no constraint on addresses, nor on the number of owners."""
    with connection.cursor() as cursor:
        cursor.execute("LOCK TABLE auth_user IN SHARE ROW EXCLUSIVE MODE")
