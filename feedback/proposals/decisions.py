"""What a curator can do with a proposal or a correction. Admin and the API both call these."""

from django.db import transaction

from agnus.errors import Conflict
from agnus.redaction.secrets import mask_message
from feedback.models import Correction, Proposal
from feedback.models.backtest import Backtest, Method
from feedback.proposals.backtests.sentence import EDITED_SINCE, NOT_BACKTESTED
from feedback.proposals.states import (
    STALE,
    already,
    cause_of,
    keep_open,
    move,
    settle_corrections,
    take_edits,
)
from rules.editing import change_rule, check_pattern, create_rule, lock_corpus
from rules.models import Rule, VaultFile
from rules.values import RuleContent, RuleStatus
from rules.vault import patch_for

DISMISSED = "Dismissed by a curator."

Status = Proposal.Status


def undecided(proposal: Proposal) -> Proposal:
    """As it now stands, and will until the transaction ends."""
    # Of two curators at once, the second waits here, and then finds it decided.
    lock_corpus()
    proposal = Proposal.objects.select_for_update().get(pk=proposal.pk)
    if proposal.status not in Proposal.UNDECIDED:
        raise already(proposal)
    return proposal


@transaction.atomic
def approve_proposal(
    proposal: Proposal, curator: str, edited: RuleContent | None = None
) -> Proposal:
    return adopt(_ready(proposal), curator, edited)


def adopt(proposal: Proposal, curator: str, edited: RuleContent | None) -> Proposal:
    """Put it in force. The caller holds `lock_corpus`."""
    if edited:
        take_edits(proposal, edited)
    if proposal.edited_at and not proposal.stored_backtest:
        untested = Backtest(method=Method.NONE, summary=NOT_BACKTESTED, caveat=EDITED_SINCE)
        proposal.stored_backtest = untested.model_dump(mode="json")
    content, rule = proposal.content.changed(status=RuleStatus.ACTIVE), proposal.rule
    if rule is None:
        # A new rule's trial becomes the rule, and keeps its findings.
        rule, proposal.trial_rule = proposal.trial_rule, None
    if rule and rule.source_path:
        check_pattern(content, rule.content)
        proposal.patch, proposal.outcome_rule = _patch(rule, content), rule
        move(proposal, Status.AWAITING_MERGE, curator)
        return proposal
    # First, or the change of its rule would make it stale.
    move(proposal, Status.APPROVED, curator)
    if rule and rule.repository_id == proposal.repository_id:
        proposal.outcome_rule = change_rule(rule, content, author=curator, cause=cause_of(proposal))
    else:
        proposal.outcome_rule = create_rule(
            content,
            organisation=proposal.organisation,
            repository=proposal.repository,
            author=curator,
            cause=cause_of(proposal),
            overrides=rule,  # one repository's evidence must not change a rule for all the others
        )
    proposal.save(update_fields=["outcome_rule"])
    return proposal


@transaction.atomic
def dismiss_proposal(proposal: Proposal, curator: str, reason: str = "") -> Proposal:
    proposal = undecided(proposal)
    proposal.reason = mask_message(reason)
    move(proposal, Status.DISMISSED, curator)
    return proposal


@transaction.atomic
def try_in_shadow(proposal: Proposal, curator: str) -> Proposal:
    """Run the proposed rule on real reviews, posting nothing. The present rule stays in force."""
    proposal = _ready(proposal)
    if proposal.status != Status.SHADOW:
        move(proposal, Status.SHADOW, curator)
    return proposal


@transaction.atomic
def revise_proposal(proposal: Proposal, curator: str, edited: RuleContent) -> Proposal:
    """Keep a curator's edits, and backtest them. A trial goes on, with the edits."""
    proposal = undecided(proposal)
    take_edits(proposal, edited)
    proposal.stored_backtest = None
    keep_open(proposal, curator, on_trial=proposal.status == Status.SHADOW)
    return proposal


def approve_correction(correction: Correction, curator: str) -> Correction:
    if correction.status != Correction.Status.PENDING:
        raise Conflict(f"This correction is {correction.status} already.")
    if not correction.proposal:
        why = correction.note or "Run `agnus run analyse-corrections`, or wait for the hourly run."
        raise Conflict(f"This correction has no proposal to approve. {why}")
    approve_proposal(correction.proposal, curator)
    return Correction.objects.get(pk=correction.pk)


@transaction.atomic
def dismiss_correction(correction: Correction, curator: str) -> Correction:
    """It stops being evidence. A proposal left with none is dismissed too."""
    lock_corpus()
    proposal = Proposal.objects.select_for_update().filter(corrections=correction).first()
    pending = Correction.objects.filter(pk=correction.pk, status=Correction.Status.PENDING)
    if not pending.update(status=Correction.Status.DISMISSED, proposal=None, note=DISMISSED):
        raise Conflict("This correction has been decided already.")
    if proposal:
        settle_corrections(proposal)
        proposal.save(update_fields=["evidence_count"])
        if not proposal.evidence_count:
            dismiss_proposal(proposal, curator, "All of its evidence was dismissed.")
    return Correction.objects.get(pk=correction.pk)


def _ready(proposal: Proposal) -> Proposal:
    proposal = undecided(proposal)
    if proposal.status == Status.BACKTESTING:
        raise Conflict("This proposal is still being backtested.")
    if proposal.is_stale:
        raise Conflict(STALE)
    return proposal


def _patch(rule: Rule, content: RuleContent) -> str:
    files = VaultFile.objects.filter(repository=rule.repository, path=rule.source_path)
    if not (file := files.first()):
        raise Conflict(f"There is no copy of {rule.source_path} to patch. Edit that file.")
    return patch_for(file.path, file.text, rule.key, content)
