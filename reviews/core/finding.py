"""The one kind of finding that every source makes and every output reads."""

from dataclasses import dataclass, field
from enum import StrEnum
from uuid import UUID, uuid4

from agnus.vocabulary import Category, Severity


class Source(StrEnum):
    STATIC = "static"
    SCANNER = "scanner"
    RULE = "rule"
    MODEL = "model"


@dataclass(frozen=True, kw_only=True)
class Finding:
    file: str
    line: int  # in the new file; 0 for the file as a whole
    end_line: int | None = None
    severity: Severity
    category: Category
    description: str
    suggestion: str | None = None  # advice, in words
    replacement: str | None = None  # code to stand in place of the flagged lines
    evidence: str | None = None  # the code that shows the problem, as the model quoted it
    related_file: str = ""  # where the fault shows, if not on the flagged lines
    related_line: int = 0
    confidence: float | None = None
    source: Source
    rule_id: str | None = None  # an analyser's code (`F821`), or a rule's id
    curated: bool = False  # whether that rule is the team's own

    # Arbitration fills in the rest.
    id: UUID = field(default_factory=uuid4)
    code: str = ""  # the flagged lines, with secrets masked
    occurrence: int = 0  # how many times the same code stands earlier in the file
    twins: int = 0  # how many other lines of the file hold the same code
    surroundings: str = ""  # a hash of the lines around it, to tell equal lines apart
    fingerprint: str = ""
    signature: str = ""
    inline: bool = False  # whether the diff has a place for a comment on it
    dismissed_by: str = ""  # who, with write access, said that it does not apply
    score: float | None = None  # the calibrated chance that the team accepts it
    posting_probability: float = 1.0  # below 1 for a near miss, posted to learn from

    @property
    def blocks(self) -> bool:
        return self.severity.blocks and not self.dismissed_by

    @property
    def protected(self) -> bool:
        """Whether it is said however often the team has dismissed its kind."""
        grave = (self.severity, self.category) == (Severity.CRITICAL, Category.SECURITY)
        return grave or self.curated or self.source is Source.SCANNER

    @property
    def last_line(self) -> int:
        return self.end_line or self.line

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    @property
    def related_place(self) -> str:
        line = f":{self.related_line}" if self.related_line else ""
        return f"{self.related_file}{line}"

    def overlaps(self, other: "Finding", slack: int = 0) -> bool:
        touching = self.line - slack <= other.last_line and other.line - slack <= self.last_line
        return self.file == other.file and touching


def by_importance(finding: Finding) -> tuple[int, float, str, int]:
    """A sort key. A finding with no score comes from a check that does not guess."""
    confidence = 1.0 if finding.confidence is None else finding.confidence
    return finding.severity.rank, -confidence, finding.file, finding.line


class Reason(StrEnum):
    ALREADY_REVIEWED = "already_reviewed"
    BELOW_THRESHOLD = "below_threshold"
    DISMISSED = "dismissed"
    SIMILAR_TO_DISMISSED = "similar_to_dismissed"
    DUPLICATE = "duplicate"
    OUT_OF_SCOPE = "out_of_scope"
    QUOTE_NOT_FOUND = "quote_not_found"
    REFUTED = "refuted"
    SHADOW = "shadow"
    OVER_LIMIT = "over_limit"
    UNKNOWN_FILE = "unknown_file"


@dataclass(frozen=True, kw_only=True)
class Suppressed:
    finding: Finding
    reason: Reason
    detail: str  # the reason as a sentence, with its figures
