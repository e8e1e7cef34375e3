import pytest

from agnus.repositories.connect import create_repository
from feedback.corrections.other_fixes import MAX_CODE_CHARACTERS
from feedback.models import Correction
from reviews.models import StoredFinding
from rules.models import Rule
from tests.support.proposals import pending_proposal
from tests.support.submissions import run_jobs, submit

URL = "/api/v1/feedback/corrections"
DIFFS = {"original_diff": "print(total)", "corrected_diff": "log.info(total)"}
OPTIONAL = ["repository", "file_paths", "pr_number", "context", "evaluation_ids"]


@pytest.fixture
def other(repository):
    return create_repository("team/other")[0]


def test_a_correction_is_stored_as_sent_and_waits_for_analysis(api, repository, other):
    sent = DIFFS | {"file_paths": ["a.py"], "pr_number": 7, "context": "We log."}
    answer = api().post(URL, sent | {"repository": "Team/Project"})
    shown = answer.json()
    assert (answer.status_code, shown["status"]) == (201, "pending")
    assert shown.items() >= (sent | {"repository": "team/project"}).items()
    analysis = ["analysis_type", "matched_rule_ids", "candidate_statement", "confidence", "note"]
    assert [shown[name] for name in [*analysis, "proposal"]] == [None] * 6
    assert api().get(f"{URL}/{shown['id']}").json() == shown


def test_a_repeat_with_nulls_answers_with_the_stored_one(api):
    first, second = api().post(URL, DIFFS), api().post(URL, DIFFS | dict.fromkeys(OPTIONAL))
    assert (second.status_code, second.json()) == (201, first.json())


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"corrected_diff": None}, 400, "corrected_diff"),
        ({"corrected_diff": DIFFS["original_diff"]}, 400, "the same"),
        ({"repo": "team/project"}, 400, "repo: There is no such field"),
        ({"evaluation_ids": ["first"]}, 400, "evaluation_ids"),
        ({"pr_number": 2**31}, 400, "pr_number"),
        ({"repository": "team/missing"}, 404, "team/missing"),
        ({"original_diff": "x" * (MAX_CODE_CHARACTERS + 1)}, 413, "200,000"),
    ],
)
def test_bad_input_names_its_cause(api, change, status, cause):
    answer = api().post(URL, DIFFS | change)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert not Correction.objects.exists()


def test_the_only_repository_that_a_key_sees_is_implied(api, repository, other):
    assert api("hook", [other]).post(URL, DIFFS).json()["repository"] == "team/other"
    assert api().post(URL, DIFFS).json()["repository"] is None


def test_cited_findings_imply_the_repository_if_the_key_sees_it(
    transactional_db, api, repository, other
):
    submit(api(), other)
    run_jobs()
    citing = DIFFS | {"evaluation_ids": [str(StoredFinding.objects.first().pk)]}
    assert api().post(URL, citing).json()["repository"] == "team/other"
    assert api("hook", [repository]).post(URL, citing).json()["repository"] == "team/project"


def test_a_limited_key_stores_nothing_outside_its_repositories(api, repository, other):
    assert api("hook", [repository, other]).post(URL, DIFFS).status_code == 400
    elsewhere = DIFFS | {"repository": other.name}
    assert api("hook", [repository]).post(URL, elsewhere).status_code == 404
    assert not Correction.objects.exists()


def test_the_list_shows_the_analysis_and_filters(api, repository, other):
    proposal, client = pending_proposal(repository), api()
    client.post(URL, DIFFS | {"repository": other.name})
    (item,) = client.get(URL, {"type": "new_rule"}).json()["items"]
    assert (item["candidate_statement"], item["confidence"]) == ("Log instead.", 0.8)
    assert (item["proposal"], item["matched_rule_ids"]) == (str(proposal.pk), [])
    queries = [{"status": "pending"}, {"status": "approved"}, {"repository": "TEAM/other"}]
    assert [client.get(URL, query).json()["total"] for query in queries] == [2, 0, 1]
    assert client.get(URL, {"type": "other"}).status_code == 400
    assert api("hook", [other]).get(URL).json()["total"] == 1


def test_approving_a_correction_approves_its_proposal_once(api, repository):
    url = f"{URL}/{pending_proposal(repository, evidence=2).corrections.first().pk}/approve"
    assert api("curator").post(url).json()["status"] == "approved"
    assert api("curator").post(url).status_code == 409
    assert Rule.objects.get().statement == "Log instead."


def test_one_that_is_not_analysed_cannot_be_approved(api):
    answer = api("curator").post(f"{URL}/{api().post(URL, DIFFS).json()['id']}/approve")
    assert answer.status_code == 409
    assert "analyse-corrections" in answer.json()["detail"]


def test_dismissing_one_removes_only_that_evidence(api, repository):
    proposal = pending_proposal(repository, evidence=2)
    answer = api("curator").post(f"{URL}/{proposal.corrections.first().pk}/dismiss")
    assert answer.json()["status"] == "dismissed"
    proposal.refresh_from_db()
    assert (proposal.status, proposal.evidence_count) == ("pending", 1)


@pytest.mark.parametrize("verb", ["approve", "dismiss"])
def test_only_a_curator_of_that_repository_decides(api, repository, other, verb):
    url = f"{URL}/{pending_proposal(repository).corrections.get().pk}/{verb}"
    assert api("hook").post(url).status_code == 403
    assert api("curator", [other]).post(url).status_code == 404
    assert Correction.objects.get().status == "pending"
