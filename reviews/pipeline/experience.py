"""What the pipeline can learn from a team's verdicts, if it is given them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from agnus.gateway import Vector
from agnus.vocabulary import DataTag
from reviews.pipeline.findings import Finding, Suppressed


def may_be_hidden(finding: Finding) -> bool:
    """By anything learned. Hiding a blocker would pass the review with nobody's name on that."""
    return not (finding.severity.blocks or finding.protected)


@dataclass(frozen=True, kw_only=True)
class Example:
    """A comment that the team accepted."""

    id: UUID
    file: str
    description: str
    code: str
    tags: frozenset[DataTag] = frozenset()  # of the review that it comes from

    @property
    def size(self) -> int:
        """In a prompt, which shows this much of it."""
        return len(self.file) + len(self.description[:500]) + len(self.code[:300])


@dataclass(frozen=True, kw_only=True)
class Estimate:
    score: float  # the chance that the team accepts a finding
    threshold: float
    calibration: str  # the version that gave both


class Experience(Protocol):
    def has_examples(self) -> bool: ...

    def examples(self, passages: Sequence[Vector]) -> Sequence[Example]:
        """Those closest to any of these parts of a diff."""

    def dismissed(
        self, findings: Sequence[Finding], vectors: Mapping[str, Vector]
    ) -> Sequence[Suppressed]:
        """Those that the team does not want. `vectors` has descriptions, where it can."""

    def estimates(
        self, remarks: Sequence[Finding], vectors: Mapping[str, Vector]
    ) -> Mapping[UUID, Estimate]:
        """For those of the model's findings that a calibration decides on."""
