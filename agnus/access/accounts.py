"""From a provider's word to an account. Only its id matches one: never a name or an e-mail."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from agnus import audit
from agnus.access.forge_rights import belongs, membership_at, take_in
from agnus.diffs.text import storable
from agnus.errors import BadInput
from agnus.forges.values import Membership
from agnus.locks import lock
from agnus.models import Grant, Identity, Member, Provider

MAX_ID = 255


@dataclass(frozen=True, kw_only=True)
class Arrival:
    provider: Provider
    membership: Membership
    token: str = ""
    refresh_token: str = ""


def from_forge(provider: Provider, token: str, refresh_token: str) -> Arrival:
    membership = membership_at(provider, token)
    tokens = {"token": token, "refresh_token": refresh_token}
    return Arrival(provider=provider, membership=membership, **tokens)


def from_claims(provider: Provider, signed: Mapping[str, Any], asked: Mapping[str, Any]) -> Arrival:
    """`signed` is the ID token, and `asked` the answer of the provider's userinfo."""
    subject, claims = signed.get("sub"), {**signed, **asked}
    if not (isinstance(subject, str) and 0 < len(subject) <= MAX_ID) or claims["sub"] != subject:
        raise BadInput(f"{provider} did not say clearly who you are. It needs the scope openid.")
    groups: Any = claims.get(provider.groups_claim)  # a claim's own name may hold dots
    if groups is None:
        groups = claims
        for part in provider.groups_claim.split("."):
            groups = groups.get(part) if isinstance(groups, dict) else None
    listed = groups if isinstance(groups, list) else [groups]
    name = claims.get("preferred_username") or claims.get("email") or subject
    membership = Membership(
        user_id=subject,
        login=storable(str(name))[:MAX_ID],
        email=storable(str(claims.get("email") or "")),
        groups=tuple(storable(each) for each in listed if isinstance(each, str)),
        repositories=(),
    )
    return Arrival(provider=provider, membership=membership)


@transaction.atomic
def admit(arrival: Arrival, linking_to: User | None) -> Identity:
    """Raises BadInput, with words for the person, if they may not come in."""
    provider, membership = arrival.provider, arrival.membership
    lock(f"sign-in at {provider.pk}")
    key = {"provider": provider, "uid": membership.user_id}
    identity = Identity.objects.select_for_update().filter(**key).first() or Identity(**key)
    take_in(identity, membership)
    identity.token, identity.refresh_token = arrival.token, arrival.refresh_token
    if provider.is_forge and not belongs(identity):
        raise BadInput(
            f"On {provider}, {membership.login} is neither a member of a connected organisation "
            "nor a collaborator of a connected repository."
        )
    if identity.pk and not identity.user.is_active:
        raise BadInput("This account has been deactivated. Ask an administrator.")
    if linking_to:
        # They have just shown that both are theirs, so it leaves any account that it was on.
        linking_to.identities.filter(provider=provider).exclude(pk=identity.pk).delete()
        if (
            identity.pk
            and identity.user.identities.count() == 1
            and not identity.user.has_usable_password()
        ):
            # No one could sign in to the account that it leaves.
            Grant.objects.filter(user=identity.user).update(user=linking_to)
        identity.user = linking_to
    elif not identity.pk:
        identity.user = _new_member(membership, provider)
    identity.save()
    kind = "identity_linked" if linking_to else "signed_in"
    audit.record(kind, actor=identity.user.username, subject=str(identity), provider=provider.pk)
    return identity


def _new_member(membership: Membership, provider: Provider) -> User:
    """With the provider in its name, it can pass for no one else's login."""
    stem = re.sub(r"[^\w.+-]", "-", membership.login.partition("@")[0], flags=re.ASCII)[:100]
    names = (f"{stem}{f'-{n}' * (n > 1)}@{provider.slug}" for n in count(1))
    name = next(each for each in names if not User.objects.filter(username__iexact=each).exists())
    user = User.objects.create_user(name, membership.email[:254], is_staff=True)
    Member.objects.create(user=user)
    return user
