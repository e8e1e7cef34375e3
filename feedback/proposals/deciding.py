"""What a curator can do with a proposal or a correction. Admin and the API both call these."""

from django.db import transaction
from django.utils import timezone

from agnus.errors import Conflict
from agnus.jobs import Queue, enqueue
from feedback.backtests.running import BACKTEST_JOB
from feedback.models import Correction, Proposal
from feedback.proposals.proposing import recount
from feedback.proposals.staleness import is_outdated
from reviews.analysers.secrets import mask_message
from rules.editing import change_rule, create_rule
from rules.models import Rule, VaultFile
from rules.values import RuleContent, RuleStatus
from rules.vault import patch_for

Status = Proposal.Status


@transaction.atomic
def approve_proposal(
    proposal: Proposal, curator: str, edited: RuleContent | None = None
) -> Proposal:
    proposal = _backtested(proposal)
    rule = _unchanged_rule(proposal)
    content = _with_status(edited or proposal.content, RuleStatus.ACTIVE)
    proposal.stored_content = content.model_dump(mode="json")
    if rule:
        end_trial(proposal, curator)
    proposal.status, cause = Status.APPROVED, f"Proposal {proposal.pk}"
    if rule is None and proposal.outcome_rule:
        change_rule(proposal.outcome_rule, content, author=curator, cause=cause)
    elif rule is None:
        proposal.outcome_rule = _create(proposal, content, curator)
    else:
        proposal.outcome_rule = rule
        if rule.source_path:
            files = VaultFile.objects.filter(repository=rule.repository, path=rule.source_path)
            if not (file := files.first()):
                raise Conflict(f"There is no copy of {rule.source_path} to patch. Edit that file.")
            proposal.patch = patch_for(file.path, file.text, rule.key, content)
            proposal.status = Status.AWAITING_MERGE
        elif rule.repository_id != proposal.repository_id:
            # One repository's evidence must not change a rule for all the others.
            proposal.outcome_rule = _create(proposal, content, curator, overrides=rule)
        else:
            change_rule(rule, content, author=curator, cause=cause)
    return _decided(proposal, curator, Correction.Status.APPROVED)


@transaction.atomic
def dismiss_proposal(proposal: Proposal, curator: str, reason: str = "") -> Proposal:
    proposal = _undecided(proposal)
    end_trial(proposal, curator)
    proposal.status, proposal.reason = Status.DISMISSED, mask_message(reason)
    return _decided(proposal, curator, Correction.Status.DISMISSED)


@transaction.atomic
def try_in_shadow(proposal: Proposal, curator: str) -> Proposal:
    """Run the proposed rule on real reviews, posting nothing. The present rule stays in force."""
    proposal = _backtested(proposal)
    _unchanged_rule(proposal)
    if not proposal.outcome_rule:
        content = _with_status(proposal.content, RuleStatus.SHADOW)
        proposal.outcome_rule = _create(proposal, content, curator)
    proposal.status = Status.SHADOW
    proposal.save()
    return proposal


@transaction.atomic
def revise_proposal(proposal: Proposal, curator: str, edited: RuleContent) -> Proposal:
    """Keep a curator's edits, and backtest them."""
    proposal = _undecided(proposal)
    end_trial(proposal, curator)
    proposal.stored_content = edited.model_dump(mode="json")
    proposal.status, proposal.stored_backtest = Status.BACKTESTING, None
    proposal.save()
    enqueue(BACKTEST_JOB, Queue.ANALYSIS)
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
    proposal = Proposal.objects.select_for_update().filter(corrections=correction).first()
    pending = Correction.objects.filter(pk=correction.pk, status=Correction.Status.PENDING)
    if not pending.update(status=Correction.Status.DISMISSED, proposal=None):
        raise Conflict("This correction has been decided already.")
    if proposal:
        recount(proposal)
        proposal.save(update_fields=["evidence_count"])
        if not proposal.evidence_count and proposal.status in Proposal.UNDECIDED:
            dismiss_proposal(proposal, curator, "All of its evidence was dismissed.")
    return Correction.objects.get(pk=correction.pk)


def end_trial(proposal: Proposal, author: str) -> None:
    if proposal.status == Status.SHADOW and (trial := proposal.outcome_rule):
        retired = _with_status(trial.content, RuleStatus.RETIRED)
        change_rule(trial, retired, author=author, cause=f"The trial of {proposal.pk} ended")
        proposal.outcome_rule = None


def _undecided(proposal: Proposal) -> Proposal:
    # Of two curators at once, the second waits here, and then finds it decided.
    proposal = Proposal.objects.select_for_update().get(pk=proposal.pk)
    if proposal.status not in Proposal.UNDECIDED:
        by = f" by {proposal.decided_by}" if proposal.decided_by else ""
        raise Conflict(f"This proposal is already {proposal.get_status_display().lower()}{by}.")
    return proposal


def _backtested(proposal: Proposal) -> Proposal:
    proposal = _undecided(proposal)
    if proposal.status == Status.BACKTESTING:
        raise Conflict("This proposal is still being backtested.")
    return proposal


def _unchanged_rule(proposal: Proposal) -> Rule | None:
    if proposal.rule_id is None:
        return None
    proposal.rule = Rule.objects.select_for_update(no_key=True).get(pk=proposal.rule_id)
    if is_outdated(proposal):
        raise Conflict("This proposal is stale: its rule has changed since it was drafted.")
    return proposal.rule


def _create(
    proposal: Proposal, content: RuleContent, curator: str, overrides: Rule | None = None
) -> Rule:
    return create_rule(
        content,
        organisation=proposal.organisation,
        repository=proposal.repository,
        author=curator,
        cause=f"Proposal {proposal.pk}",
        overrides=overrides,
    )


def _decided(proposal: Proposal, curator: str, corrections_become: str) -> Proposal:
    proposal.decided_by, proposal.decided_at = curator, timezone.now()
    proposal.save()
    proposal.corrections.filter(status=Correction.Status.PENDING).update(status=corrections_become)
    return proposal


def _with_status(content: RuleContent, status: RuleStatus) -> RuleContent:
    return content.model_copy(update={"status": status})
