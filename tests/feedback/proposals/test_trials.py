"""A proposal and its rules never disagree, whichever of them is acted on."""

import pytest

from agnus.errors import Conflict
from feedback.models import Correction, Proposal
from feedback.proposals.decisions import (
    approve_proposal,
    dismiss_correction,
    dismiss_proposal,
    revise_proposal,
    try_in_shadow,
)
from feedback.proposals.propose import Evidence, Quote, add_evidence
from rules.editing import change_rule
from rules.models import Rule
from tests.support.proposals import pending_proposal, stored_rule

NEWS = Evidence(quotes=[Quote(source="AGENTS.md", text="Always log.")])


@pytest.fixture
def trial(repository):
    return try_in_shadow(pending_proposal(repository), "maintainer")


def edit(rule, **fields):
    rule = Rule.objects.get(pk=rule.pk)
    return change_rule(rule, rule.content.changed(**fields), author="editor", cause="")


def state():
    rules = sorted(Rule.objects.values_list("status", "severity"))
    return Proposal.objects.get().status, rules


def test_edits_of_the_trial_rule_are_approved_with_it_and_marked_untested(trial):
    edit(trial.trial_rule, severity="error")
    assert Proposal.objects.get().content.severity == "error"
    approved = approve_proposal(trial, "maintainer")
    assert state() == ("approved", [("active", "error")])
    assert "had not been replayed" in approved.backtest.caveat


def test_edits_of_the_trial_of_a_change_reach_the_rule(repository):
    proposal = pending_proposal(repository, rule=stored_rule(repository))
    edit(try_in_shadow(proposal, "maintainer").trial_rule, severity="error")
    assert approve_proposal(proposal, "maintainer").outcome_rule.severity == "error"


def test_making_the_trial_rule_active_approves_the_proposal(trial):
    edit(trial.trial_rule, status="active", severity="error")
    with pytest.raises(Conflict, match="already approved by editor"):
        dismiss_proposal(trial, "maintainer")
    assert state() == ("approved", [("active", "error")])
    assert Correction.objects.get().status == "approved"


def test_the_trial_of_a_change_cannot_go_live_beside_its_rule(repository, admin_client):
    proposal = pending_proposal(repository, rule=stored_rule(repository))
    page = f"/admin/rules/rule/{try_in_shadow(proposal, 'maintainer').trial_rule_id}/change/"
    form = {"statement": "Log.", "category": "style", "severity": "info", "status": "active"}
    assert "Approve the change instead" in admin_client.post(page, form).text
    assert state() == ("shadow", [("active", "warning"), ("shadow", "warning")])


@pytest.mark.parametrize("status", ["retired", "draft"])
def test_ending_the_trial_decides_nothing_and_leaves_no_twin(trial, status):
    edit(trial.trial_rule, status=status)
    assert state() == ("pending", [(status, "warning")])
    try_in_shadow(trial, "maintainer")
    assert state() == ("shadow", [("shadow", "warning")])


def test_a_trial_goes_on_while_edits_are_backtested(trial):
    revised = revise_proposal(trial, "maintainer", trial.content.changed(severity="error"))
    assert (state(), revised.backtest) == (("shadow", [("shadow", "error")]), None)


def test_a_reopened_proposal_has_all_its_evidence_and_its_old_trial(trial):
    reopened = add_evidence(dismiss_proposal(trial, "maintainer"), NEWS)
    assert (reopened.evidence_count, Correction.objects.get().status) == (2, "pending")
    Proposal.objects.update(status="pending")
    approve_proposal(trial, "maintainer")
    assert state() == ("approved", [("active", "warning")])


def test_a_dismissed_proposal_lets_go_of_a_rule_that_a_curator_takes_up(trial):
    edit(dismiss_proposal(trial, "maintainer").trial_rule, status="active")
    dismiss_proposal(add_evidence(trial, NEWS), "maintainer")
    assert state() == ("dismissed", [("active", "warning")])


def test_a_proposal_is_stale_as_soon_as_its_rule_changes(repository):
    rule = stored_rule(repository)
    try_in_shadow(pending_proposal(repository, rule=rule), "maintainer")
    edit(rule, severity="error")
    assert state() == ("stale", [("active", "error"), ("retired", "warning")])


def test_approval_by_api_keeps_figures_only_for_what_was_replayed(api, repository):
    for edits, is_marked in (({"severity": "warning"}, False), ({"scope": ["src/"]}, True)):
        url = f"/api/v1/feedback/proposals/{pending_proposal(repository, str(edits)).pk}/approve"
        backtest = api("curator").post(url, {"content": edits}).json()["backtest"]
        assert ("had not been replayed" in backtest["caveat"]) == is_marked


def test_a_dismissed_correction_no_longer_says_that_it_waits(repository):
    correction = Correction.objects.create(repository=repository, note="Waiting for a model")
    assert dismiss_correction(correction, "maintainer").note == "Dismissed by a curator."
