"""Tokens for the management API."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from studies.models import ApiToken
from studies.refusals import Refused

PREFIX = "firstread_"
MAX_TOKENS = 50
NOTE_USE_AFTER = timedelta(minutes=1)


def _digest(secret: str) -> str:
    """A token is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User, name: str, read_only: bool = False, days: int | None = None) -> str:
    """The token itself, which cannot be had again."""
    if user.api_tokens.count() >= MAX_TOKENS:
        raise Refused(f"An account can have {MAX_TOKENS} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_hex(32)
    expires_at = timezone.now() + timedelta(days=days) if days else None
    user.api_tokens.create(
        name=name, digest=_digest(secret), ending=secret[-4:], read_only=read_only, expires_at=expires_at
    )
    return secret


def revoke_token(user: User, token: int) -> None:
    user.api_tokens.filter(pk=token).delete()


def authenticate_token(secret: str) -> ApiToken | None:
    """The token, if it is in force."""
    now = timezone.now()
    found = ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True)
    token = found.exclude(expires_at__lte=now).first()
    if token and (not token.used_at or now - token.used_at > NOTE_USE_AFTER):
        ApiToken.objects.filter(pk=token.pk).update(used_at=now)
    return token
