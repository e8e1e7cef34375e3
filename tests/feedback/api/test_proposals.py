import pytest

from agnus.repositories.connect import create_repository
from rules.editing import change_rule
from rules.models import Rule
from tests.support.proposals import pending_proposal, stored_rule

URL = "/api/v1/feedback/proposals"


def test_the_list_is_sorted_by_evidence_and_shows_before_after_and_backtest(api, repository):
    pending_proposal(repository, "Print only in scripts.", evidence=3, rule=stored_rule(repository))
    pending_proposal(repository)
    first, second = api().get(URL).json()["items"]
    assert (first["evidence_count"], len(first["corrections"]), second["before"]) == (3, 3, None)
    assert first["before"]["statement"] == "Never print."
    assert first["after"]["statement"] == "Print only in scripts."
    assert first["backtest"]["reviews_available"] == 0
    assert api().get(f"{URL}/{first['id']}").json() == first
    assert api().get(URL, {"type": "new_rule"}).json()["items"] == [second]


def test_approval_makes_the_rule_once(api, repository):
    url = f"{URL}/{pending_proposal(repository).pk}/approve"
    shown = api("curator").post(url).json()
    assert (shown["status"], shown["decided_by"]) == ("approved", "API key curator")
    assert api("admin").post(url).status_code == 409
    assert Rule.objects.get().pk == shown["outcome_rule_id"]


def test_approval_takes_edits_and_keeps_the_other_fields(api, repository):
    proposal = pending_proposal(repository, scope=["*.py"])
    api("curator").post(f"{URL}/{proposal.pk}/approve", {"content": {"severity": "Error"}})
    rule = Rule.objects.get()
    assert (rule.statement, rule.severity, rule.scope) == ("Log instead.", "error", ["*.py"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"content": {"severty": "error"}}, "severty"),
        ({"severity": "error"}, "severity"),
        ({"content": {"pattern": "print($A)"}}, "language"),
    ],
)
def test_a_bad_edit_approves_nothing(api, repository, body, cause):
    answer = api("curator").post(f"{URL}/{pending_proposal(repository).pk}/approve", body)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]
    assert not Rule.objects.exists()


def test_a_stale_proposal_is_refused(api, repository):
    rule = stored_rule(repository)
    proposal = pending_proposal(repository, rule=rule)
    change_rule(rule, rule.content.changed(severity="info"), author="maintainer", cause="Milder")
    answer = api("curator").post(f"{URL}/{proposal.pk}/approve")
    assert answer.status_code == 409
    assert "stale" in answer.json()["detail"]


def test_dismissing_a_trial_keeps_the_reason_and_retires_its_rule(api, repository):
    url, client = f"{URL}/{pending_proposal(repository).pk}", api("curator")
    assert client.post(f"{url}/shadow").json()["status"] == Rule.objects.get().status == "shadow"
    shown = client.post(f"{url}/dismiss", {"reason": "Too noisy."}).json()
    assert (shown["status"], shown["reason"]) == ("dismissed", "Too noisy.")
    assert Rule.objects.get().status == "retired"


@pytest.mark.parametrize("verb", ["approve", "dismiss", "shadow"])
def test_only_a_curator_of_that_repository_decides(api, repository, verb):
    url = f"{URL}/{pending_proposal(repository).pk}/{verb}"
    outsider = api("curator", [create_repository("team/other")[0]])
    assert (api("hook").post(url).status_code, outsider.post(url).status_code) == (403, 404)
    assert outsider.get(URL).json()["total"] == 0
    assert api().get(URL, {"status": "pending"}).json()["total"] == 1
