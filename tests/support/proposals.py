"""Proposals as the analysis leaves them, without asking a model."""

from feedback.corrections.intake import submit_correction
from feedback.models import AnalysisType, Proposal
from feedback.proposals.backtests.job import backtest
from feedback.proposals.drafts import Draft
from feedback.proposals.evidence import Ground
from feedback.proposals.propose import Evidence, propose
from rules.editing import create_rule
from rules.values import RuleContent


def stored_rule(repository, statement="Never print.", **fields):
    owner = {"organisation": repository.organisation, "repository": repository}
    content = RuleContent(statement=statement, **fields)
    return create_rule(content, author="maintainer", cause="A standard", **owner)


def pending_proposal(repository, statement="Log instead.", *, evidence=1, rule=None, **fields):
    corrections = [
        submit_correction(
            original_diff=f"print({number})  # {statement}",
            corrected_diff=f"log.info({number})  # {statement}",
            sent_by="author",
            repository=repository,
        )
        for number in range(evidence)
    ]
    content = rule.content if rule else RuleContent(statement=statement)
    draft = Draft(
        type=AnalysisType.IMPROVE_EXISTING if rule else AnalysisType.NEW_RULE,
        content=content.changed(statement=statement, **fields),
        rule=rule,
        confidence=0.8,
    )
    proposal = propose(Ground.of(repository), draft, Evidence(corrections=corrections))
    proposal.stored_backtest = backtest(proposal, float("inf")).model_dump(mode="json")
    proposal.status = Proposal.Status.PENDING
    proposal.save()
    return proposal
