"""Asking a forge, with a person's own token, what that person may read."""

import logging
from contextlib import AbstractContextManager, closing, suppress
from datetime import timedelta
from typing import Any

import httpx2
from django.db import transaction
from django.db.models.functions import Lower
from django.utils import timezone

from agnus.access.sight import grants_of_groups, look_again, on_forge
from agnus.errors import TryLater
from agnus.forges import open_forge, traits
from agnus.forges.api import TIMEOUT
from agnus.forges.protocol import Forge, ForgeRefused
from agnus.forges.replies import Forbidden, Unauthorised
from agnus.forges.values import Credentials, ForgeKind, Membership
from agnus.models import Connection, Grant, Identity, Provider, Repository
from agnus.tls import tls_context

logger = logging.getLogger(__name__)

# Meanwhile their pages do not wait for a forge that is down.
AFTER_A_FAILURE = timedelta(minutes=1)


def as_person(provider: Provider, token: str) -> AbstractContextManager[Forge]:
    credentials = Credentials(
        kind=ForgeKind(provider.kind), base_url=provider.url, owner="", token=token
    )
    return closing(open_forge(credentials))


def membership_at(provider: Provider, token: str) -> Membership:
    with as_person(provider, token) as forge:
        return forge.membership()


def take_in(identity: Identity, membership: Membership) -> None:
    identity.login, identity.groups = membership.login, list(membership.groups)
    identity.repositories = list(membership.repositories)
    identity.checked_at, identity.failed_at = timezone.now(), None


def belongs(identity: Identity) -> bool:
    """To a connected organisation or repository, or to a group that has a grant."""
    provider = identity.provider
    connected = Connection.objects.filter(base_url=provider.url).alias(lower=Lower("target"))
    repositories = Repository.objects.exclude(connection=None)
    return (
        repositories.filter(on_forge(provider, identity.repositories)).exists()
        or connected.filter(lower__in=[each.lower() for each in identity.groups]).exists()
        or Grant.objects.alias(lower=Lower("group")).filter(grants_of_groups(identity)).exists()
    )


def keep_current(user: Any) -> list[Identity]:
    """Their identities, after asking each forge whose word has lapsed."""
    identities = user.identities.select_related("provider")
    return [_checked(each) if _is_due(each) else each for each in identities]


def identity_at(user: Any, repository: Repository) -> Identity | None:
    forge = repository.connection.base_url if repository.connection else repository.base_url
    theirs = user.identities.filter(provider__url=forge).select_related("provider")
    return next((each for each in theirs if each.provider.is_forge and each.is_current), None)


def voter_name(user: Any, repository: Repository) -> str:
    """The one that their comments and reactions there have too."""
    identity = identity_at(user, repository)
    return identity.login if identity else str(user.get_username())


def look_for_public(user: Any, repository: Repository) -> None:
    """A forge lists no public repository of which a person is no member, so ask about this one."""
    if repository.private or not (identity := identity_at(user, repository)):
        return
    with suppress(ForgeRefused, TryLater), as_person(identity.provider, identity.token) as forge:
        remote = forge.repository(repository.path)
        if not remote.private and remote.forge_id == repository.forge_id and belongs(identity):
            # Only onto the list that was read: a newer one may have lost something.
            same = Identity.objects.filter(pk=identity.pk, checked_at=identity.checked_at)
            same.update(repositories=[*identity.repositories, remote.forge_id])
            look_again(user)


def _is_due(identity: Identity) -> bool:
    failed_lately = identity.failed_at and timezone.now() < identity.failed_at + AFTER_A_FAILURE
    can_ask = identity.provider.enabled and identity.token
    return bool(can_ask) and not (identity.is_current or failed_lately)


@transaction.atomic
def _checked(lapsed: Identity) -> Identity:
    # Locked, since a refresh token works once, and a person opens several tabs.
    rows = Identity.objects.select_related("provider").select_for_update(of=["self"])
    identity = rows.filter(pk=lapsed.pk).first() or lapsed
    if identity is lapsed or not _is_due(identity):
        return identity
    try:
        take_in(identity, _membership(identity))
        if not belongs(identity):
            raise Unauthorised("They have left all that is connected.")
    except (Forbidden, Unauthorised):  # the first is how a forge answers a blocked account
        identity.token = identity.refresh_token = ""
        identity.groups, identity.repositories = [], []
    except (ForgeRefused, TryLater) as error:
        logger.warning(
            "Could not ask %s about identity %s: %s", identity.provider, identity.pk, error
        )
        identity.failed_at = timezone.now()
    identity.save()
    return identity


def _membership(identity: Identity) -> Membership:
    try:
        return membership_at(identity.provider, identity.token)
    except Unauthorised:
        if not identity.refresh_token:
            raise
    _renew(identity)
    return membership_at(identity.provider, identity.token)


def _renew(identity: Identity) -> None:
    provider = identity.provider
    sent = {
        "grant_type": "refresh_token",
        "refresh_token": identity.refresh_token,
        "client_id": provider.client_id,
        "client_secret": provider.client_secret,
        "redirect_uri": provider.callback_url,
    }
    try:
        reply = httpx2.post(
            provider.url + traits(provider.kind).oauth.token_path,
            data=sent,
            headers={"Accept": "application/json"},
            verify=tls_context(),
            timeout=TIMEOUT,
        )
        if reply.is_server_error or reply.status_code == httpx2.codes.TOO_MANY_REQUESTS:
            reply.raise_for_status()
        tokens = dict(reply.json())
    except (httpx2.HTTPError, TypeError, ValueError) as error:
        raise TryLater(f"Its token could not be renewed ({type(error).__name__}).") from None
    if not tokens.get("access_token"):
        raise Unauthorised("The forge no longer renews this token.")
    identity.token = str(tokens["access_token"])
    identity.refresh_token = str(tokens.get("refresh_token") or identity.refresh_token)
