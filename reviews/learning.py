"""What reviews need from the packages above them. `workers.wiring` supplies it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from agnus.config import OperatorConfig, ReviewSettings
from agnus.gateway import Embedder
from agnus.models import Repository
from reviews.core.request import Experience, RoutingWeights
from reviews.models import Review


class FeedbackLinks(Protocol):
    def __call__(self, finding_id: UUID, signal: str) -> str:
        """The address that records `accepted` or `rejected` for a finding."""


@dataclass(frozen=True, kw_only=True)
class Learning:
    links: FeedbackLinks
    experience: Callable[[Repository, ReviewSettings, Embedder], Experience]
    routing_weights: Callable[[Review, OperatorConfig], RoutingWeights]
