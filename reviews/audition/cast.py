"""Which models review and judge, what they may see, and what they may spend."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from agnus.config import (
    Budget,
    Budgets,
    Endpoint,
    OperatorConfig,
    repository_settings,
)
from agnus.config.prices import is_priced
from agnus.config.routing import Tiers
from agnus.errors import BadInput
from agnus.gateway import BudgetSpent, MemoryLedger, Usage
from agnus.gateway.budgets import BudgetHeld, Limits
from agnus.git.worktree import Worktree

MAX_MODELS = 2

SPENT = "The audition's budget has no room for the next request."


@dataclass(frozen=True, kw_only=True)
class Player:
    name: str
    config: OperatorConfig

    @property
    def priced(self) -> bool:
        return all(map(is_priced, self.config.endpoints))


@dataclass(frozen=True, kw_only=True)
class Cast:
    reviewers: tuple[Player, ...]
    judge: Player

    def require_prices(self, budget: Budget) -> None:
        unpriced = [each.name for each in (*self.reviewers, self.judge) if not each.priced]
        if budget.cost is not None and unpriced:
            raise BadInput(
                f"--budget-cost cannot hold, as {unpriced[0]} has no prices. Give its endpoint "
                "input_price and output_price in the operator's file, or use --budget-tokens."
            )


def choose_cast(config: OperatorConfig, models: Sequence[str], judge: str | None) -> Cast:
    if not config.endpoints:
        raise BadInput(
            "An audition needs a model. Set OPENAI_API_KEY for OpenAI, or OPENAI_BASE_URL and "
            "AGNUS_MODEL for another server. --list shows the cases without one."
        )
    if len(set(models)) < len(models) or len(models) > MAX_MODELS:
        raise BadInput("Give --model once, or twice with different names.")
    reviewers = tuple(_alone(config, name, _endpoint(config, name)) for name in models)
    usual = config.endpoints[0].model if len(config.endpoints) == 1 else "as configured"
    reviewers = reviewers or (Player(name=usual, config=config),)
    if judge is not None:
        chosen = _endpoint(config, judge)
    elif (analysing := config.for_analysis()) is not config:
        chosen = analysing.endpoints[0]
    else:  # so that code goes to no server but those named
        chosen = reviewers[0].config.endpoints[0]
    return Cast(reviewers=reviewers, judge=_alone(config, judge or chosen.model, chosen))


def _endpoint(config: OperatorConfig, name: str) -> Endpoint:
    default = config.endpoints[0]
    if named := [each for each in config.endpoints if each.name == name]:
        return named[0]
    if name == default.model:
        return default
    # The prices are another model's.
    kept = {key: value for key, value in default if not key.endswith("_price")}
    try:
        return Endpoint.model_validate(kept | {"model": name})
    except ValidationError:
        raise BadInput(f"{name[:80]!r} is not the name of an endpoint or a model.") from None


def _alone(config: OperatorConfig, name: str, endpoint: Endpoint) -> Player:
    """With nothing to fall back on, or another model's answer would pass for this one's."""
    alone = config.model_copy(update={"endpoints": (endpoint,), "tiers": Tiers()})
    return Player(name=name, config=alone)


def under_present_policy(config: OperatorConfig, worktree: Worktree) -> OperatorConfig:
    """What the team keeps from models today is kept from them in old commits too.

    Raises BadInput if today's `.agnus.yml` is invalid.
    """
    today = repository_settings(config.defaults, worktree.read)
    defaults = config.defaults.keeping(today)
    # The operator's commands, such as ESLint, would load an old commit's configuration.
    return config.model_copy(update={"defaults": defaults, "analysers": ()})


class Purse:
    """One budget for all the requests of an audition."""

    def __init__(self, budget: Budget) -> None:
        self.limits = Limits(budgets=Budgets(per_review=budget))
        self.ledger = MemoryLedger()
        self.closed = False  # no more requests are sent
        self.settled: list[Usage] = []

    @property
    def spent(self) -> Usage:
        return sum(self.settled, Usage())


class Tab(MemoryLedger):
    """The ledger of one review or judgement. A request must fit its budget, and the purse."""

    def __init__(self, purse: Purse) -> None:
        super().__init__()
        self._purse = purse
        self._in_purse: dict[int, int] = {}
        self._settled: list[Usage] = []

    @property
    def spent(self) -> Usage:
        """Unlike a receipt, this has an estimate for what an endpoint does not report."""
        return sum(self._settled, Usage())

    def reserve(self, estimate: Usage, limits: Limits, *, seconds: float) -> int:
        purse = self._purse
        if purse.closed:
            raise BudgetSpent(SPENT)
        own = super().reserve(estimate, limits, seconds=seconds)
        try:
            self._in_purse[own] = purse.ledger.reserve(estimate, purse.limits, seconds=seconds)
        except BudgetSpent as refusal:
            super().settle(own, Usage())
            if isinstance(refusal, BudgetHeld):  # the gateway waits, and asks again
                raise BudgetHeld(SPENT) from None
            purse.closed = True
            raise BudgetSpent(SPENT) from None
        return own

    def settle(self, reservation: int, used: Usage) -> None:
        super().settle(reservation, used)
        self._purse.ledger.settle(self._in_purse.pop(reservation), used)
        self._settled.append(used)
        self._purse.settled.append(used)
