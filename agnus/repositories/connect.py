"""Making and removing connections, and registering a repository that has none."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from django.db import transaction

from agnus import audit
from agnus.errors import BadInput, Conflict, RateLimited, TryLater
from agnus.forges import traits
from agnus.forges.protocol import Forge, ForgeRefused, NotOnForge, Traits
from agnus.forges.replies import Forbidden, Unauthorised
from agnus.forges.values import ForgeKind, RemoteRepository, by_age
from agnus.limits.forge_pace import forge_of
from agnus.models import AuditEvent, Connection, Organisation, Repository
from agnus.repositories.identity import by_id, erased, lock_owner, register_remote
from agnus.repositories.settings import set_mode
from agnus.vocabulary import MAX_PATH, REPOSITORY_PATH

_TARGET = re.compile(rf"[A-Za-z0-9_.-]{{1,100}}|{REPOSITORY_PATH}")
_CREDENTIALS = ("kind", "token", "app_id", "private_key", "webhook_secret", "account")
# Of an owner's repositories, some may be archived or closed to our account.
REPOSITORIES_TRIED = 5
_ADVICE = {
    Unauthorised: "The forge does not accept the token or key: it is wrong, expired or revoked.",
    Forbidden: "The token, or its account, lacks a permission that Agnus needs.",
    NotOnForge: "Check the address (a forge under a folder needs its base URL too), the choice of "
    "forge, and that the account may administer it.",
    RateLimited: "The account has reached the forge's rate limit. Try again later.",
    TryLater: "The forge is down, or cannot be reached at this address.",
}


def connect(
    url: str,
    *,
    kind: ForgeKind,
    token: str = "",
    app_id: str = "",
    private_key: str = "",
    webhook_secret: str = "",
    base_url: str = "",
    mode: str = "",
    actor: str = audit.COMMAND_LINE,
    seen: int | None = None,
) -> Connection:
    """Register the repository or owner at `url`, and install the webhook. Safe to repeat.

    `seen` is the last audit event when a form was opened. What changed since is not replaced.
    """
    base_url, target = split_address(url, base_url, traits(kind))
    with transaction.atomic():
        lock_owner(target)
        existing = Connection.objects.filter(base_url=base_url, target__iexact=target).first()
        connection = existing or Connection(base_url=base_url, target=target)
        before = [getattr(connection, name) for name in _CREDENTIALS]
        connection.kind, connection.token = kind, token.strip()
        connection.app_id, connection.private_key = app_id.strip(), private_key
        connection.webhook_secret = webhook_secret or connection.webhook_secret
        _check_credentials(connection)
        connection.webhook_secret = connection.webhook_secret or secrets.token_hex(32)
        try:
            with forge_of(connection) as forge:
                connection.account = forge.account()
                changed = before != [getattr(connection, name) for name in _CREDENTIALS]
                if changed and seen is not None:
                    _refuse_if_changed(connection, seen)
                found, is_group = _found_at(connection, forge)
                _check_rights(connection, forge, found)
                connection.webhook_fault = ""
                if mode and is_group and "/" in target:
                    connection.mode_of_new = mode
                connection.save()
                had = set(connection.repositories.all())
                repositories = _register(connection, found, actor, by_name=not is_group)
                concerned = [each for each in repositories if changed or each not in had]
                if changed or concerned:
                    change = "connection_changed" if existing else "connection_created"
                    _record(change, connection, concerned, actor)
                if mode:
                    _set_mode(connection, repositories, mode, actor)
                # Last, so that a refusal leaves nothing on the forge.
                forge.install_webhook(target, connection.webhook_url, connection.webhook_secret)
        except (ForgeRefused, TryLater) as error:
            raise BadInput(f"Could not connect {connection}. {_explained(error)}") from error
    return connection


def disconnect(connection: Connection, *, actor: str) -> str:
    """Deletes it, even if the forge is gone. Returns a warning if its webhook may have stayed."""
    warning = ""
    try:
        with forge_of(connection) as forge:
            for target in _hooked(connection, forge):
                forge.remove_webhook(target, connection.webhook_url)
    except (ForgeRefused, TryLater) as error:
        warning = f"Remove the webhook of {connection} yourself. {_explained(error)}"
    with transaction.atomic():
        _record("connection_deleted", connection, list(connection.repositories.all()), actor)
        connection.delete()
    return warning


def create_repository(name: str) -> tuple[Repository, bool]:
    return Repository.objects.get_or_create(
        name__iexact=name, defaults={"name": name, "organisation": Organisation.owning(name)}
    )


def _found_at(connection: Connection, forge: Forge) -> tuple[list[RemoteRepository], bool]:
    """Its repositories, and whether its target is a group or an owner."""
    if "/" in connection.target:
        try:
            return [forge.repository(connection.target)], False
        except NotOnForge:
            if not traits(connection.kind).nests_groups:
                raise
    return forge.repositories(connection.target), True


def _hooked(connection: Connection, forge: Forge) -> set[str]:
    """Where its hooks are. After a rename, its address may lead to another connection's."""
    names = {each.path for each in connection.repositories.all()}
    if "/" not in connection.target or any(map(connection.is_above, names)):
        return {connection.target}
    if not names:  # its owner's connection may have taken the repository over
        with suppress(NotOnForge):
            remote = forge.repository(connection.target)
            known = by_id(connection, remote)
            if not (known and known.connection and "/" in known.connection.target):
                names.add(remote.name)
    return names


def _explained(error: Exception) -> str:
    return f"{_ADVICE.get(type(error), '')} {error}".strip()


def _refuse_if_changed(connection: Connection, seen: int) -> None:
    newer = AuditEvent.with_names().filter(pk__gt=seen, kind__startswith="connection_")
    if newer.filter(subject__istartswith=f"{connection} as ").exists():  # type: ignore[misc]
        raise Conflict(
            f"The connection to {connection} was changed or deleted after this form was opened."
            " To replace what is there now, send the form again."
        )


def _check_rights(connection: Connection, forge: Forge, found: Sequence[RemoteRepository]) -> None:
    lacks = ""
    for remote in sorted(found, key=lambda each: by_age(each.forge_id), reverse=True)[
        :REPOSITORIES_TRIED
    ]:
        if not (missing := forge.missing_rights(remote.name)):
            return
        lacks = lacks or f"In {remote.name}, {connection.account} may not {', or '.join(missing)}."
    if lacks:
        raise ForgeRefused(lacks)


def _register(
    connection: Connection, found: Sequence[RemoteRepository], actor: str, *, by_name: bool
) -> list[Repository]:
    if by_name:  # an erased one then comes back
        erased(connection, found[0]).delete()
    return [
        register_remote(connection, remote, actor=actor)
        for remote in found
        if not erased(connection, remote).exists()
    ]


def _record(kind: str, connection: Connection, under: Sequence[Repository], actor: str) -> None:
    subject, numbers = f"{connection} as {connection.account}", [each.pk for each in under]
    audit.record_under(numbers, kind, actor=actor, subject=subject, connection=connection.pk)


def _set_mode(
    connection: Connection, repositories: Sequence[Repository], mode: str, actor: str
) -> None:
    owners = repositories if "/" in connection.target else [Organisation.owning(connection.owner)]
    set_mode(owners, mode, actor=actor)


def _check_credentials(connection: Connection) -> None:
    if not (connection.app_id or connection.private_key):
        if not re.fullmatch(r"[!-~]+", connection.token):
            raise BadInput("Give the forge's access token (for the command: AGNUS_FORGE_TOKEN).")
    elif not traits(connection.kind).has_apps or connection.token:
        raise BadInput("An App works on GitHub only, and in place of a token.")
    elif not (connection.app_id and connection.private_key and connection.webhook_secret):
        raise BadInput(
            "A GitHub App needs its id, its private key and its webhook secret "
            "(for the command: AGNUS_WEBHOOK_SECRET)."
        )


def split_address(url: str, base_url: str, known: Traits) -> tuple[str, str]:
    """The forge's address, and the path of a repository or a group on it."""
    advice = "Give the address of a repository or organisation, like https://github.com/owner/name"
    try:
        parts = urlsplit(url.strip())
        host = parts.netloc.lower() if parts.port != 0 else ""
    except ValueError as error:
        raise BadInput(f"{advice}: {error}.") from error
    if parts.scheme not in ("http", "https") or not host:
        raise BadInput(f"{advice}, starting with https:// or http://.")
    if "@" in host:
        raise BadInput(f"{advice}, with no user or password in it.")
    # Other spellings of one forge would pass for a second forge.
    host = host.removesuffix(":443" if parts.scheme == "https" else ":80")
    host = host.removeprefix("www.") if known.is_hosted(host) else host
    folder = urlsplit(base_url).path.rstrip("/")
    # A browser's address may go on to some page of it.
    target = parts.path.removeprefix(folder).partition("/-/")[0].strip("/").removesuffix(".git")
    target = target.removeprefix("groups/" if known.nests_groups else "orgs/")
    is_too_deep = target.count("/") > 1 and not known.nests_groups
    if is_too_deep or len(target) > MAX_PATH or not _TARGET.fullmatch(target):
        raise BadInput(f"{advice}. For a forge served under a folder, give its base URL too.")
    return f"{parts.scheme}://{host}{folder}", target
