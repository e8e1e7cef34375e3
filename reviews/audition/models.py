"""Which models review, and which one judges."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from agnus.config import Budget, Endpoint, OperatorConfig
from agnus.config.routing import Tiers
from agnus.errors import BadInput

MAX_MODELS = 2


@dataclass(frozen=True, kw_only=True)
class Player:
    name: str
    config: OperatorConfig

    @property
    def priced(self) -> bool:
        return any(each.input_price or each.output_price for each in self.config.endpoints)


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
