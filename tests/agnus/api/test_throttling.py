from datetime import timedelta

import pytest
from django.db.models import F

from agnus.api import access
from agnus.models import SpentToken
from reviews.models import Review
from tests.support.submissions import BUGGY_DIFF

URL = "/api/v1/reviews"


@pytest.fixture
def spent(api, settings):
    """A key that has made all of its requests."""
    settings.REQUESTS_PER_KEY = 2
    client = api()
    assert [client.get(URL).status_code for _ in range(2)] == [200, 200]
    return client


def test_past_its_limit_a_key_is_told_to_wait_and_nothing_is_done(spent, repository):
    answer = spent.post(URL, {"repository": repository.name, "diff": BUGGY_DIFF})
    assert answer.status_code == 429
    assert "2 requests a minute" in answer.json()["detail"]
    assert 0 < int(answer["Retry-After"]) <= 30
    assert not Review.objects.exists()


def test_the_body_is_not_read(spent):
    assert spent.post(URL, b"{").status_code == 429


def test_it_may_go_on_after_the_wait(spent):
    wait = timedelta(seconds=int(spent.get(URL)["Retry-After"]))
    SpentToken.objects.update(back_at=F("back_at") - wait)
    assert spent.get(URL).status_code == 200


def test_another_key_of_the_same_name_does_not_wait(spent, api):
    assert api().get(URL).status_code == 200


def test_what_needs_no_key_is_limited_by_address(client, db, monkeypatch):
    monkeypatch.setattr(access, "MAX_KEYLESS_REQUESTS", 1)
    assert client.get("/api/docs").status_code == 200
    refused = client.get("/api/schema")
    assert (refused.status_code, "Retry-After" in refused) == (429, True)
    assert client.get("/api/docs").status_code == 429
    assert client.get("/api/docs", REMOTE_ADDR="192.0.2.1").status_code == 200


def test_webhooks_and_probes_are_not_counted(client, db):
    assert client.post("/api/webhooks/github").status_code == 401
    assert client.get("/healthz").status_code == 200
    assert not SpentToken.objects.exists()
