"""`POST /api/webhooks/<forge>`: check, store, answer. Workers do the rest."""

from collections.abc import Sequence
from uuid import uuid4

from django.db import OperationalError, transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from agnus.api.errors import status_of
from agnus.errors import BadInput, Conflict
from agnus.forges import webhooks
from agnus.forges.values import (
    Commented,
    Event,
    ForgeKind,
    PullChanged,
    PullClosed,
    RemoteRepository,
)
from agnus.identity import by_id, register_remote
from agnus.models import Connection, Repository
from reviews.commands import parse_commands, queue_commands
from reviews.models import Delivery
from reviews.requesting import note_closed, review_head
from reviews.signers import signers_of


@csrf_exempt
@require_POST
def receive(request: HttpRequest, kind: ForgeKind) -> HttpResponse:
    reader, headers, body = webhooks(kind), request.headers, request.body
    try:
        if not (signers := signers_of(kind, headers, body)):
            return _answer(401, "The signature is missing, or matches no connection's secret.")
        event = reader.event(headers, body)
        if event is None or (
            isinstance(event, Commented) and not parse_commands(event.comment.body)
        ):
            return _answer(200, "Ignored: Agnus has no use for this event.")
        return _accept(signers, event, reader.delivery_id(headers)[:100] or str(uuid4()))
    except BadInput as error:
        return _answer(status_of(error), str(error))
    except OperationalError:
        return _answer(503, "The database is not answering, so nothing was stored.")


@transaction.atomic
def _accept(signers: Sequence[Connection], event: Event, delivery_id: str) -> HttpResponse:
    repository = _repository(signers, event.repository)
    if not repository:
        return _answer(200, f"Ignored: {event.repository.name} is not connected.")
    _, first_time = Delivery.objects.get_or_create(
        repository=repository, forge_id=delivery_id, defaults={"event": type(event).__name__}
    )
    if not first_time:
        return _answer(202, "This delivery was received before.")
    match event:
        case PullChanged(pull=remote, sender=sender):
            if review := review_head(repository, remote, sender):
                return JsonResponse({"id": review.pk, "status": review.status}, status=202)
        case PullClosed(pull=remote):
            note_closed(repository, remote)
        case Commented():
            queue_commands(repository, event.number, event.comment)
    return _answer(202, "Received.")


def _repository(signers: Sequence[Connection], remote: RemoteRepository) -> Repository | None:
    """Ours, if a signer has a right to speak for it. An owner's new repository is added."""
    connected = Repository.objects.select_related("organisation")
    known = connected.filter(connection__in=signers, forge_id=remote.forge_id).first()
    same_branch = known and remote.default_branch in ("", known.default_branch)
    if known and same_branch and (known.name, known.private) == (remote.name, remote.private):
        return known
    covering = next((signer for signer in signers if signer.covers(remote.name)), None)
    if not known:
        known = connected.filter(former_connection__in=signers, forge_id=remote.forge_id).first()
    if known and (connection := known.connection or known.former_connection):
        _check_name(known, remote, signers)
        return register_remote(connection, remote)
    if not covering:
        return None
    own = by_id(covering, remote)
    if not (own and own.connection):
        return register_remote(covering, remote)
    # It has another connection, which it keeps. Its id alone gives this signer no right to it.
    if own.name.lower() != remote.name.lower():
        raise Conflict(
            f"Another connection has this repository. If it moved, connect {remote.name} again."
        )
    return own


def _check_name(known: Repository, remote: RemoteRepository, signers: Sequence[Connection]) -> None:
    """Whether this delivery may take the name from the repository that has it."""
    others = Repository.objects.exclude(pk=known.pk).exclude(forge_id=None)
    if not (holder := others.filter(name__iexact=remote.name).first()):
        return
    # Ids grow, and deliveries can be late or repeated.
    if not known.connection and (holder.forge_id or 0) > remote.forge_id:
        raise Conflict(f"This event is from an earlier repository named {remote.name}.")
    if not any(each == holder.connection or each.covers(remote.name) for each in signers):
        raise Conflict(f"Another repository has this name. If it is gone, connect {remote.name}.")


def _answer(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
