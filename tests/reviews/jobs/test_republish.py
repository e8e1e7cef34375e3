from reviews.models import Review
from tests.support.submissions import BUGGY_DIFF, run_jobs, submit


def vote(client, review, signal):
    """On its only finding. Returns the review as it then stands."""
    url = f"/api/v1/reviews/{review}"
    (finding,) = client.get(url).json()["findings"]
    answer = client.post(f"/api/v1/findings/{finding['id']}/feedback", {"signal": signal})
    assert answer.status_code < 300, answer.content
    return client.get(url).json()


def test_a_curators_vote_changes_the_verdict_of_a_diff(api, repository, transactional_db):
    review = submit(api(), repository)
    run_jobs()
    curator = api("curator")
    report = vote(curator, review, "rejected")
    assert (report["verdict"], bool(report["findings"][0]["dismissed_by"])) == ("pass", True)
    assert vote(curator, review, "accepted")["verdict"] == "fail"


def test_in_a_loop_it_changes_the_latest_round(api, repository, transactional_db):
    client = api()
    loop = client.post("/api/v1/loops", {"repository": str(repository), "diff": BUGGY_DIFF}).json()
    run_jobs()
    client.post(f"/api/v1/loops/{loop['id']}/rounds", {"diff": BUGGY_DIFF.replace("total", "add")})
    run_jobs()
    reviews = Review.objects.order_by("created_at")
    vote(api("curator"), reviews.last().pk, "rejected")
    assert list(reviews.values_list("verdict", flat=True)) == ["fail", "pass"]
