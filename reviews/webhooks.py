"""`POST /api/webhooks/<forge>`: check, store, answer. Workers do the rest."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from uuid import uuid4

from django.db import OperationalError, transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from agnus.api.errors import status_of
from agnus.errors import BadInput, Conflict
from agnus.forges import traits, webhooks
from agnus.forges.values import (
    ChecksRestarted,
    Claim,
    Commented,
    Event,
    ForgeKind,
    MergeQueued,
    PullChanged,
    PullClosed,
    PullEdited,
    RemoteRepository,
    by_age,
)
from agnus.models import Connection, Repository
from agnus.repositories.identity import by_id, register_remote
from reviews.jobs.commands import is_of_use, queue_commands
from reviews.jobs.merge_queue import queue_merge_group
from reviews.models import Delivery, Review
from reviews.requests import note_closed, restate_for_run, review_edit, review_head

# Which connections signed a webhook. A few secrets are tried, however many are stored.
# Several forges can each have a repository of one id, or an owner of one name.
MAX_NAMESAKES = 4


def signers_of(kind: ForgeKind, headers: Mapping[str, str], body: bytes) -> list[Connection]:
    reader = webhooks(kind)
    claim = reader.claim(headers, body)
    connections = Connection.objects.filter(kind=kind).defer("token", "private_key")
    signs = cache(lambda secret: reader.is_signed(headers, body, secret))
    for candidates in (_named, _spare):
        if found := [each for each in candidates(connections, claim) if signs(each.webhook_secret)]:
            return found
    return []


def _named(connections: QuerySet[Connection], claim: Claim) -> list[Connection]:
    """Those of the id, which outlasts a rename or a transfer, of the name, and of its groups."""
    if not claim.name:
        return []
    name, holders = claim.name.lower(), set[int]()
    if claim.forge_id:
        same_id = Repository.objects.filter(forge_id=claim.forge_id)
        closest = same_id.alias(fits=Repository.at(name)).order_by("-fits")[:MAX_NAMESAKES]
        for pair in closest.values_list("connection", "former_connection"):
            holders.update(filter(None, pair))
    groups = accumulate(name.split("/"), "{}/{}".format)
    named = connections.alias(lower=Lower("target"), holds=Q(pk__in=holders or [0])).filter(
        Q(pk__in=holders) | Q(lower__in=list(groups))
    )
    return list(named.order_by("-holds", "-pk")[: 2 * MAX_NAMESAKES])


def _spare(connections: QuerySet[Connection], claim: Claim) -> list[Connection]:
    """An App also reports on what is not connected, and a hook just installed may be tried out."""
    newest = connections.order_by("-pk")
    apps = newest.exclude(app_id="")
    app = apps.filter(app_id=claim.app_id).first() if claim.app_id else apps.first()
    return list(filter(None, {app, newest.first()}))


@csrf_exempt
@require_POST
def receive(request: HttpRequest, kind: ForgeKind) -> HttpResponse:
    reader, headers, body = webhooks(kind), request.headers, request.body
    try:
        if not (signers := signers_of(kind, headers, body)):
            return _answer(401, "The signature is missing, or matches no connection's secret.")
        event = reader.event(headers, body)
        if event is None or (isinstance(event, Commented) and not is_of_use(event.comment)):
            return _answer(200, "Ignored: Agnus has no use for this event.")
        return _accept(signers, event, reader.delivery_id(headers)[:100] or str(uuid4()))
    except BadInput as error:
        return _answer(200 if traits(kind).counts_refusals else status_of(error), str(error))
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
    for mended in (each for each in signers if each.webhook_fault):
        Connection.objects.filter(pk=mended.pk).update(webhook_fault="")
    if review := _act_on(event, repository):
        return JsonResponse({"id": review.pk, "status": review.status}, status=202)
    return _answer(202, "Received.")


def _act_on(event: Event, repository: Repository) -> Review | None:
    match event:
        case PullChanged(pull=remote, sender=sender):
            return review_head(repository, remote, sender)
        case PullEdited():
            review_edit(repository, event)
        case PullClosed(pull=remote):
            note_closed(repository, remote)
        case Commented():
            queue_commands(repository, event.number, event.comment)
        case ChecksRestarted():
            restate_for_run(repository, event.run)
        case MergeQueued(sha=sha):
            queue_merge_group(repository, sha)
    return None


def _repository(signers: Sequence[Connection], remote: RemoteRepository) -> Repository | None:
    """Ours, if a signer has a right to speak for it. An owner's new repository is added."""
    connected = Repository.objects.select_related("organisation")
    known = connected.filter(connection__in=signers, forge_id=remote.forge_id).first()
    same_branch = known and remote.default_branch in ("", known.default_branch)
    if known and same_branch and (known.path, known.private) == (remote.name, remote.private):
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
    if own.path.lower() != remote.name.lower():
        raise Conflict(
            f"Another connection has this repository. If it moved, connect {remote.name} again."
        )
    return own


def _check_name(known: Repository, remote: RemoteRepository, signers: Sequence[Connection]) -> None:
    """Whether this delivery may take the name from the repository that has it."""
    others = Repository.objects.exclude(pk=known.pk).exclude(forge_id=None)
    here = Q(connection=None) | Q(connection__base_url__in=[each.base_url for each in signers])
    if not (holder := others.filter(here, Repository.at(remote.name)).first()):
        return
    # Ids grow, and deliveries can be late or repeated.
    if not known.connection and by_age(holder.forge_id or "") > by_age(remote.forge_id):
        raise Conflict(f"This event is from an earlier repository named {remote.name}.")
    if not any(each == holder.connection or each.covers(remote.name) for each in signers):
        raise Conflict(f"Another repository has this name. If it is gone, connect {remote.name}.")


def _answer(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)
