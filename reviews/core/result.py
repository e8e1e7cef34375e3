"""What the pipeline returns. Reviews store it as JSON, so a new field needs a default."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from uuid import UUID

from agnus.gateway import Attempt
from agnus.vocabulary import Category, DataTag, Tier, counted, some_of
from reviews.core.coverage import Coverage
from reviews.core.finding import Finding, Suppressed
from reviews.core.walkthrough import Walkthrough


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCOMPLETE = "incomplete"


class Skip(StrEnum):
    IGNORED = "ignored by settings"
    VENDORED = "vendored"
    GENERATED = "generated"
    LOCK_FILE = "lock file"
    MINIFIED = "minified"
    BINARY = "binary"
    SUBMODULE = "submodule"
    NO_CONTENT = "no change to its content"
    ONLY_OUTPUTS = "only a notebook's outputs changed"
    WHOLE_CHANGE = "the pull request is skipped"
    DELETED = "deleted"  # where there is no model to tell


@dataclass(frozen=True, kw_only=True)
class RuleUse:
    id: str
    version: str


@dataclass(frozen=True, kw_only=True)
class Classification:
    category: Category
    score: float  # how clearly the change is of that category
    complexity: float
    touches: tuple[str, ...] = ()
    blast_radius: int = 0
    trusted: bool  # whether the score reaches the floor; if not, it sets no lowest tier
    tier: Tier


@dataclass(frozen=True, kw_only=True)
class FileNote:
    path: str
    reason: str


def named(notes: Iterable[FileNote], most: int = 10) -> list[tuple[str, str]]:
    """Each reason, with the first few of its paths."""
    paths = defaultdict(list)
    for note in notes:
        paths[note.reason].append(note.path)
    return [(reason, some_of(alike, most)) for reason, alike in paths.items()]


@dataclass(frozen=True, kw_only=True)
class RuleNote:
    id: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Rename:
    old_path: str
    path: str


@dataclass(frozen=True, kw_only=True)
class AnalyserRun:
    name: str
    findings: int = 0
    unchecked: tuple[FileNote, ...] = ()
    foreign: tuple[FileNote, ...] = ()  # named like its language, but in another
    error: str | None = None


@dataclass(frozen=True, kw_only=True)
class ContextNote:
    kind: str
    source: str


@dataclass(frozen=True, kw_only=True)
class Lookup:
    """One call of a tool."""

    tool: str
    target: str
    outcome: str


@dataclass(frozen=True, kw_only=True)
class SecondOpinion:
    place: str  # of the finding
    verdict: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class AnswerNote:
    """A comment that went to the model, and what that took."""

    author: str
    finding: UUID | None
    outcome: str
    model: str | None
    lookups: tuple[Lookup, ...]
    model_calls: int
    input_tokens: int
    output_tokens: int
    cost: float
    is_priced: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Receipt:
    base: str | None = None  # what `agnus review` compared with
    files_covered: tuple[str, ...] = ()
    files_skipped: tuple[FileNote, ...] = ()  # not meant to be reviewed
    files_not_covered: tuple[FileNote, ...] = ()  # meant to be, and left for the next review
    files_reformatted: tuple[str, ...] = ()  # only their layout changed, so no model saw them
    files_unchanged: tuple[str, ...] = ()  # covered by an earlier review, so not sent again
    renames: tuple[Rename, ...] = ()
    analysers: tuple[AnalyserRun, ...] = ()
    model: str | None = None  # None: deterministic checks only
    endpoint: str | None = None  # the one that answered
    classification: Classification | None = None
    data_tags: tuple[DataTag, ...] = ()
    attempts: tuple[Attempt, ...] = ()
    context: tuple[ContextNote, ...] = ()  # what the prompt held beside rules and examples
    graph_note: str | None = None
    depth: int = 0  # the most turns in which the model could use tools
    lookups: tuple[Lookup, ...] = ()
    tools_note: str | None = None  # why it had none, where it should have
    second_opinions: tuple[SecondOpinion, ...] = ()
    severity_scale: str | None = None
    model_calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0  # of `input_tokens`
    output_tokens: int = 0
    cost: float = 0.0
    is_priced: bool | None = None  # whether `cost` covers every call; None if it was not recorded
    skip: str = ""  # what `skip` in the settings matched, such as `the label chore`
    is_skipped: bool = False  # it is not if whoever asked for the skip may not override
    rules: tuple[RuleUse, ...] = ()  # checked by pattern, or put in the prompt
    rules_not_checked: tuple[RuleNote, ...] = ()  # blocking ones in scope
    rule_problems: tuple[str, ...] = ()
    examples: tuple[UUID, ...] = ()  # accepted findings that were in the prompt
    embeddings: str | None = None  # their model, or why there were none; None if not needed
    threshold: float  # of the plain filter
    calibrations: tuple[str, ...] = ()  # the versions that scored findings
    gaps: tuple[str, ...] = ()  # why the review is incomplete
    seconds: dict[str, float] = field(default_factory=dict)  # by stage
    answers: tuple[AnswerNote, ...] = ()  # to comments on this head; not in the sums above


def shown_cost(spent: Receipt | AnswerNote) -> str:
    was_free = spent.cost == 0 and spent.input_tokens > 0
    is_known = not was_free if spent.is_priced is None else spent.is_priced
    if is_known:
        return f"{spent.cost:.4f}"
    return f"over {spent.cost:.4f}" if spent.cost else "unknown"


@dataclass(frozen=True, kw_only=True)
class Result:
    findings: tuple[Finding, ...]  # all that are open, earlier ones too, most severe first
    suppressed: tuple[Suppressed, ...]
    resolved: tuple[Finding, ...]  # open before this review, and fixed now
    overview: str  # the model's own words on the change
    walkthrough: Walkthrough = field(default_factory=Walkthrough)
    summary_tags: tuple[DataTag, ...] = ()  # of earlier reviews, whose words those two may keep
    receipt: Receipt
    coverage: Coverage
    retry_after: float | None = None  # seconds, if the model is away or busy for now
    may_finish_later: bool = False  # it is incomplete, for causes that can go away
    silenced: tuple[UUID, ...] = ()  # of `findings`: hidden from a check by a comment, not fixed
    digest: str = ""  # names the reviewed diff by its content
    created: tuple[str, ...] = ()  # the files that the change adds, unless they are empty
    deleted: tuple[str, ...] = ()

    @property
    def tags(self) -> frozenset[DataTag]:
        return frozenset({*self.summary_tags, *self.receipt.data_tags})

    @property
    def verdict(self) -> Verdict:
        if self.receipt.gaps:
            return Verdict.INCOMPLETE
        return Verdict.FAIL if any(finding.blocks for finding in self.findings) else Verdict.PASS

    @property
    def headline(self) -> str:
        blockers = sum(finding.blocks for finding in self.findings)
        others = sum(not finding.dismissed_by for finding in self.findings) - blockers
        counts = {"blocking finding": blockers, "suggestion": others}
        found = " and ".join(counted(number, noun) for noun, number in counts.items() if number)
        if self.receipt.gaps:
            return f"Review incomplete, with {found} so far" if found else "Review incomplete"
        if self.receipt.is_skipped:
            scanned = f", but its secret scan has {found}" if found else ""
            return f"Skipped for {self.receipt.skip}{scanned}"
        nothing = "No open findings" if self.findings else "No findings"
        only = " (deterministic checks only)" if self.receipt.model is None else ""
        return f"{found or nothing}{only}"

    @property
    def summary(self) -> str:
        return " ".join(filter(None, [f"{self.headline}.", *self.receipt.gaps, self.overview]))
