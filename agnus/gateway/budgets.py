"""What a request costs, and whether it fits the budgets and the limit of calls."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from agnus.config import Budget, Budgets, Endpoint
from agnus.config.prices import cost_of
from agnus.gateway.values import BudgetSpent, Usage
from agnus.vocabulary import counted

BYTES_PER_TOKEN = 3  # on the safe side for code
ACCOUNTS = {
    "per_review": "this review",
    "per_repository_month": "this repository's month",
    "per_organisation_month": "this organisation's month",
    "per_installation_month": "this installation's month",
}


class BudgetHeld(BudgetSpent):
    """There may be room once the requests under way have settled."""


@dataclass(frozen=True, kw_only=True)
class Limits:
    budgets: Budgets = field(default_factory=Budgets)
    calls: int | None = None  # every request counts, whatever came of it


@dataclass(frozen=True, kw_only=True)
class Balance:
    spent: Usage = field(default_factory=Usage)
    held: Usage = field(default_factory=Usage)  # by requests under way


def tokens_in(text: str) -> int:
    return -(-len(text.encode(errors="replace")) // BYTES_PER_TOKEN)


def priced(
    endpoint: Endpoint, *, read: int, written: int, cached: int = 0, writes: int = 0
) -> Usage:
    """Of those that were `read`, some came from the provider's cache and some `writes` went in."""
    cached = min(cached, read)
    writes = min(writes, read - cached)
    cost = cost_of(endpoint, read=read, written=written, cached=cached, writes=writes)
    return Usage(
        input_tokens=read,
        cached_tokens=cached,
        output_tokens=written,
        cost=cost or 0.0,
        is_priced=cost is not None,
    )


def at_most(endpoint: Endpoint, *, calls: int, read: int, replies: int) -> Usage:
    written = replies * endpoint.answer_tokens
    ways = (priced(endpoint, read=read, written=written, writes=each) for each in (0, read))
    return replace(max(ways, key=lambda each: each.cost), calls=calls)


def out_of_calls(limit: int) -> str:
    return f"The review reached its limit of {counted(limit, 'model call')}."


def has_room(estimate: Usage, limits: Limits, balances: Mapping[str, Balance]) -> bool:
    try:
        require_room(estimate, limits, balances)
    except BudgetSpent as refusal:
        return isinstance(refusal, BudgetHeld)
    return True


def require_room(estimate: Usage, limits: Limits, balances: Mapping[str, Balance]) -> None:
    """`balances` go by the keys of `Budgets`. One that nothing limits may be missing."""
    review = balances.get("per_review", Balance())
    calls = review.spent.calls + review.held.calls + estimate.calls
    if limits.calls is not None and calls > limits.calls:
        raise BudgetSpent(out_of_calls(limits.calls))
    if not estimate.is_priced and any(each.cost is not None for _, each in limits.budgets):
        unknown = BudgetSpent("A budget in money cannot hold, as the model's price is not known.")
        unknown.is_monthly = True  # so it is tried again, once someone has set the price
        raise unknown
    for refusal in (BudgetSpent, BudgetHeld):
        for key, balance in balances.items():
            taken = balance.spent + balance.held if refusal is BudgetHeld else balance.spent
            if shortfall := _shortfall(key, getattr(limits.budgets, key), taken, estimate):
                spent = refusal(f"The budget for {ACCOUNTS[key]} is spent: {shortfall}.")
                spent.is_monthly = key != "per_review"
                raise spent


def _shortfall(key: str, budget: Budget, taken: Usage, estimate: Usage) -> str | None:
    for unit, limit, used, wanted in (
        ("tokens", budget.tokens, taken.tokens, estimate.tokens),
        ("cost", budget.cost, taken.cost, estimate.cost),
    ):
        if limit is not None and used + wanted > limit:
            limit_, used_, wanted_ = (f"{round(each, 6):,}" for each in (limit, used, wanted))
            return (
                f"budgets.{key}.{unit} is {limit_}, with {used_} used, and the next request could "
                f"take {wanted_}"
            )
    return None
