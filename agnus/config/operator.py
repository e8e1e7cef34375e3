"""What the operator's file may hold."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Literal, Self, TypeVar

from pydantic import Field, ValidationInfo, field_validator

from agnus.config.analysers import CommandAnalyser
from agnus.config.cautions import cautions
from agnus.config.compliance import Compliance
from agnus.config.endpoints import EmbeddingSettings, Endpoint
from agnus.config.forge_limits import ForgeLimits
from agnus.config.orchestrator import Orchestrator
from agnus.config.prices import is_priced
from agnus.config.review import ReviewSettings
from agnus.config.routing import Routing, Tiers
from agnus.config.sections import Budgets, CalibrationSettings, Section
from agnus.environment import setting
from agnus.errors import BadInput
from agnus.vocabulary import DataTag

Preset = Literal["open-source", "regulated", "legacy", "prototype"]

# Starting points. Any key that the file gives wins.
PRESETS: dict[Preset, dict[str, dict[str, object]]] = {
    "open-source": {
        "routing": {"fixed_tier": "fast"},
        "defaults": {"precision_threshold": 0.85},
    },
    "regulated": {
        "compliance": {
            "gdpr": {"transfer_restriction": True},
            "hipaa": {"baa_required": True, "min_necessary_access": True},
            "diff_retention_days": 30,
        },
        "defaults": {"second_look": "all"},
    },
    "legacy": {
        "routing": {"fallback": {"max_retries": 3}},
        "defaults": {
            "context": {"max_snippets": 10, "max_tokens": 12_000},
            "feedback": {"dismissal_limit": 1, "examples": 10},
        },
    },
    "prototype": {
        "routing": {"fixed_tier": "frontier"},
        "defaults": {
            "precision_threshold": 0.5,
            "max_comments": 15,
            "second_look": "off",
            "depth": 0,
        },
    },
}

Named = TypeVar("Named", Endpoint, CommandAnalyser)


class OperatorConfig(Section):
    # These two come first: later fields are laid over them.
    preset: Preset | None = None
    orchestrator: Orchestrator = Orchestrator()
    endpoints: tuple[Endpoint, ...] = ()
    tiers: Tiers = Tiers()
    routing: Routing = Field(default=Routing(), validate_default=True)
    budgets: Budgets = Budgets()
    forge_limits: tuple[ForgeLimits, ...] = ()
    compliance: Compliance = Field(default=Compliance(), validate_default=True)
    analysers: tuple[CommandAnalyser, ...] = ()
    embeddings: EmbeddingSettings = EmbeddingSettings()
    calibration: CalibrationSettings = CalibrationSettings()
    defaults: ReviewSettings = Field(default=ReviewSettings(), validate_default=True)
    max_model_calls: int = Field(default=20, ge=1)  # for one review
    # Drafts rules from corrections: one of `endpoints` by name, or an endpoint of its own.
    analysis: Endpoint | str | None = None

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(cautions(self))

    def require_prices(self) -> None:
        """A budget in money would not limit a model whose price is unknown."""
        if all(budget.cost is None for _, budget in self.budgets):
            return
        for each in (*self.endpoints, *self.for_analysis().endpoints):
            if not is_priced(each):
                raise BadInput(
                    f"A budget in money cannot hold, as the price of {each.model} at the endpoint "
                    f"{each.name!r} is not known. Set its `input_price` and `output_price`, or "
                    "give the budget in tokens."
                )

    def tags_for(
        self, repository_name: str | None, paths: Iterable[str], settings: ReviewSettings
    ) -> frozenset[DataTag]:
        """The tags that policy gives, whatever the content."""
        listed = list(paths)
        # Each is matched on its own, so that a repository's `!pattern` undoes only its own.
        sources = (self.compliance.paths, self.defaults, settings)
        by_name = self.compliance.repositories.tags(repository_name)
        return by_name.union(*(source.tags(listed) for source in sources))

    def for_analysis(self) -> Self:
        """With the analysis model as the only one. By default that is the model that reviews."""
        chosen = [each for each in self.endpoints if each.name == self.analysis]
        if isinstance(self.analysis, Endpoint):
            chosen = [self.analysis]
        elif not chosen and self.endpoints and (model := setting("AGNUS_ANALYSIS_MODEL")):
            chosen = [self.endpoints[0].model_copy(update={"model": model})]
        alone = {"endpoints": tuple(chosen), "tiers": Tiers()}
        return self.model_copy(update=alone) if chosen else self

    @field_validator("routing", "compliance", "defaults")
    @classmethod
    def _over_preset_and_orchestrator(cls, own: Section, info: ValidationInfo) -> Section:
        name, preset = str(info.field_name), info.data.get("preset")
        block = info.data.get("orchestrator", Orchestrator())
        respelled = own.model_validate(block.respelled().get(name, {}))
        if twice := own.disagreements(respelled):
            raise ValueError(f"{twice[0]} has another value under `orchestrator`. Keep one")
        start = own.model_validate(PRESETS[preset].get(name, {}) if preset else {})
        return start.under(respelled).under(own)

    @field_validator("tiers")
    @classmethod
    def _known_endpoints(cls, tiers: Tiers, info: ValidationInfo) -> Tiers:
        for name in tiers.names:
            _require_endpoint(name, info)
        for tier, shares in tiers:
            if len({share.endpoint for share in shares}) < len(shares):
                raise ValueError(f"{tier} lists an endpoint twice")
        return tiers

    @field_validator("analysis")
    @classmethod
    def _known_endpoint(
        cls, chosen: Endpoint | str | None, info: ValidationInfo
    ) -> Endpoint | str | None:
        if isinstance(chosen, str):
            _require_endpoint(chosen, info)
        return chosen

    @field_validator("endpoints", "analysers")
    @classmethod
    def _distinct_names(cls, items: tuple[Named, ...], info: ValidationInfo) -> tuple[Named, ...]:
        names = [item.name for item in items]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"Two {info.field_name} are named {repeated[0]!r}")
        return items


def _require_endpoint(name: str, info: ValidationInfo) -> None:
    names = [each.name for each in info.data.get("endpoints", ())]
    if name not in names:
        hint = "".join(f". Did you mean {close}?" for close in get_close_matches(name, names, n=1))
        raise ValueError(f"No endpoint is named {name!r}{hint}")
