"""Having the model classify some evidence and draft the change."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from agnus.diffs.text import storable
from agnus.gateway import Gateway, ModelFailed, Prompt, UnusableReply
from agnus.gateway.json_replies import object_with, strict_object
from agnus.jobs import Lease
from agnus.limits.ledger import DatabaseLedger
from agnus.redaction.secrets import mask_secrets
from agnus.repositories.settings import config_for
from agnus.text_templates import text_templates
from feedback.corrections.clusters import Case
from feedback.models import AnalysisType, Judgement
from feedback.proposals.evidence import Ground, tags_of_evidence
from rules.matches import flaw_of, matches_code
from rules.models import Rule
from rules.patterns.languages import grammar_of
from rules.values import RuleContent, RuleStatus, data_tags_of, inheriting

SHOWN_CASES = 5
MAX_EXAMPLE = 600
NO_LESSON = "none"

_PROMPTS = text_templates("feedback.proposals", "prompts")

_SCOPE_FIELDS = {"scope", "tags", "severity"}
_TEXTS = ("statement", "rationale", "category", "severity", "pattern", "language", "explanation")
_PROPERTIES: dict[str, Any] = {
    "analysis_type": {"type": "string", "enum": [*AnalysisType.values, NO_LESSON]},
    "matched_rule_ids": {"type": "array", "items": {"type": "string"}},
    **{name: {"type": ["string", "null"]} for name in _TEXTS},
    **{
        name: {"type": ["array", "null"], "items": {"type": "string"}} for name in ("scope", "tags")
    },
    "confidence": {"type": ["number", "null"]},
}
_SCHEMA = strict_object(**_PROPERTIES)

MAX_DRAFTS = 25
BACKTEST_RESERVE_SECONDS = 600

NO_MODEL = "Waiting for a model: drafting a rule needs one, and none is configured."
NO_ROOM = "Waiting its turn: this run reached its limit of drafts."
FAILED = "Waiting for the next run: "


@dataclass(frozen=True, kw_only=True)
class Draft:
    type: AnalysisType | None  # None: the evidence calls for no change
    content: RuleContent | None = None
    rule: Rule | None = None  # the one to change
    matched_rule_ids: tuple[str, ...] = ()
    explanation: str = ""
    confidence: float | None = None

    @property
    def why_no_change(self) -> str:
        return f"No change to the rules is called for. {self.explanation}".strip()


class _Reply(BaseModel):
    analysis_type: str = Field(validation_alias=AliasChoices("analysis_type", "type"))
    matched_rule_ids: list[str] | None = None
    statement: str | None = Field(
        None, validation_alias=AliasChoices("statement", "candidate_statement")
    )
    rationale: str | None = None
    category: str | None = None
    severity: str | None = None
    scope: list[str] | None = None
    tags: list[str] | None = None
    pattern: str | None = None
    language: str | None = None
    explanation: str | None = None
    confidence: float | None = Field(None, ge=0, le=1)

    @field_validator("analysis_type")
    @classmethod
    def _known(cls, written: str) -> str:
        return written if written.lower() == NO_LESSON else AnalysisType(written.lower())


def draft_change(
    gateway: Gateway,
    rules: Sequence[Rule],
    *,
    cases: Sequence[Case] = (),
    judgements: Sequence[Judgement] = (),
    deadline: float | None = None,
) -> Draft:
    """Raises `ModelFailed`. With `judgements`, the first of `rules` is the one they are about."""
    system = _PROMPTS.get_template("system.md").render()
    evidence = _PROMPTS.get_template("evidence.md")
    for shown in range(SHOWN_CASES, 0, -1):
        user = evidence.render(
            rules=rules, cases=cases[:shown], total=len(cases), judgements=judgements
        )
        if len(system) + len(user) <= gateway.prompt_budget:
            break
    prompt = Prompt(
        system=system, user=mask_secrets(user), schema=_SCHEMA, schema_name="rule_change"
    )
    return gateway.ask(prompt, partial(_parse, rules, cases), deadline=deadline).value


def _parse(rules: Sequence[Rule], cases: Sequence[Case], text: str) -> Draft:
    try:
        reply = _Reply.model_validate(object_with(text, "analysis_type", "type"))
        known = {rule.pk: rule for rule in rules}
        matched = tuple(pk for pk in reply.matched_rule_ids or () if pk in known)
        draft = Draft(
            type=None,
            matched_rule_ids=matched,
            explanation=storable(reply.explanation or "")[:1000],
            confidence=reply.confidence,
        )
        if not isinstance(kind := reply.analysis_type, AnalysisType):
            return draft
        if kind is not AnalysisType.NEW_RULE and not matched:
            raise UnusableReply("matched_rule_ids must name the existing rule to change.")
        rule = None if kind is AnalysisType.NEW_RULE else known[matched[0]]
        content = _content(reply, kind, rule, cases)
    except ValidationError as error:
        first = error.errors()[0]
        raise UnusableReply(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    if rule and content == rule.content:
        return draft
    return replace(draft, type=kind, rule=rule, content=content)


def _content(
    reply: _Reply, kind: AnalysisType, rule: Rule | None, cases: Sequence[Case]
) -> RuleContent:
    wanted = _SCOPE_FIELDS if kind is AnalysisType.ADJUST_SCOPE else set(RuleContent.model_fields)
    changes = reply.model_dump(include=wanted - {"pattern", "language"}, exclude_none=True)
    base = rule.content.model_dump() if rule else _examples(cases)
    content = RuleContent.model_validate({**base, **changes, "status": RuleStatus.ACTIVE})
    if kind is AnalysisType.ADJUST_SCOPE:
        return content
    return _with_proven_pattern(content, reply, cases) or content


def _examples(cases: Sequence[Case]) -> dict[str, list[str]]:
    sides = [(case.edit.lines("-"), case.edit.lines("+")) for case in cases]
    short = [pair for pair in sides if all(0 < len(code.strip()) <= MAX_EXAMPLE for code in pair)]
    return {"bad_examples": [short[0][0]], "good_examples": [short[0][1]]} if short else {}


def _with_proven_pattern(
    content: RuleContent, reply: _Reply, cases: Sequence[Case]
) -> RuleContent | None:
    """A drafted pattern must match each original, and none of the corrected code."""
    if not (reply.pattern and cases):
        return None
    grammars = (grammar_of(path) for case in cases for path in case.correction.file_paths)
    language = reply.language or content.language or next(filter(None, grammars), "")
    drafted = {"pattern": reply.pattern, "language": language}
    try:
        candidate = RuleContent.model_validate(content.model_dump() | drafted)
    except ValidationError:
        return None
    if not all(case.bears_out(candidate) for case in cases):
        return None
    # An example cut from a correction may lack the code around it that the pattern needs.
    shown = [each for each in candidate.bad_examples if matches_code(candidate, each)]
    candidate = candidate.changed(bad_examples=shown)
    return None if flaw_of(candidate) else candidate


class NoDraft(Exception):
    """The evidence has to wait. The message tells curators why."""


def analysis_gateway(ground: Ground) -> Gateway:
    ledger = DatabaseLedger(ground.repository)
    return Gateway(config_for(ground.repository).for_analysis(), ledger=ledger).routed(
        purpose="analysis"
    )


def is_out_of_time(lease: Lease) -> bool:
    return time.monotonic() > lease.deadline - BACKTEST_RESERVE_SECONDS


class Drafter:
    """One run's drafts for one repository: how many it may ask for, and where they may go."""

    def __init__(self, lease: Lease, ground: Ground) -> None:
        self.ground, self.gateway = ground, analysis_gateway(ground)
        self._lease, self._drafts = lease, 0

    def check_ready(self) -> None:
        """Raises `NoDraft`."""
        if not self.gateway.configured:
            raise NoDraft(NO_MODEL)
        if self._drafts >= MAX_DRAFTS or is_out_of_time(self._lease):
            raise NoDraft(NO_ROOM)

    def draft(
        self,
        rules: Sequence[Rule],
        *,
        cases: Sequence[Case] = (),
        judgements: Sequence[Judgement] = (),
    ) -> Draft:
        """Raises `NoDraft`."""
        self.check_ready()
        self._drafts += 1
        self._lease.confirm()
        corrections = [case.correction for case in cases]
        tags = tags_of_evidence(
            self.ground.repository, corrections=corrections, judgements=judgements
        )
        gateway = self.gateway.routed(tags=tags | data_tags_of(rule.content for rule in rules))
        try:
            draft = draft_change(
                gateway, rules, cases=cases, judgements=judgements, deadline=self._lease.deadline
            )
        except ModelFailed as failure:
            raise NoDraft(f"{FAILED}{failure}") from None
        return replace(draft, content=draft.content and inheriting(draft.content, tags))
