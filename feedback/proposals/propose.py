"""Turning a draft into a proposal, or into more evidence for one that exists."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from feedback.models import AnalysisType, Correction, Judgement, Proposal
from feedback.proposals.drafts import Draft
from feedback.proposals.evidence import Ground
from feedback.proposals.states import ANALYSIS, move, settle_corrections
from reviews.core.likeness import overlap, stems
from rules.editing import lock_corpus
from rules.models import Rule

SAME_STATEMENT = 0.7
MAX_QUOTES = 50
_FORBIDS = re.compile(r"\b(?:no|not|never|avoid|don.?t)\b", re.IGNORECASE)

Status = Proposal.Status
REOPENABLE = (*Proposal.UNSETTLED, Status.DISMISSED)


@dataclass(frozen=True, kw_only=True)
class Quote:
    source: str  # a guide's path, or a reviewer's comment
    text: str
    url: str = ""  # of that comment


@dataclass(frozen=True, kw_only=True)
class Evidence:
    corrections: Sequence[Correction] = ()
    rejections: Sequence[Judgement] = ()
    quotes: Sequence[Quote] = ()


@transaction.atomic
def propose(ground: Ground, draft: Draft, evidence: Evidence) -> Proposal:
    if not (draft.type and draft.content):
        raise ValueError("A draft that changes nothing makes no proposal.")
    lock_corpus()
    like = ground.proposals().filter(type=draft.type, rule=draft.rule, status__in=REOPENABLE)
    proposal = next((each for each in like if _says_the_same(each, draft)), None)
    if proposal is None:
        proposal = Proposal.objects.create(
            organisation=ground.organisation,
            repository=ground.repository,
            type=draft.type,
            rule=draft.rule,
            rule_version=draft.rule.version if draft.rule else None,
            stored_before=draft.rule.content.model_dump(mode="json") if draft.rule else None,
            stored_content=draft.content.model_dump(mode="json"),
            explanation=draft.explanation,
            confidence=draft.confidence,
        )
    return add_evidence(proposal, evidence, draft.matched_rule_ids)


@transaction.atomic
def add_evidence(
    proposal: Proposal, evidence: Evidence, matched_rule_ids: Sequence[str] = ()
) -> Proposal:
    """Only what the proposal does not have yet brings it back after a dismissal."""
    lock_corpus()  # a curator may be deciding it right now
    proposal = Proposal.objects.select_for_update().get(pk=proposal.pk)
    if proposal.status == Status.STALE:
        return proposal  # the next run reads the evidence again
    settled = proposal.status in (Status.APPROVED, Status.AWAITING_MERGE)
    had = proposal.rejections.count() + len(proposal.quotes)
    proposal.rejections.add(*evidence.rejections)
    given = ({k: v for k, v in vars(each).items() if v or k != "url"} for each in evidence.quotes)
    unknown = [quote for quote in given if quote not in proposal.quotes]
    proposal.quotes = [*proposal.quotes, *unknown][:MAX_QUOTES]
    pending = Correction.objects.filter(status=Correction.Status.PENDING)
    attached = pending.filter(pk__in=[each.pk for each in evidence.corrections]).update(
        proposal=proposal,
        analysed=True,
        note="",
        analysis_type=proposal.type,
        matched_rule_ids=list(matched_rule_ids or filter(None, [proposal.rule_id])),
        candidate_statement=proposal.content.statement,
        confidence=proposal.confidence,
    )
    if not settled and (attached or proposal.rejections.count() + len(proposal.quotes) > had):
        proposal.stored_backtest = None
        if proposal.status == Status.DISMISSED:
            move(proposal, Status.BACKTESTING, ANALYSIS)
    settle_corrections(proposal)
    proposal.save()
    return proposal


@transaction.atomic
def keep_rule(ground: Ground, rule: Rule, why: str, rejections: Sequence[Judgement]) -> None:
    """Record that these rejections call for no change, so that the model is not asked again."""
    content = rule.content.model_dump(mode="json")
    record, _ = Proposal.objects.update_or_create(
        organisation=ground.organisation,
        repository=ground.repository,
        rule=rule,
        rule_version=rule.version,
        status=Status.DISMISSED,
        decided_by=ANALYSIS,
        defaults={
            "type": AnalysisType.IMPROVE_EXISTING,
            "stored_before": content,
            "stored_content": content,
            "reason": why,
            "decided_at": timezone.now(),
            "evidence_count": len(rejections),
        },
    )
    record.rejections.add(*rejections)


def _agree(one: str, other: str) -> bool:
    """One word turns a rule round, however alike the rest is."""
    return bool(_FORBIDS.search(one)) == bool(_FORBIDS.search(other))


def _says_the_same(proposal: Proposal, draft: Draft) -> bool:
    if draft.content is None or proposal.is_stale:
        return False
    ours, theirs = proposal.content, draft.content
    if draft.type is AnalysisType.ADJUST_SCOPE:
        return (set(ours.scope), ours.severity) == (set(theirs.scope), theirs.severity)
    # Two changes to one rule share most of its wording, so compare only what each one alters.
    before = proposal.before
    old_pattern, old_words = (
        (before.pattern, stems(before.statement)) if before else ("", stems(""))
    )
    if ours.pattern != old_pattern and ours.pattern == theirs.pattern:
        return True
    altered = (stems(each.statement) ^ old_words for each in (ours, theirs))
    is_alike = _agree(ours.statement, theirs.statement) and overlap(*altered) >= SAME_STATEMENT
    return ours == theirs or is_alike
