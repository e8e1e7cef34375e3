"""From rules and proposals as commit c8e69f9 could leave them."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from feedback.models import Correction, Proposal
from feedback.proposals.decisions import approve_proposal
from rules.corpus import standards_for
from rules.editing import change_rule, restore_version
from rules.models import Rule
from tests.rules.test_vault import RULE, vault_of
from tests.support.proposals import pending_proposal, stored_rule


def upgrade():
    MigrationExecutor(connection).migrate([("rules", "0002_proposals")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


@pytest.mark.slow
def test_what_had_drifted_is_reunited_and_no_rule_changes(transactional_db, repository):
    for statement, status in (("Edited.", "shadow"), ("Live.", "active"), ("Ended.", "retired")):
        rule = stored_rule(repository, statement, status=status, severity="error")
        proposal = pending_proposal(repository, statement)
        Proposal.objects.filter(pk=proposal.pk).update(status="shadow", outcome_rule=rule)
    reopened = pending_proposal(repository, "Reopened.", evidence=2)
    reopened.corrections.update(status="dismissed")
    Proposal.objects.filter(pk=reopened.pk).update(reason="No.", evidence_count=0)
    needless = Correction.objects.create(analysed=True, note="No change is called for.")
    taken = stored_rule(repository, "Taken.")
    change_rule(taken, taken.content.changed(status="retired"), author="vault", cause="Removed")
    standards_for(repository, vault_of({"a.md": RULE}), sync=True)
    Rule.objects.filter(pk=taken.pk).update(source_path="AGENTS.md")
    before = [(rule.pk, rule.version, rule.content) for rule in Rule.objects.all()]

    upgrade()
    assert [(rule.pk, rule.version, rule.content) for rule in Rule.objects.all()] == before
    proposals = {str(each): each for each in Proposal.objects.all()}
    assert {name: (each.status, each.evidence_count) for name, each in proposals.items()} == {
        "Edited.": ("shadow", 1),
        "Live.": ("approved", 1),
        "Ended.": ("backtesting", 1),
        "Reopened.": ("pending", 2),
    }
    assert approve_proposal(proposals["Edited."], "maintainer").outcome_rule.severity == "error"
    assert Correction.objects.get(pk=needless.pk).status == "dismissed"
    assert restore_version(taken, 1, author="maintainer").status == "active"
    assert Rule.objects.exclude(source_path="").get().pk == "a"
