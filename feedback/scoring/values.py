"""What calibration learns from."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from agnus.gateway import Vector
from agnus.vocabulary import Category, Severity
from feedback.scoring.resemblance import Precedent

# People ignore good comments too, so four ignored ones weigh as much as one rejection.
IGNORED_WEIGHT = 0.25


class Outcome(StrEnum):
    ACCEPTED = "accepted"  # by a vote or a fix
    REJECTED = "rejected"  # explicitly
    IGNORED = "ignored"  # left as it was at the merge

    @property
    def strength(self) -> float:
        """Silence says less than a vote."""
        return IGNORED_WEIGHT if self is Outcome.IGNORED else 1.0


@dataclass(frozen=True, kw_only=True)
class Comment:
    """What is known of a finding before it is posted."""

    repository: str
    pr_number: int
    description: str
    file: str = ""
    suggestion: str | None = None
    code: str = ""  # its hunk
    has_fix: bool = False
    confidence: float | None = None
    category: Category | None = None
    severity: Severity | None = None
    source: str = ""
    rule_id: str | None = None
    signature: str = ""
    siblings: int = 0  # how many others share its review
    vector: Vector | None = field(default=None, repr=False, hash=False)  # of the description

    @property
    def pull(self) -> tuple[str, int]:
        return self.repository, self.pr_number

    @property
    def blocks(self) -> bool:
        return bool(self.severity and self.severity.blocks)


@dataclass(frozen=True, kw_only=True)
class Label(Comment):
    """A posted comment, and what became of it."""

    id: UUID | str
    outcome: Outcome
    created_at: datetime | None = None
    weight: float = 1.0  # 1 / the probability with which it was posted

    @property
    def accepted(self) -> bool:
        return self.outcome == Outcome.ACCEPTED


@dataclass(frozen=True, kw_only=True)
class Record:
    """How a comment's like fared in its repository. Each number is a sum of `Outcome.strength`."""

    rule_accepted: float = 0
    rule_rejected: float = 0  # ignored ones too
    signature_accepted: float = 0
    signature_rejected: float = 0
    neighbours: tuple[Precedent, ...] = ()  # up to `resemblance.NEIGHBOURS`, in any order


@dataclass(frozen=True, kw_only=True)
class Scored:
    label: Label
    score: float
