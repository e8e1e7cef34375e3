"""A backtest's result. Proposals store it as JSON, so a new field needs a default."""

from collections import Counter
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel


class Method(StrEnum):
    EXACT = "exact"
    SAMPLE = "sample"  # some reviews, through the model
    NONE = "none"


class Effect(StrEnum):
    REMOVED = "removed"  # a comment that was made, and would not have been
    ADDED = "added"
    KEPT = "kept"


class Place(BaseModel):
    effect: Effect
    review_id: UUID  # its pull request's first
    pr_number: int | None
    file: str
    line: int
    code: str
    # The team's verdict on that comment or, for an added one, on any other comment at its line.
    outcome: str = "unjudged"
    own_evidence: bool = False  # the proposal was drafted from it, so it proves nothing


class Tally(BaseModel):
    removed_rejected: int = 0
    removed_ignored: int = 0
    removed_unjudged: int = 0
    lost_accepted: int = 0
    kept: int = 0
    added: int = 0
    fired_on: int = 0  # pull requests with an added comment

    @classmethod
    def of(cls, places: list[Place]) -> "Tally":
        removed = Counter(place.outcome for place in places if place.effect is Effect.REMOVED)
        added = [place for place in places if place.effect is Effect.ADDED]
        return cls(
            removed_rejected=removed["rejected"],
            removed_ignored=removed["ignored"],
            removed_unjudged=removed["unjudged"],
            lost_accepted=removed["accepted"],
            kept=sum(place.effect is Effect.KEPT for place in places),
            added=len(added),
            fired_on=len({place.review_id for place in added}),
        )


class Backtest(BaseModel):
    method: Method
    summary: str
    caveat: str = ""
    reviews_available: int = 0  # one for each pull request, and each diff sent by API
    reviews_replayed: int = 0
    independent: Tally = Tally()
    own_evidence: Tally = Tally()
    places: list[Place] = []
