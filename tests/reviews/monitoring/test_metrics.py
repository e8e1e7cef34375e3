import json
from datetime import timedelta
from math import inf
from unittest.mock import Mock

import pytest
from django.db.models.functions import Now
from django.utils import timezone

from agnus.models import Job, ModelCall
from agnus.repositories.erase import erase_repository
from reviews.jobs.review import fail_review
from reviews.models import Heartbeat, Observation, Review
from reviews.monitoring.observations import beat, compact_observations
from tests.reviews.monitoring.scraped import Scraped
from tests.support.model import error
from tests.support.submissions import run_jobs, submit
from workers.retention import purge


def finish(repository, seconds):
    review = Review.objects.create(repository=repository)
    end = review.created_at + timedelta(seconds=seconds)
    review.update(status="done", verdict="pass", finished_at=end)
    return review


def test_it_takes_a_key_that_sees_every_repository(api, client, repository):
    assert client.get("/metrics").status_code == 401
    assert api("admin", [repository]).get("/metrics").status_code == 403
    assert api("hook").get("/metrics").status_code == 200


def test_prometheus_can_scrape_by_a_pods_address(api, settings):
    settings.SECURE_SSL_REDIRECT = True
    answer = api().get("/metrics", headers={"Host": "10.1.2.3:8000", "Accept": "text/plain"})
    assert answer.status_code == 200
    assert answer["Content-Type"].startswith("text/plain; version=0.0.4")


def test_jobs_are_counted_by_queue_and_only_due_ones_have_an_age(api):
    for state, minutes in [("queued", -5), ("queued", -1), ("queued", 9), ("failed", -60)]:
        due = Now() + timedelta(minutes=minutes)
        Job.objects.create(name="review", queue="reviews", state=state, run_after=due)
    scraped = Scraped(api())
    states = ("due", "delayed", "running", "failed")
    assert [scraped("agnus_jobs", queue="reviews", state=each) for each in states] == [2, 1, 0, 1]
    assert 300 <= scraped("agnus_oldest_due_job_age_seconds", queue="reviews") < 3600
    assert scraped("agnus_oldest_due_job_age_seconds", queue="analysis") == 0


def test_the_heartbeat_ages_until_a_scheduler_beats(api):
    def age():
        return Scraped(api())("agnus_scheduler_heartbeat_age_seconds")

    assert age() == inf
    beat()
    Heartbeat.objects.update(at=Now() - timedelta(hours=1))
    assert age() >= 3600
    beat()
    assert age() < 3600


def test_a_review_counts_once_each_time_that_it_ends(api, repository):
    finish(repository, 1).update(status="done", summary="Edited.")
    fail_review("The forge refused.", Review.objects.create(repository=repository).pk)
    scraped = Scraped(api())
    assert scraped("agnus_reviews_total", status="done", verdict="pass") == 1
    assert scraped("agnus_reviews_total", status="failed", verdict="incomplete") == 1
    assert scraped("agnus_reviews_total", status="superseded", verdict="none") == 0
    assert scraped("agnus_review_duration_seconds_count", kind="diff") == 1


def test_times_fall_in_the_same_buckets_before_and_after_compaction(api, repository):
    for seconds in (-1, 10, 10.5, 11, 4000):
        finish(repository, seconds)
    before, rows = Scraped(api()), Observation.objects.count()
    name = "agnus_review_duration_seconds"
    bounds = ("0.05", "10.0", "20.0", "900.0", "+Inf")
    assert [before(f"{name}_bucket", kind="diff", le=le) for le in bounds] == [1, 2, 4, 4, 5]
    assert before(f"{name}_sum", kind="diff") == 4031.5
    beat()
    compact_observations()
    assert Scraped(api()).counters == before.counters
    assert Observation.objects.count() < rows


def test_a_real_review_brings_stages_and_model_calls_that_outlive_its_rows(team, tmp_path):
    endpoint = {"name": "main", "base_url": team.model.url, "model": "m"}
    prices = {"input_price": 3, "output_price": 15}
    config = tmp_path / "agnus.yml"
    config.write_text(
        json.dumps(json.loads(config.read_text()) | {"endpoints": [endpoint | prices]})
    )
    team.model.script(error(500, retry_after=0))
    submit(team.client, team.repository)
    run_jobs()
    receipt, scraped = Review.objects.get().result.receipt, Scraped(team.client)
    used = {
        "calls": 2,
        "errors": 1,
        "input_tokens": receipt.input_tokens,
        "output_tokens": receipt.output_tokens,
        "cost": pytest.approx(receipt.cost),
    }
    assert receipt.cost > 0
    assert {n: scraped(f"agnus_model_{n}_total", endpoint="main", model="m") for n in used} == used
    assert scraped("agnus_review_stage_seconds_sum", stage="ask") == receipt.seconds["ask"]
    assert team.repository.name not in scraped.text

    ModelCall.objects.update(created_at=timezone.now() - timedelta(days=9999))
    assert "prompts: 2" in purge(Mock())
    erase_repository(team.repository, actor="maintainer")
    assert Scraped(team.client).counters == scraped.counters
