"""Which connections signed a webhook. A few secrets are tried, however many are stored."""

from collections.abc import Mapping
from functools import cache

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from agnus.forges import webhooks
from agnus.forges.claims import Claim, claim_of
from agnus.forges.values import ForgeKind
from agnus.models import Connection, Repository

# Several forges can each have a repository of one id, or an owner of one name.
MAX_NAMESAKES = 4


def signers_of(kind: ForgeKind, headers: Mapping[str, str], body: bytes) -> list[Connection]:
    reader, claim = webhooks(kind), claim_of(headers, body)
    connections = Connection.objects.filter(kind=kind).defer("token", "private_key")
    signs = cache(lambda secret: reader.is_signed(headers, body, secret))
    for candidates in (_named, _spare):
        if found := [each for each in candidates(connections, claim) if signs(each.webhook_secret)]:
            return found
    return []


def _named(connections: QuerySet[Connection], claim: Claim) -> list[Connection]:
    """Those of the id, which outlasts a rename or a transfer, of the name, and of its owner."""
    if not claim.name:
        return []
    name, holders = claim.name.lower(), set[int]()
    if claim.forge_id:
        same_id = Repository.objects.filter(forge_id=claim.forge_id)
        closest = same_id.alias(fits=Q(name__iexact=name)).order_by("-fits")[:MAX_NAMESAKES]
        for pair in closest.values_list("connection", "former_connection"):
            holders.update(filter(None, pair))
    named = connections.alias(lower=Lower("target"), holds=Q(pk__in=holders or [0])).filter(
        Q(pk__in=holders) | Q(lower__in=[name, name.partition("/")[0]])
    )
    return list(named.order_by("-holds", "-pk")[: 2 * MAX_NAMESAKES])


def _spare(connections: QuerySet[Connection], claim: Claim) -> list[Connection]:
    """An App also reports on what is not connected, and a hook just installed may be tried out."""
    newest = connections.order_by("-pk")
    apps = newest.exclude(app_id="")
    app = apps.filter(app_id=claim.app_id).first() if claim.app_id else apps.first()
    return list(filter(None, {app, newest.first()}))
