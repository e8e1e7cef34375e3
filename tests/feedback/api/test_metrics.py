from datetime import UTC, datetime
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agnus.repositories.connect import create_repository
from feedback.models import Judgement
from reviews.models import Review, StoredFinding
from tests.support.learning import settle, stored_finding, vote

ROUTE = "/api/v1/feedback/metrics"


@pytest.fixture
def other(repository):
    """It has one old rejection. `repository` has five comments of today, in four reviews."""
    other, then = create_repository("team/other")[0], datetime(2024, 3, 1, 12, tzinfo=UTC)
    vote(stored_finding(other, confidence=None), "rejected")
    Judgement.objects.update(judged_at=then)
    Review.objects.update(created_at=then)
    StoredFinding.objects.update(created_at=then)
    vote(vote(stored_finding(repository, confidence=1), "rejected"), "accepted")
    settle(stored_finding(repository, confidence=0.9), "accepted")
    settle(stored_finding(repository, confidence=0.7), "rejected")
    last = vote(stored_finding(repository, confidence=0.79), "rejected")
    last.pk = uuid4()
    last.save(force_insert=True)
    return other


def table(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def test_each_finding_counts_once_by_day_repository_and_confidence(api, other):
    metrics, today = api().get(ROUTE).json(), str(timezone.now().date())
    assert metrics["totals"] == {
        "accepted": 2,
        "rejected": 2,
        "ignored": 1,
        "acceptance_rate": 0.5,
        "reviews": 5,
        "comments": 6,
        "comments_per_review": 1.2,
    }
    series = table(metrics["series"], "date", "accepted", "rejected", "comments_per_review")
    assert series == [("2024-03-01", 0, 1, 1), (today, 2, 1, 1.25)]
    by_name = table(metrics["by_repository"], "repository", "acceptance_rate")
    assert by_name == [("team/other", 0), ("team/project", 0.6667)]
    by_confidence = table(metrics["by_confidence"], "bucket", "accepted", "rejected", "ignored")
    assert by_confidence == [("0.7-0.8", 0, 1, 1), ("0.9-1.0", 2, 0, 0), ("unscored", 0, 1, 0)]


def test_filters_narrow_the_counts(api, other):
    client = api()
    for query, comments in {
        "repository=Team/Other": 1,
        "since=2024-03-02": 5,
        "since=2024-03-01T12:00:00Z": 6,
        "repository=&since=": 6,
        "since=2999-01-01": 0,
    }.items():
        assert client.get(f"{ROUTE}?{query}").json()["totals"]["comments"] == comments, query


def test_with_no_votes_there_is_no_rate(api):
    metrics = api().get(ROUTE).json()
    assert (metrics["series"], metrics["totals"]["acceptance_rate"]) == ([], None)


def test_a_bad_date_is_named(api):
    answer = api().get(f"{ROUTE}?since=yesterday")
    assert (answer.status_code, list(answer.json()["fields"])) == (400, ["since"])


def test_a_limited_key_sees_only_its_repositories(api, client, other):
    limited = api("hook", [other])
    assert limited.get(ROUTE).json()["totals"]["comments"] == 1
    assert limited.get(f"{ROUTE}?repository=team/project").status_code == 404
    assert client.get(ROUTE).status_code == 401


def test_more_data_takes_no_more_queries(api, other, django_assert_max_num_queries):
    client = api()
    with CaptureQueriesContext(connection) as queries:
        client.get(ROUTE)
    before = len(queries)
    for n in range(3):
        vote(stored_finding(create_repository(f"team/more-{n}")[0], confidence=n / 10), "accepted")
    with django_assert_max_num_queries(before):
        assert len(client.get(ROUTE).json()["by_repository"]) == 5
