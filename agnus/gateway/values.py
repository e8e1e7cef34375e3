"""What goes into the gateway, and what comes out."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import Any, Generic, Protocol, TypeVar

from agnus.vocabulary import DataTag, Tier

T = TypeVar("T")
Vector = list[float]


@dataclass(frozen=True, kw_only=True)
class Prompt:
    system: str
    user: str
    schema: dict[str, Any]  # the JSON Schema of the reply
    schema_name: str
    # The same for the same question on a retry of the job, which then reuses the replies.
    identity: str = ""


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON Schema


@dataclass(frozen=True, kw_only=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # as the model wrote them: JSON, if all went well


@dataclass(frozen=True, kw_only=True)
class ToolResult:
    text: str
    tags: frozenset[DataTag] = frozenset()  # those that the text itself may not show


class Toolbox(Protocol):
    @property
    def tools(self) -> Sequence[Tool]: ...

    def run(self, calls: Sequence[ToolCall], room: int) -> Sequence[ToolResult]:
        """One result for each call, of about `room` characters in all. It never raises."""


@dataclass(frozen=True, kw_only=True)
class Investigation:
    """Leave for a model to use tools before it answers."""

    toolbox: Toolbox
    instructions: str  # joins the system text, on an endpoint that has tools
    rounds: int  # the most turns that end in tool calls
    # How many questions, with this one, still need an answer from the same budget.
    unanswered: Callable[[], int] = lambda: 1


@dataclass(frozen=True, kw_only=True)
class Usage:
    calls: int = 0  # requests sent, failed ones too
    input_tokens: int = 0
    cached_tokens: int = 0  # of `input_tokens`: read from the provider's cache
    output_tokens: int = 0
    cost: float = 0.0  # in the currency of the endpoint's prices
    is_priced: bool = True  # else `cost` leaves some of it out

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=self.cost + other.cost,
            is_priced=self.is_priced and other.is_priced,
        )


@dataclass(frozen=True, kw_only=True)
class Answer(Generic[T]):
    value: T
    model: str
    usage: Usage
    endpoint: str = ""  # its name
    lacked_tools: bool = False  # it was to investigate, and the endpoint has no tools


class Outcome(StrEnum):
    ANSWERED = "answered"
    FAILED = "failed"


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """One question put to one endpoint, with its retries."""

    endpoint: str
    model: str
    tier: Tier
    purpose: str
    outcome: Outcome


class UnusableReply(Exception):
    """The model answered, but not as asked. The reason is shown to the model and to users."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(eq=False)
class ModelFailed(Exception):
    """No usable answer."""

    message: str  # holds neither the key nor any of the prompt
    _: KW_ONLY
    usage: Usage = field(default_factory=Usage)
    retry_after: float | None = None  # seconds, if the endpoint is away or busy for now
    too_long: bool = False  # less work in one call may succeed
    down: bool = False  # the endpoint would have failed any other prompt too

    @property
    def may_lift(self) -> bool:
        """Whether its cause can go away, and asking again until then costs little or nothing."""
        return not self.too_long and bool(self.down or self.retry_after or not self.usage.calls)


class BudgetSpent(ModelFailed):
    """The request would pass a budget or the limit of calls, so it was not sent."""

    is_monthly = False

    @property
    def may_lift(self) -> bool:
        return self.is_monthly


class EmbeddingFailed(Exception):
    """No usable vectors. The message holds neither the key nor any of the texts."""


@dataclass(eq=False)
class Fault(Exception):
    """One attempt went wrong. It never leaves the gateway."""

    message: str
    _: KW_ONLY
    passing: bool = False  # another attempt may succeed
    wait: float | None = None  # seconds that the endpoint asked for
    too_long: bool = False
    complaint: str | None = None  # what to tell the model about its reply
    down: bool = False


class TimedOut(Fault):
    """The request was sent, and no answer came in time."""


@dataclass(frozen=True, kw_only=True)
class Response:
    status: int
    body: bytes
    retry_after: str | None = None  # the header, as sent
