"""A piece of the team's writing, small enough for one model call."""

import hashlib
from dataclasses import dataclass

from feedback.proposals.propose import Quote
from reviews.models import ReviewThread
from rules.values import RuleContent


@dataclass(frozen=True, kw_only=True)
class Passage:
    source: str  # a guide's path, or how often reviewers said it
    text: str  # with its secrets masked
    digests: tuple[str, ...]  # recorded once the model has read it
    scope: tuple[str, ...] = ()  # of a guide that speaks for one folder
    remarks: tuple[Quote, ...] = ()  # what it is made of, if it is not from a guide
    threads: tuple[ReviewThread, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Discovery:
    content: RuleContent
    quotes: tuple[Quote, ...]
    explanation: str
    confidence: float | None = None


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def plain(text: str) -> str:
    """For comparing quotes, whatever their line breaks, emphasis and letter case."""
    marks = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "*_`")
    return " ".join(text.translate(marks).casefold().split())
