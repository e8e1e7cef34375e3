"""What the pipeline is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agnus.config import OperatorConfig, ReviewSettings
from agnus.diffs import Change
from agnus.gateway import Gateway
from agnus.vocabulary import Category
from reviews.pipeline.context import CodeGraph, ModuleHistory
from reviews.pipeline.coverage import Coverage
from reviews.pipeline.experience import Experience
from reviews.pipeline.findings import Finding, Reason
from reviews.pipeline.result import Result
from rules.values import Standard

RoutingWeights = Mapping[Category, Mapping[str, float]]  # of each endpoint, by its name


@dataclass(frozen=True, kw_only=True)
class History:
    """What earlier reviews of the same pull request left."""

    coverage: Coverage = field(default_factory=Coverage)
    open: tuple[Finding, ...] = ()
    resolved: tuple[Finding, ...] = ()
    held_back: tuple[Finding, ...] = ()  # over the comment limit when they were found
    overview: str = ""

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
    model_ban: str = ""  # why nothing may be sent to a model, if that is so
    deadline: float | None = None  # by `time.monotonic`

    @property
    def scale(self) -> str:
        """A block costs a person a round trip, and an agent next to nothing."""
        return self.settings.severity_scale or ("strict" if self.for_agent else "harm")
