"""How a script signs in to the management API: with the header `Authorization: Bearer TOKEN`."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from studies.models import ApiToken
from studies.people import tokens


class BearerToken(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        if "Authorization" not in request.headers:
            return None
        scheme, _, secret = request.headers["Authorization"].partition(" ")
        token = None
        if scheme.lower() == "bearer":
            token = tokens.authenticate_token(secret.strip())
        if token is None:
            raise AuthenticationFailed("This token is unknown, revoked or past its date. Send it as `Bearer TOKEN`.")
        if token.read_only and request.method not in SAFE_METHODS:
            raise PermissionDenied("This token may only read.")
        return token.user, token


class BearerTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    """Describes `BearerToken` in the OpenAPI schema. drf-spectacular finds it by its base class."""

    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Made under “API tokens” in the console."}
