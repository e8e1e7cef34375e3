"""One question, put to one endpoint after another until one answers."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from agnus.config.routing import Fallback
from agnus.gateway.ledger import Ledger
from agnus.gateway.routes import Route
from agnus.gateway.values import Answer, BudgetSpent, ModelFailed, T, Usage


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
