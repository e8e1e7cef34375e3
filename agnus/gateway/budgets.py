"""What a request costs, and whether it fits the budgets and the limit of calls."""

from dataclasses import dataclass, field, replace

from agnus.config import Budget, Budgets, Endpoint
from agnus.gateway.values import BudgetSpent, Usage
from agnus.vocabulary import counted

BYTES_PER_TOKEN = 3  # on the safe side for code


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
    cost = (read - cached - writes) * endpoint.input_price + written * endpoint.output_price
    for tokens, price in (
        (cached, endpoint.cached_input_price),
        (writes, endpoint.cache_write_price),
    ):
        cost += tokens * (endpoint.input_price if price is None else price)
    return Usage(input_tokens=read, cached_tokens=cached, output_tokens=written, cost=cost / 10**6)


def at_most(endpoint: Endpoint, *, calls: int, read: int, replies: int) -> Usage:
    writes = read if (endpoint.cache_write_price or 0) > endpoint.input_price else 0
    most = priced(endpoint, read=read, written=replies * endpoint.answer_tokens, writes=writes)
    return replace(most, calls=calls)


def out_of_calls(limit: int) -> str:
    return f"The review reached its limit of {counted(limit, 'model call')}."


def has_room(estimate: Usage, limits: Limits, *, review: Balance, month: Balance) -> bool:
    try:
        require_room(estimate, limits, review=review, month=month)
    except BudgetSpent as refusal:
        return isinstance(refusal, BudgetHeld)
    return True


def require_room(estimate: Usage, limits: Limits, *, review: Balance, month: Balance) -> None:
    budgets, calls = limits.budgets, review.spent.calls + review.held.calls + estimate.calls
    if limits.calls is not None and calls > limits.calls:
        raise BudgetSpent(out_of_calls(limits.calls))
    accounts = (
        ("per_review", "this review", budgets.per_review, review),
        ("per_repository_month", "this repository's month", budgets.per_repository_month, month),
    )
    for refusal in (BudgetSpent, BudgetHeld):
        for key, whose, budget, balance in accounts:
            taken = balance.spent + balance.held if refusal is BudgetHeld else balance.spent
            if shortfall := _shortfall(key, budget, taken, estimate):
                spent = refusal(f"The budget for {whose} is spent: {shortfall}.")
                spent.is_monthly = key == "per_repository_month"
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
