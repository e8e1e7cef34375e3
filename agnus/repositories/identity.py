"""Which of our rows a forge's repository is. Its id decides: names change, and are used again."""

import re
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Q, QuerySet

from agnus import audit
from agnus.errors import BadInput, Conflict
from agnus.forges import hosted_kind
from agnus.forges.protocol import Forge
from agnus.forges.values import RemoteRepository
from agnus.locks import lock
from agnus.models import Connection, ErasedRepository, Organisation, Repository

FORGE = "forge"  # the actor of what Agnus only follows
MAX_FOLDERS = 3  # that a forge is served under


@transaction.atomic
def register_remote(
    connection: Connection, remote: RemoteRepository, *, actor: str = FORGE
) -> Repository:
    """Create or update our record of it. A former holder of its name gives way."""
    lock_owner(remote.name)
    if erased(connection, remote).exists():
        raise Conflict(f"{remote.name} was erased. To bring it back, connect it by its address.")
    repository = by_id(connection, remote)
    name = _name_for(connection, remote.name, repository)
    named = Repository.objects.filter(name__iexact=name).first()
    if named and named != repository:
        if named.forge_id is None and repository:
            raise BadInput(f"Agnus has another repository named {remote.name}. Delete it in admin.")
        # One that never had a forge, or the same one on a forge that has moved.
        if not repository and named.forge_id in (None, remote.forge_id):
            repository = named
        else:
            set_aside(named, actor=actor)
    organisation = Organisation.owning(remote.name)
    repository = repository or Repository.objects.create(
        name=name, organisation=organisation, mode=connection.mode_of_new
    )
    if repository.name != name:
        renamed = f"{repository} is now {name}"
        audit.record("repository_renamed", actor=actor, repository=repository, subject=renamed)
    if actor == FORGE and repository.connection_id != connection.pk:
        by = f"by {connection}"
        audit.record("repository_connected", actor=actor, repository=repository, subject=by)
    _update(
        repository,
        name=name,
        organisation=organisation,
        base_url=connection.base_url,
        forge_id=remote.forge_id,
        private=remote.private,
        default_branch=remote.default_branch or repository.default_branch,
        connection=connection,
        former_connection=None,
    )
    return repository


def _name_for(connection: Connection, path: str, repository: Repository | None) -> str:
    """Its path, with as much of the forge's address as tells it from other forges' repositories."""
    address = urlsplit(connection.base_url)
    suffix = repository.name.removeprefix(repository.path) if repository else ""
    kept = [suffix] if repository and repository.path.lower() == path.lower() else []
    elsewhere = Repository.objects.exclude(connection=None).exclude(
        connection__base_url=connection.base_url
    )
    whole = re.sub(r"[^\w.:-]", "-", address.netloc + address.path)
    for each in (*kept, "", f"@{address.hostname}", f"@{whole}"):
        if not elsewhere.filter(name__iexact=path + each).exists():
            return path + each
    raise BadInput(f"{path} is already connected on a forge at this address.")


def meant_by(name: str, among: QuerySet[Repository]) -> Repository | None:
    """By its name, or by what a checkout sees: `path@host`, with the forge's folder in the path."""
    path, _, host = name.partition("@")
    parts = path.split("/")
    for start in range(min(len(parts) - 1, MAX_FOLDERS + 1)):
        folder, rest = "/".join(["", *parts[:start]]).lower(), "/".join(parts[start:])
        for each in (f"{rest}@{host}", rest) if host else (rest,):
            found = among.filter(name__iexact=each).first()
            # A leading part may be a group instead, and then the rest is another repository.
            if found and _may_be_at(found.base_url.lower(), host.lower(), folder):
                return found
    return None


def _may_be_at(base_url: str, host: str, folder: str) -> bool:
    if not base_url:
        return bool(host) or not folder
    # One forge has many names, and SSH has aliases, but a maker's own service is no other host.
    ours = urlsplit(base_url).hostname or ""
    is_elsewhere = "." in host and ours not in host and (hosted_kind(ours) or hosted_kind(host))
    return base_url.endswith(folder) and not is_elsewhere


def by_id(connection: Connection, remote: RemoteRepository) -> Repository | None:
    on_forge = Q(connection__base_url=connection.base_url) | Q(base_url=connection.base_url)
    return Repository.objects.filter(on_forge, forge_id=remote.forge_id).first()


def erased(connection: Connection, remote: RemoteRepository) -> QuerySet[ErasedRepository]:
    return ErasedRepository.objects.filter(base_url=connection.base_url, forge_id=remote.forge_id)


def lock_owner(name: str) -> None:
    """A burst of webhooks, or a double click, must not hand one name over twice."""
    lock(f"owner:{name.partition('/')[0].lower()}")


def set_aside(repository: Repository, *, actor: str) -> None:
    """Frees its name. It loses its connection, as calls by name would reach another repository."""
    owner, _, name = repository.path.rpartition("/")
    aside = f"{owner}/{name[:60]}-former-{repository.pk}"
    while Repository.objects.filter(name__iexact=aside).exists():
        aside += "-"
    said = f"{repository} is another repository now. This one is kept as {aside}"
    audit.record("repository_replaced", actor=actor, repository=repository, subject=said)
    former = repository.connection or repository.former_connection
    _update(repository, name=aside, connection=None, former_connection=former)


def holds_its_name(repository: Repository, forge: Forge) -> bool:
    """Asks the forge. If the name leads to another repository, our rows follow."""
    remote, connection = forge.repository(repository.path), repository.connection
    if repository.forge_id in (None, remote.forge_id) or not connection:
        return True
    with transaction.atomic():
        lock_owner(repository.name)
        if stored := Repository.objects.filter(pk=repository.pk, name=repository.name).first():
            set_aside(stored, actor=FORGE)
        known = by_id(connection, remote)
        if known and known.connection:
            register_remote(known.connection, remote)
        elif connection.covers(remote.name) and not erased(connection, remote).exists():
            register_remote(connection, remote)
    return False


def _update(repository: Repository, **values: object) -> None:
    for name, value in values.items():
        setattr(repository, name, value)
    repository.save(update_fields=list(values))
