"""Which endpoints serve each tier, and what happens when one fails."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from agnus.config.sections import Section
from agnus.vocabulary import Category, Tier


class Share(Section):
    endpoint: str = Field(min_length=1, max_length=100)
    weight: float = Field(default=1, ge=0, le=1_000_000)  # 0: only as a fallback


def _from_name(written: object) -> object:
    return {"endpoint": written} if isinstance(written, str) else written


Shares = tuple[
    Annotated[Share, BeforeValidator(_from_name, json_schema_input_type=str | Share)], ...
]


class Tiers(Section):
    fast: Shares = ()
    standard: Shares = ()
    frontier: Shares = ()

    def __getitem__(self, tier: Tier) -> tuple[Share, ...]:
        shares: tuple[Share, ...] = getattr(self, tier)
        return shares

    @property
    def names(self) -> list[str]:
        return [share.endpoint for tier in Tier for share in self[tier]]


class MinimumTiers(Section):
    style: Tier = Tier.FAST
    logic: Tier = Tier.STANDARD
    security: Tier = Tier.FRONTIER
    compliance: Tier = Tier.FRONTIER

    def __getitem__(self, category: Category | str) -> Tier:
        return Tier(getattr(self, category))


class Fallback(Section):
    enabled: bool = True
    max_retries: int = Field(default=2, ge=0, le=10)  # on each endpoint
    escalation_tier: Tier = Tier.FRONTIER
    skip_seconds: float = Field(default=60, ge=0, le=86_400)  # for an endpoint that is down


class Routing(Section):
    confidence_floor: float = Field(default=0.65, ge=0, le=1)
    minimum_tier: MinimumTiers = MinimumTiers()
    fixed_tier: Tier | None = None  # in place of the classifier's choice
    fallback: Fallback = Fallback()
