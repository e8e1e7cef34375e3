"""The endpoints that a question may go to, tried one after another until one answers."""

import hashlib
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from agnus.config import Endpoint, OperatorConfig
from agnus.config.routing import Fallback, Share
from agnus.gateway.budgets import BYTES_PER_TOKEN
from agnus.gateway.ledger import Ledger
from agnus.gateway.values import Answer, BudgetSpent, ModelFailed, T, Usage
from agnus.vocabulary import Tier

_RESERVED_TOKENS = 600  # the schema, a note about a bad reply, and the chat's own framing


@dataclass(frozen=True, kw_only=True)
class Route:
    endpoint: Endpoint
    tier: Tier

    @property
    def identity(self) -> str:
        """An endpoint whose address or model is corrected is no longer the dead one."""
        return f"{self.endpoint.name}: {self.endpoint.model} at {self.endpoint.base_url}"


def room(endpoint: Endpoint) -> int:
    """Characters of system and user text together that fit beside the answer."""
    tokens = endpoint.context_window - endpoint.answer_tokens - _RESERVED_TOKENS
    return tokens * BYTES_PER_TOKEN


def routes(
    config: OperatorConfig,
    wanted: Tier,
    key: str,
    usable: Callable[[Endpoint], bool],
    learned: Mapping[str, float] | None = None,
) -> list[Route]:
    named = {endpoint.name: endpoint for endpoint in config.endpoints}
    floor = config.calibration.routing_floor

    def nearest(tier: Tier) -> list[Route]:
        for each in (*list(Tier)[tier.rank :], *reversed(list(Tier)[: tier.rank])):
            shares = _reweighted(_shares(config, each), learned or {}, floor)
            drawn = sorted(shares, key=lambda share: -_draw(share, key))
            endpoints = [named[share.endpoint] for share in drawn]
            if found := [Route(endpoint=one, tier=each) for one in endpoints if usable(one)]:
                return found
        return []

    first, fallback = nearest(wanted), config.routing.fallback
    if not (first and fallback.enabled):
        return first[:1]
    tried = [route.endpoint for route in first]
    return first + [
        route
        for route in nearest(fallback.escalation_tier)
        if route.tier.rank > first[0].tier.rank and route.endpoint not in tried
    ]


def _shares(config: OperatorConfig, tier: Tier) -> tuple[Share, ...]:
    if config.tiers.names:
        return config.tiers[tier]
    return tuple(
        Share(endpoint=endpoint.name, weight=0 if place else 1)
        for place, endpoint in enumerate(config.endpoints)
    )


def _reweighted(shares: Sequence[Share], learned: Mapping[str, float], floor: float) -> list[Share]:
    """The tier's best keeps its weight, and the others at least `floor` of theirs. 0 stays 0."""
    best = max((learned.get(each.endpoint, 1) for each in shares if each.weight), default=1)
    return [
        each.model_copy(
            update={"weight": each.weight * max(learned.get(each.endpoint, 1) / best, floor)}
        )
        for each in shares
    ]


def _draw(share: Share, key: str) -> float:
    """Rendezvous hashing: a change to one endpoint moves no key between two others."""
    digest = hashlib.sha256(f"{share.endpoint}\n{key}".encode(errors="replace")).digest()
    uniform = (int.from_bytes(digest[:6]) + 0.5) / 2**48
    return share.weight / -math.log(uniform)


def first_answer(
    routes: Sequence[Route],
    ask: Callable[[Route], Answer[T]],
    ledger: Ledger,
    fallback: Fallback,
    begun: Collection[str],
) -> Answer[T]:
    """An endpoint that had `begun` to answer before a retry goes first: that much is paid for."""
    dead = ledger.dead() if len(routes) > 1 else frozenset()
    failures: dict[str, ModelFailed] = {}
    usage = Usage()
    for route in sorted(
        routes, key=lambda each: (each.identity not in begun, each.identity in dead)
    ):
        try:
            answer = ask(route)
        except BudgetSpent as spent:
            spent.usage += usage
            raise
        except ModelFailed as failure:
            usage += failure.usage
            failures[route.endpoint.name] = failure
            if failure.down:
                ledger.mark_dead(route.identity, seconds=fallback.skip_seconds)
        else:
            if route.identity in dead:
                ledger.mark_dead(route.identity, seconds=0)
            return replace(answer, usage=usage + answer.usage)
    raise _together(failures, usage)


def _together(failures: dict[str, ModelFailed], usage: Usage) -> ModelFailed:
    if len(failures) == 1:
        return next(iter(failures.values()))
    waits = [each.retry_after for each in failures.values() if each.retry_after is not None]
    return ModelFailed(
        "No endpoint answered. " + " ".join(f"{name}: {why}" for name, why in failures.items()),
        usage=usage,
        retry_after=min(waits, default=None),
        too_long=any(each.too_long for each in failures.values()),
        down=any(each.down for each in failures.values()),
    )
