"""A piece of the team's writing, small enough for one model call, and the rules drafted from it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel, Field, ValidationError

from agnus.diffs.text import storable
from agnus.gateway import Gateway, Prompt, UnusableReply
from agnus.gateway.json_replies import object_with, strict_object
from agnus.text_templates import text_templates
from feedback.proposals.propose import Quote
from reviews.models import ReviewThread
from rules.values import RuleContent

MAX_RULES = 15  # from one passage
MIN_QUOTE = 10
MAX_QUOTE = 1000

_PROMPTS = text_templates("feedback.discovery", "prompts")

_RULE = strict_object(
    **{name: {"type": "string"} for name in ("quote", "statement")},
    **{name: {"type": ["string", "null"]} for name in ("rationale", "category", "severity")},
    scope={"type": ["array", "null"], "items": {"type": "string"}},
    confidence={"type": ["number", "null"]},
)
_SCHEMA = strict_object(rules={"type": "array", "items": _RULE})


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


class _Rule(BaseModel):
    quote: str
    statement: str
    rationale: str | None = None
    category: str | None = None
    severity: str | None = None
    scope: list[str] | None = None
    confidence: float | None = Field(None, ge=0, le=1)


class _Reply(BaseModel):
    rules: list[_Rule]


def draft_rules(
    gateway: Gateway, passage: Passage, known: Sequence[str], deadline: float
) -> list[Discovery]:
    """Raises `ModelFailed`. `known` are statements that must not be drafted again."""
    prompt = Prompt(
        system=_PROMPTS.get_template("system.md").render(most=MAX_RULES),
        user=_PROMPTS.get_template("passage.md").render(passage=passage, known=known),
        schema=_SCHEMA,
        schema_name="discovered_rules",
    )
    return gateway.ask(prompt, partial(_parse, passage), deadline=deadline).value


def _parse(passage: Passage, text: str) -> list[Discovery]:
    written = plain(passage.text)
    try:
        rules = _Reply.model_validate(object_with(text, "rules")).rules
        quoted = [
            r for r in rules if len(plain(r.quote)) >= MIN_QUOTE and plain(r.quote) in written
        ]
        return [_discovery(passage, rule) for rule in quoted[:MAX_RULES]]
    except ValidationError as error:
        first = error.errors()[0]
        raise UnusableReply(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _discovery(passage: Passage, rule: _Rule) -> Discovery:
    fields = rule.model_dump(exclude={"quote", "confidence"}, exclude_none=True)
    if passage.scope:
        fields["scope"] = passage.scope
    quote = Quote(source=passage.source, text=" ".join(storable(rule.quote).split())[:MAX_QUOTE])
    return Discovery(
        content=RuleContent.model_validate(fields),
        quotes=passage.remarks or (quote,),
        explanation=f"Drafted from {passage.source}.",
        confidence=rule.confidence,
    )
