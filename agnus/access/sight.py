"""What a person may read and curate. Every page asks `sight_of`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Q
from django.db.models.functions import Lower

from agnus.models import EVERYTHING, Grant, Identity, Member, Provider, Reach, Repository

Role = Grant.Role


@dataclass(frozen=True, kw_only=True)
class Sight:
    reads: Reach
    curates: Reach  # where Django's permissions let them, if they are no member
    is_member: bool = False
    is_admin: bool = False


_NOTHING = Sight(reads=Reach(), curates=Reach())


def sight_of(user: User | AnonymousUser | Any) -> Sight:
    """Worked out once for each request, which has a user object of its own."""
    if not hasattr(user, "_sight"):
        user._sight = _sight(user) if user.is_active else _NOTHING  # type: ignore[union-attr]
    return user._sight  # type: ignore[no-any-return,union-attr]


def look_again(user: Any) -> None:
    user._sight = _sight(user)


def on_forge(provider: Provider, forge_ids: Sequence[str]) -> Q:
    here = Q(base_url=provider.url) | Q(connection__base_url=provider.url)
    return here & Q(forge_id__in=forge_ids)


def grants_of_groups(identity: Identity) -> Q:
    """A forge's names ignore case. OpenID's do not."""
    if identity.provider.is_forge:
        return Q(provider=identity.provider, lower__in=[each.lower() for each in identity.groups])
    return Q(provider=identity.provider, group__in=identity.groups)


def _sight(user: Any) -> Sight:
    identities = [each for each in user.identities.select_related("provider") if each.is_current]
    theirs = Q(user=user)
    for identity in identities:
        theirs |= grants_of_groups(identity)
    grants = list(Grant.objects.alias(lower=Lower("group")).filter(theirs))
    is_admin = user.is_superuser or any(each.role == Role.ADMIN for each in grants)
    if is_admin or not Member.objects.filter(user=user).exists():
        return Sight(reads=EVERYTHING, curates=EVERYTHING, is_admin=is_admin)
    reading = [each for each in grants if each.role in (Role.READER, Role.BOTH)]
    curating = [each for each in grants if each.role in (Role.CURATOR, Role.BOTH)]
    if any(map(_covers_all, reading)) and any(map(_covers_all, curating)):
        return Sight(reads=EVERYTHING, curates=EVERYTHING, is_member=True)
    owners = dict(Repository.objects.order_by().values_list("pk", "organisation"))
    read = set(filter(_covered_by(reading, owners), owners))
    for identity in identities:
        listed = Repository.objects.filter(on_forge(identity.provider, identity.repositories))
        read.update(owners.keys() & set(listed.order_by().values_list("pk", flat=True)))
    touched = frozenset(owners[each] for each in read)
    whole = touched - {owner for each, owner in owners.items() if each not in read}
    reads = Reach(repositories=frozenset(read), whole=whole, touched=touched)
    named = {each.organisation_id for each in curating}
    run = whole if any(map(_covers_all, curating)) else whole & named
    curated = frozenset(filter(_covered_by(curating, owners), read))
    return Sight(
        reads=EVERYTHING if any(map(_covers_all, reading)) else reads,
        curates=Reach(repositories=curated, whole=run, touched=run),
        is_member=True,
    )


def _covers_all(grant: Grant) -> bool:
    return not (grant.organisation_id or grant.repository_id)


def _covered_by(grants: Sequence[Grant], owners: dict[int, int]) -> Callable[[int], bool]:
    everywhere = any(map(_covers_all, grants))
    repositories = {each.repository_id for each in grants}
    organisations = {each.organisation_id for each in grants}
    return lambda each: everywhere or each in repositories or owners[each] in organisations
