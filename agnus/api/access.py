"""Who is calling, what they may do and how often, and which repositories they see."""

import math
from typing import Any, cast

from django.conf import settings
from rest_framework import serializers
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotFound, Throttled
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from agnus.limits.buckets import take
from agnus.models import ApiKey, Repository, Role
from agnus.repositories.identity import meant_by
from agnus.web.proxies import caller_network

# The API's description needs no key, and takes a while to work out.
MAX_KEYLESS_REQUESTS = 60


class BearerKey(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[None, ApiKey] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if key := ApiKey.matching(secret.strip()):
            return None, key
        raise AuthenticationFailed("This API key is unknown or revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasRole(BasePermission):
    """Any key reads. Writing takes the view's `write_role`, which is `admin` unless it says so."""

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(request.auth, ApiKey):
            return False
        safe = request.method in SAFE_METHODS
        role = Role.HOOK if safe else getattr(view, "write_role", Role.ADMIN)
        self.message = f"This needs a key with the role {role}."
        return request.auth.has_role(role)


def key_of(request: Request) -> ApiKey:
    return cast(ApiKey, request.auth)


def visible_repository(request: Request, name: str) -> Repository:
    """A repository that the key may not see answers like one that does not exist."""
    visible = key_of(request).visible_repositories().select_related("organisation", "connection")
    if repository := meant_by(name, visible):
        return repository
    raise NotFound(f"This key sees no repository named {name}.")


class RepositoryName(serializers.CharField):
    """`owner/name` outside, a repository that the key may see inside."""

    def run_validation(self, *args: Any, **kwargs: Any) -> Any:
        name = super().run_validation(*args, **kwargs)
        return visible_repository(self.context["request"], name) if name else None


class RequestsPerMinute(BaseThrottle):
    """Webhooks and probes are no API views, so they never wait."""

    def allow_request(self, request: Request, view: Any) -> bool:
        if isinstance(request.auth, ApiKey):
            kind, caller, limit = "key", str(request.auth.pk), settings.REQUESTS_PER_KEY
        else:
            kind, caller, limit = "address", caller_network(request), MAX_KEYLESS_REQUESTS
        if wait := take(f"api {kind} {caller}", limit=limit, seconds=60):
            raise Throttled(math.ceil(wait), f"This {kind} is past {limit:,} requests a minute.")
        return True
