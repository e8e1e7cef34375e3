"""Keeping proposals true to rules that change under them."""

from uuid import UUID

from django.db import transaction

from feedback.models import Correction, Proposal
from feedback.proposals.deciding import end_trial
from feedback.proposals.proposing import ANALYSIS, UNSETTLED
from feedback.proposals.staleness import is_outdated
from feedback.skipping import Skipped

Status = Proposal.Status


def follow_rule_changes(skipped: Skipped) -> None:
    unsettled = Proposal.objects.filter(status__in=UNSETTLED).exclude(rule=None)
    for proposal_id in unsettled.values_list("pk", flat=True):
        with skipped.on_error(f"Proposal {proposal_id}"):
            _follow(proposal_id)


@transaction.atomic
def _follow(proposal_id: UUID) -> None:
    # A curator may be deciding it right now.
    unsettled = Proposal.objects.filter(pk=proposal_id, status__in=UNSETTLED)
    if not (proposal := unsettled.select_for_update().first()) or not is_outdated(proposal):
        return
    if proposal.status == Status.AWAITING_MERGE and _is_merged(proposal):
        proposal.status = Status.APPROVED
    else:
        end_trial(proposal, ANALYSIS)
        proposal.status = Status.STALE
        # Its evidence may still call for a change to the rule as it is now.
        standing = proposal.corrections.exclude(status=Correction.Status.DISMISSED)
        standing.update(proposal=None, analysed=False, status=Correction.Status.PENDING)
    proposal.save()


def _is_merged(proposal: Proposal) -> bool:
    """All that it changes is in the file now, whatever else was edited on the way."""
    if not (proposal.rule and proposal.before):
        return False
    before, now = dict(proposal.before), dict(proposal.rule.content)
    return all(value in (before[name], now[name]) for name, value in proposal.content)
