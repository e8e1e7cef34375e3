from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from agnus.errors import Conflict
from agnus.repositories.connect import create_repository
from feedback.models import AnalysisType, Correction, Proposal
from feedback.proposals import decisions
from feedback.proposals.decisions import (
    approve_correction,
    approve_proposal,
    dismiss_correction,
    dismiss_proposal,
    revise_proposal,
    try_in_shadow,
)
from feedback.proposals.drafts import Draft
from feedback.proposals.evidence import Ground
from feedback.proposals.propose import Evidence, propose
from rules.corpus import rules_of
from rules.editing import change_rule
from rules.models import Rule
from rules.values import RuleContent
from tests.support.corpus import NO_PRINT, analyse, corpus

__all__ = ["corpus"]

PRINTS = {"tests/a.py": "print(1)\n"}


def proposed(repository, rule=None, corrections=(), **changes):
    content = rule.content.changed(**changes) if rule else RuleContent(**NO_PRINT)
    kind = AnalysisType.ADJUST_SCOPE if rule else AnalysisType.NEW_RULE
    draft = Draft(type=kind, rule=rule, content=content)
    proposal = propose(Ground.of(repository), draft, Evidence(corrections=corrections))
    Proposal.objects.filter(pk=proposal.pk).update(status="pending")  # as its backtest would
    return proposal


def said(review):
    return sorted(review.findings.filter(curated=True).values_list("state", "reason"))


def test_one_repositorys_evidence_changes_a_shared_rule_for_it_alone(corpus):
    rule, other = corpus.rule(shared=True), create_repository("team/other")[0]
    rival = proposed(corpus.repository, rule, severity="info")
    approve_proposal(proposed(corpus.repository, rule, scope=["!tests/"]), "maintainer")
    assert (said(corpus.review(PRINTS)), said(corpus.review(PRINTS, other))) == ([], [("open", "")])
    with pytest.raises(Conflict, match="stale"):
        approve_proposal(rival, "maintainer")
    assert Proposal.objects.get(pk=rival.pk).status == "stale"


def test_a_failed_approval_changes_nothing(corpus, monkeypatch):
    proposal = proposed(corpus.repository)
    monkeypatch.setattr(decisions, "create_rule", None)  # fails once the proposal has moved
    with pytest.raises(TypeError):
        approve_proposal(proposal, "maintainer")
    assert Proposal.objects.get().status == "pending"


def test_two_curators_at_once_apply_it_once(corpus):
    proposal = proposed(corpus.repository)

    def approve(curator):
        try:
            return approve_proposal(proposal, curator).status
        except Conflict:
            return "refused"
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(approve, ["author", "maintainer"])) == ["approved", "refused"]
    assert Rule.objects.count() == 1


def test_a_stale_proposal_is_refused_and_frees_its_corrections(corpus):
    rule = corpus.rule()
    proposal = proposed(corpus.repository, rule, [corpus.correct()], scope=["src/"])
    change_rule(rule, rule.content.changed(severity="error"), author="author", cause="Edited")
    with pytest.raises(Conflict, match="stale"):
        approve_proposal(proposal, "maintainer")
    assert "1 correction waiting" in analyse()


@pytest.mark.parametrize(
    ("decide", "then"), [(approve_proposal, [("open", "")]), (dismiss_proposal, [])]
)
def test_a_rule_on_trial_is_recorded_and_never_posted(corpus, decide, then):
    proposal = try_in_shadow(proposed(corpus.repository), "maintainer")
    assert said(corpus.review(PRINTS)) == [("suppressed", "shadow")]
    decide(proposal, "maintainer")
    assert said(corpus.review(PRINTS)) == then


def test_approving_a_change_ends_its_trial(corpus):
    proposal = proposed(corpus.repository, corpus.rule(), severity="error")
    approve_proposal(try_in_shadow(proposal, "maintainer"), "maintainer")
    assert sorted(Rule.objects.values_list("status", "severity")) == [
        ("active", "error"),
        ("retired", "error"),
    ]


def test_edits_are_backtested_and_applied(corpus):
    proposal = proposed(corpus.repository)
    revise_proposal(proposal, "maintainer", proposal.content.changed(scope=["src/"]))
    analyse()
    proposal.refresh_from_db()
    assert (proposal.status, proposal.backtest.method) == ("pending", "none")
    approve_proposal(proposal, "maintainer", proposal.content.changed(severity="error"))
    assert Rule.objects.values_list("scope", "severity").get() == (["src/"], "error")


def test_dismissing_a_correction_removes_it_and_approving_one_approves_all(corpus):
    three = [corpus.correct(f"print({name})") for name in "abc"]
    with pytest.raises(Conflict, match="no proposal"):
        approve_correction(three[0], "maintainer")
    proposed(corpus.repository, corrections=three)
    dismiss_correction(three[0], "maintainer")
    approve_correction(Correction.objects.get(pk=three[1].pk), "maintainer")
    statuses = Correction.objects.order_by("created_at").values_list("status", flat=True)
    assert list(statuses) == ["dismissed", "approved", "approved"]
    assert Proposal.objects.values_list("status", "evidence_count").get() == ("approved", 2)


def test_a_file_rule_gives_a_patch_and_waits_for_its_merge(service):
    main = service.repository.clone(service.github.maintainer)
    main.commit({".agnus/rules/style.md": "\ufeff# Style\r\n\r\n- Name things well.\r\n"})
    main.push()
    service.reviewed_pull()
    rule = rules_of(service.stored_repository).get()
    proposal = approve_proposal(proposed(rule.repository, rule, scope=["src/"]), "maintainer")
    assert (proposal.status, Rule.objects.get().scope) == ("awaiting_merge", [])
    patch = main.path.parent / "rule.patch"
    patch.write_bytes(proposal.patch.encode())
    main.git("apply", str(patch))
    main.commit({"merged.txt": "yes\n"})
    main.push()
    service.reviewed_pull()
    assert (Proposal.objects.get().status, Rule.objects.get().scope) == ("approved", ["src/"])


@pytest.mark.parametrize("decide", [approve_proposal, try_in_shadow])
def test_no_rule_comes_of_a_proposal_before_its_backtest(corpus, decide):
    proposal = proposed(corpus.repository)
    revise_proposal(proposal, "maintainer", proposal.content.changed(scope=["src/"]))
    with pytest.raises(Conflict, match="still being backtested"):
        decide(proposal, "maintainer")
    assert not Rule.objects.exists()
