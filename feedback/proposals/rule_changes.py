"""Keeping proposals true to rules that change under them, however they are changed."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q

from agnus.errors import Conflict
from agnus.jobs.skips import Skipped
from feedback.models import Proposal
from feedback.proposals.decisions import adopt
from feedback.proposals.states import ANALYSIS, keep_open, move, take_edits
from rules.editing import lock_corpus
from rules.models import Rule
from rules.values import RuleStatus

Status = Proposal.Status


def follow_rules(rules: Sequence[Rule], author: str) -> None:
    """One of `rules.editing.followers`."""
    ids = [rule.pk for rule in rules]
    replaced = [*ids, *(rule.overrides_id for rule in rules if rule.overrides_id)]
    near = Q(trial_rule__in=ids) | Q(rule__in=replaced, status__in=Proposal.UNSETTLED)
    for proposal in Proposal.objects.filter(near).select_for_update():
        if proposal.trial_rule and proposal.trial_rule_id in ids:
            _follow_trial(proposal, proposal.trial_rule, author)
        else:
            _follow_original(proposal, author)


def find_stale(skipped: Skipped) -> None:
    """Those whose rule changed while they were being drafted."""
    unsettled = Proposal.objects.filter(status__in=Proposal.UNSETTLED).exclude(rule=None)
    for proposal_id in unsettled.values_list("pk", flat=True):
        with skipped.on_error(f"Proposal {proposal_id}"), transaction.atomic():
            lock_corpus()
            if proposal := unsettled.filter(pk=proposal_id).select_for_update().first():
                _follow_original(proposal, ANALYSIS)


def _follow_trial(proposal: Proposal, trial: Rule, author: str) -> None:
    on_trial = trial.status == RuleStatus.SHADOW
    if proposal.status not in Proposal.UNDECIDED:
        if trial.content.status.evaluated or not _agree(proposal, trial):
            proposal.trial_rule = None  # a curator has taken it up as a rule of its own
            proposal.save(update_fields=["trial_rule"])
    elif trial.status == RuleStatus.ACTIVE:
        if proposal.rule_id:
            raise Conflict(
                f"This is the trial of a change to {proposal.rule_id}, and would fire beside that "
                f"rule. Approve the change instead: {proposal.page_url}"
            )
        adopt(proposal, author, trial.content)
    elif on_trial != (proposal.status == Status.SHADOW) or not _agree(proposal, trial):
        take_edits(proposal, trial.content)
        keep_open(proposal, author, on_trial=on_trial)


def _follow_original(proposal: Proposal, author: str) -> None:
    if proposal.is_stale:
        is_merged = proposal.status == Status.AWAITING_MERGE and _is_in_its_file(proposal)
        move(proposal, Status.APPROVED if is_merged else Status.STALE, author)


def _agree(proposal: Proposal, trial: Rule) -> bool:
    return proposal.content.changed(status=trial.status) == trial.content


def _is_in_its_file(proposal: Proposal) -> bool:
    """All that it changes is there now, whatever else was edited on the way."""
    if not (proposal.rule and proposal.before):
        return False
    before, now = dict(proposal.before), dict(proposal.rule.content)
    return all(value in (before[name], now[name]) for name, value in proposal.content)
