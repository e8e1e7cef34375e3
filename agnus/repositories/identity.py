"""Which of our rows a forge's repository is. Its id decides: names change, and are used again."""

from django.db import transaction
from django.db.models import Q, QuerySet

from agnus import audit
from agnus.errors import BadInput, Conflict
from agnus.forges.protocol import Forge
from agnus.forges.values import RemoteRepository
from agnus.locks import lock
from agnus.models import Connection, ErasedRepository, Organisation, Repository

FORGE = "forge"  # the actor of what Agnus only follows


@transaction.atomic
def register_remote(
    connection: Connection, remote: RemoteRepository, *, actor: str = FORGE
) -> Repository:
    """Create or update our record of it. A former holder of its name gives way."""
    lock_owner(remote.name)
    if erased(connection, remote).exists():
        raise Conflict(f"{remote.name} was erased. To bring it back, connect it by its address.")
    repository = by_id(connection, remote)
    named = Repository.objects.filter(name__iexact=remote.name).first()
    if named and named != repository:
        if named.connection and named.connection.base_url != connection.base_url:
            raise BadInput(f"{remote.name} is already connected on {named.connection.base_url}.")
        if named.forge_id is None and repository:
            raise BadInput(f"Agnus has another repository named {remote.name}. Delete it in admin.")
        # One that never had a forge, or the same one on a forge that has moved.
        if not repository and named.forge_id in (None, remote.forge_id):
            repository = named
        else:
            set_aside(named, actor=actor)
    organisation = Organisation.owning(remote.name)
    repository = repository or Repository.objects.create(
        name=remote.name, organisation=organisation
    )
    if repository.name != remote.name:
        renamed = f"{repository} is now {remote.name}"
        audit.record("repository_renamed", actor=actor, repository=repository, subject=renamed)
    if actor == FORGE and repository.connection_id != connection.pk:
        by = f"by {connection}"
        audit.record("repository_connected", actor=actor, repository=repository, subject=by)
    _update(
        repository,
        name=remote.name,
        organisation=organisation,
        base_url=connection.base_url,
        forge_id=remote.forge_id,
        private=remote.private,
        default_branch=remote.default_branch or repository.default_branch,
        connection=connection,
        former_connection=None,
    )
    return repository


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
    owner, _, name = repository.name.partition("/")
    aside = f"{owner}/{name[:60]}-former-{repository.pk}"
    while Repository.objects.filter(name__iexact=aside).exists():
        aside += "-"
    said = f"{repository} is another repository now. This one is kept as {aside}"
    audit.record("repository_replaced", actor=actor, repository=repository, subject=said)
    former = repository.connection or repository.former_connection
    _update(repository, name=aside, connection=None, former_connection=former)


def holds_its_name(repository: Repository, forge: Forge) -> bool:
    """Asks the forge. If the name leads to another repository, our rows follow."""
    remote, connection = forge.repository(repository.name), repository.connection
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
