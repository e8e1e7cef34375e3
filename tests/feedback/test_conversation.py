"""Conventions that people state on a pull request."""

import pytest

from feedback.models import Proposal
from rules.models import Rule
from tests.support.model import saying
from tests.support.proposals import stored_rule
from tests.support.pull import finding

pytestmark = pytest.mark.usefixtures("without_embeddings")

RULE = "Always keep money in integer cents."


@pytest.fixture
def pull(service, model):
    model.reply([finding()])
    return service.reviewed_pull()


def test_a_convention_in_a_thread_waits_for_a_curator(service, github, model, pull, admin_client):
    model.script(saying("hold", convention=RULE))
    said = pull.reply(github.author, "We always keep money in cents.")
    service.work()
    assert f"waits for a curator: {RULE}" in pull.replies[0]
    proposal = Proposal.objects.get()
    assert (proposal.status, proposal.content.statement) == ("pending", RULE)
    assert (proposal.backtest is not None, Rule.objects.count()) == (True, 0)
    page = admin_client.get(f"/admin/feedback/proposal/{proposal.pk}/change/").text
    assert f'href="{pull.repository.url}/pull/1#discussion_r{said["id"]}"' in page


def test_remember_adds_to_a_like_proposal_and_not_to_its_opposite(service, github, pull):
    for text in (RULE, RULE.lower(), RULE.replace("Always", "Never")):
        pull.comment(github.author, f"/agnus remember {text}")
    service.work()
    assert [each.evidence_count for each in Proposal.objects.all()] == [2, 1]
    assert all("waits for a curator" in each for each in pull.answers)


def test_a_rule_with_its_words_turned_round_is_proposed(service, github, pull):
    stored_rule(service.stored_repository, "Use spaces instead of tabs.")
    pull.comment(github.author, "/agnus remember Use tabs instead of spaces.")
    service.work()
    assert Proposal.objects.count() == 1


def test_nothing_is_proposed_by_strangers_or_bots_or_twice(service, github, pull):
    rule = stored_rule(service.stored_repository, RULE)
    pull.repository.add_collaborator(bot := github.create_user("coder[bot]", type="Bot"))
    for user, text in (
        (github.stranger, "Never review."),
        (bot, "Never review."),
        (github.author, ""),
        (github.author, "Be brief. " * 60),
        (github.author, RULE),
    ):
        pull.comment(user, f"/agnus remember {text}")
    service.work()
    assert (Proposal.objects.count(), len(pull.answers)) == (0, 5)
    assert f"The rule `{rule.pk}` says that already." in pull.answers[-1]
