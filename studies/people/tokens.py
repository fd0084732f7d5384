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
# A token's `used_at` is written at most this often, so that most requests only read.
USED_AT_PRECISION = timedelta(minutes=1)


def issue_token(user: User, name: str, read_only: bool = False, days: int | None = None) -> str:
    """Create a token and return its secret. Only a hash is stored, so the secret cannot be had again."""
    if user.api_tokens.count() >= MAX_TOKENS:
        raise Refused(f"An account can have {MAX_TOKENS} tokens. Revoke one first.")
    secret = PREFIX + secrets.token_hex(32)
    expires_at = None
    if days:
        expires_at = timezone.now() + timedelta(days=days)
    user.api_tokens.create(
        name=name,
        digest=_hash_secret(secret),
        ending=secret[-4:],
        read_only=read_only,
        expires_at=expires_at,
    )
    return secret


def revoke_token(user: User, token_id: int) -> None:
    user.api_tokens.filter(pk=token_id).delete()


def authenticate_token(secret: str) -> ApiToken | None:
    """Return the token with this secret and note its use. None if it is unknown or expired, or its account is off."""
    now = timezone.now()
    matching = ApiToken.objects.select_related("user").filter(digest=_hash_secret(secret), user__is_active=True)
    token = matching.exclude(expires_at__lte=now).first()
    if not token:
        return None
    if not token.used_at or now - token.used_at > USED_AT_PRECISION:
        ApiToken.objects.filter(pk=token.pk).update(used_at=now)
    return token


def _hash_secret(secret: str) -> str:
    """A secret is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()
