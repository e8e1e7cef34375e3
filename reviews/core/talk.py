"""A comment that is put to the model, and what comes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from agnus.gateway import Usage
from agnus.vocabulary import DataTag
from reviews.core.finding import Finding
from reviews.core.result import Lookup


class Outcome(StrEnum):
    ANSWERED = "answered"
    WITHDRAWN = "withdrawn"
    AGREED = "agreed"  # that the finding is wrong, with someone who cannot have it withdrawn
    HELD = "held"
    NOTED = "noted"  # an objection that it has answered before, or to a finding that is over
    SILENT = "silent"
    DESCRIBED = "described"
    FAILED = "failed"


# Of comments that give a reason against a finding. One that no model read may well give one.
OBJECTIONS = (Outcome.WITHDRAWN, Outcome.AGREED, Outcome.HELD, Outcome.NOTED, Outcome.FAILED)


@dataclass(frozen=True, kw_only=True)
class Message:
    """Raw text. The pipeline masks it."""

    author: str
    text: str
    is_ours: bool = False
    is_asking: bool = False  # the one to answer


@dataclass(frozen=True, kw_only=True)
class Question:
    identity: str  # the same on a retry
    messages: Sequence[Message] = ()
    asked: bool = False  # by a command, so that silence is no answer
    findings: Sequence[Finding] = ()  # those of its thread
    others: Sequence[Finding] = ()  # open elsewhere on the pull request
    path: str = ""  # where its thread is
    line: int = 0


@dataclass(frozen=True, kw_only=True)
class Response:
    """Masked. It is stored as JSON, so a new field needs a default."""

    outcome: Outcome
    text: str = ""
    title: str = ""  # with `text`, for the pull request
    finding: str = ""  # the id of the one that it is about, as far as the model gave it
    # The code that it shows, as it is in the file.
    file: str = ""
    line: int = 0
    code: str = ""
    convention: str = ""  # a rule of the team's that the comment states
    model: str | None = None
    usage: Usage = field(default_factory=Usage)
    lookups: tuple[Lookup, ...] = ()
    tags: tuple[DataTag, ...] = ()
