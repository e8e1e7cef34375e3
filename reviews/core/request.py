"""What the pipeline is given: the change, the code around it, and the team's experience."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol
from uuid import UUID

from agnus.config import OperatorConfig, ReviewSettings
from agnus.diffs import Change, FileDiff
from agnus.gateway import Gateway, Vector
from agnus.vocabulary import Category, DataTag
from reviews.core.coverage import Coverage
from reviews.core.finding import Finding, Reason, Suppressed
from reviews.core.result import Result
from reviews.core.walkthrough import Walkthrough
from rules.values import Standard


class SnippetKind(StrEnum):
    CALLER = "caller"
    CALLEE = "callee"
    NEIGHBOUR = "neighbour"
    REVIEW_THREAD = "review_thread"
    COMMIT_MESSAGE = "commit_message"
    DESIGN_DOC = "design_doc"
    GUIDE = "guide"
    OWN_COMMIT = "own_commit"
    ISSUE = "issue"


@dataclass(frozen=True, kw_only=True)
class Snippet:
    """Raw text. The pipeline masks it, and leaves it out if settings or policy forbid it."""

    kind: SnippetKind
    source: str  # for people: `app/cart.py:12`, `#41 on app/cart.py`, a short commit id
    path: str = ""  # the file that it comes from or is about
    line: int = 0  # of its first line, if it is code
    about: str = ""  # why it is here: `calls total(), whose signature changed`
    text: str
    tags: frozenset[DataTag] = frozenset()  # inherited from where it was stored


@dataclass(frozen=True, kw_only=True)
class Survey:
    symbols: tuple[str, ...] = ()  # those that the change touches
    blast_radius: int = 0  # other symbols that call them, directly or at one remove
    snippets: tuple[Snippet, ...] = ()  # most useful first
    note: str | None = None  # why it is partial, such as an index that is still being built


class CodeGraph(Protocol):
    """The code of one change's head."""

    def survey(self, files: Sequence[FileDiff]) -> Survey: ...

    def functions(self, path: str) -> Sequence[range]:
        """The lines of each function in a changed file."""


class ModuleHistory(Protocol):
    def snippets(self, files: Sequence[FileDiff]) -> Sequence[Snippet]:
        """Most useful first. The pipeline keeps as many as the settings allow."""

    def guides(self, files: Sequence[FileDiff]) -> Sequence[Snippet]:
        """The team's guides for these files, the nearest first."""

    def own_messages(self) -> Sequence[Snippet]:
        """Of the change's own commits, the oldest first."""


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


RoutingWeights = Mapping[Category, Mapping[str, float]]  # of each endpoint, by its name


@dataclass(frozen=True, kw_only=True)
class History:
    """What earlier reviews of the same pull request left."""

    coverage: Coverage = field(default_factory=Coverage)
    open: tuple[Finding, ...] = ()
    resolved: tuple[Finding, ...] = ()
    held_back: tuple[Finding, ...] = ()  # over the comment limit when they were found
    overview: str = ""
    walkthrough: Walkthrough = field(default_factory=Walkthrough)
    tags: frozenset[DataTag] = frozenset()  # of the reviews that wrote those two

    def after(self, result: Result) -> "History":
        """What the next review starts from."""
        still_open = {finding.id for finding in result.findings}
        resolved = (*self.resolved, *result.resolved)
        return History(
            coverage=result.coverage,
            open=result.findings,
            resolved=tuple(finding for finding in resolved if finding.id not in still_open),
            held_back=tuple(s.finding for s in result.suppressed if s.reason is Reason.OVER_LIMIT),
            overview=result.overview,
            walkthrough=result.walkthrough,
            tags=result.tags,
        )


@dataclass(frozen=True, kw_only=True)
class Request:
    change: Change
    settings: ReviewSettings
    gateway: Gateway
    config: OperatorConfig = field(default_factory=OperatorConfig)
    repository: str | None = None  # `owner/name`, for policies
    graph: CodeGraph | None = None
    module_history: ModuleHistory | None = None
    linked_issues: Callable[[], Sequence[Snippet]] = tuple  # it calls the forge
    max_model_calls: int = 20
    history: History = field(default_factory=History)
    standards: Sequence[Standard] = ()
    rule_problems: tuple[str, ...] = ()  # for the receipt
    lost_rules: tuple[str, ...] = ()  # the files whose problems may hide a rule
    experience: Experience | None = None
    routing_weights: RoutingWeights = field(default_factory=dict)
    from_scratch: bool = False  # show the model the whole change, even what it has seen
    converging: bool = False  # a later round of a fix loop: judge the fix, and nothing else
    for_agent: bool = False  # a coding agent will fix what is found
    is_skipped: bool = False  # it gets the secret scan alone
    model_ban: str = ""  # why nothing may be sent to a model, if that is so
    deadline: float | None = None  # by `time.monotonic`

    @property
    def scale(self) -> str:
        """A block costs a person a round trip, and an agent next to nothing."""
        return self.settings.severity_scale or ("strict" if self.for_agent else "harm")
