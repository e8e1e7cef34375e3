"""Issuing API keys, and recording what becomes of them."""

from collections.abc import Iterable, Sequence

from django.db import transaction

from agnus import audit
from agnus.errors import BadInput
from agnus.models import ApiKey, Repository


@transaction.atomic
def create_key(name: str, role: str, repositories: Sequence[str] = ()) -> str:
    """Returns the secret, which is stored only as a hash."""
    if not 0 < len(name.strip()) <= 100:
        raise BadInput("A key's name has 1 to 100 characters.")
    key = ApiKey(name=name.strip(), role=role, limited=bool(repositories))
    secret = key.issue_secret()
    key.save()
    key.repositories.set([Repository.named(name) for name in repositories])
    record_key("key_created", key, actor=audit.COMMAND_LINE)
    return secret


@transaction.atomic
def revoke_key(called: str) -> ApiKey:
    """By its prefix or its name, if only one live key has that."""
    called, live = called.strip(), ApiKey.objects.filter(revoked=False).select_for_update()
    found = list(live.filter(prefix=called)) or list(live.filter(name__iexact=called))
    if len(found) != 1:
        problem = "Several live keys have" if found else "No live key has"
        raise BadInput(f"{problem} this name or prefix. See `agnus key list`.")
    (key,) = found
    key.revoked = True
    key.save(update_fields=["revoked"])
    record_key("key_revoked", key, actor=audit.COMMAND_LINE)
    return key


def record_key(kind: str, key: ApiKey, *, actor: str, formerly: Iterable[int] = ()) -> None:
    """Under each repository that it is limited to, or `formerly` was."""
    scope = list(key.repositories.values_list("pk", flat=True))
    audit.record_under(
        {*scope, *formerly},
        kind,
        actor=actor,
        subject=key.name,
        key=key.pk,
        role=key.role,
        revoked=key.revoked,
        limited_to=scope if key.limited else None,
    )
