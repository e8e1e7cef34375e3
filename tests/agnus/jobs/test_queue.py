import socket

import pytest
from django.db import transaction
from redis import Redis

from agnus.jobs import Lease, Queue, enqueue
from agnus.jobs.run import run_job
from agnus.jobs.sweeper import MAX_LOST_LEASES, sweep
from agnus.models import Job
from tests.agnus.jobs.steps import LONG_AGO, lose_lease


@pytest.fixture
def announced(transactional_db, redis_server):
    """Counts the messages that Redis holds."""
    with Redis.from_url(redis_server.url) as redis:
        redis.flushall()
        yield lambda: redis.llen(Queue.REVIEWS)


def test_a_job_is_announced_on_commit_and_once_for_its_key(announced):
    with transaction.atomic():
        enqueue("ping", key="one")
        assert announced() == 0
    enqueue("ping", key="one")
    assert announced() == Job.objects.count() == 1


def test_the_sweeper_announces_again_only_what_redis_lost_long_ago(announced, redis_server):
    enqueue("ping")
    Redis.from_url(redis_server.url).flushall()
    sweep()
    assert announced() == 0
    Job.objects.update(dispatched_at=LONG_AGO)
    sweep()
    assert announced() == 1


def test_a_backlog_that_redis_still_holds_is_not_announced_again(announced):
    enqueue("ping")
    Job.objects.update(dispatched_at=LONG_AGO)
    sweep()
    assert announced() == 1


def test_a_job_that_ends_announces_the_next_in_its_lane(announced, job_that):
    first, _ = job_that(print, lane="a"), job_that(print, lane="a")
    run_job(first.pk)
    assert announced() == 3


@pytest.mark.parametrize("state", ["down", "hung"])
def test_a_job_is_kept_without_a_second_try_at_redis(transactional_db, monkeypatch, caplog, state):
    tries, connect = [], socket.socket.connect
    with socket.socket() as redis, monkeypatch.context() as patch:
        redis.bind(("127.0.0.1", 0))
        if state == "hung":
            redis.listen()
        patch.setenv("CELERY_BROKER_URL", f"redis://127.0.0.1:{redis.getsockname()[1]}")
        patch.setattr(socket.socket, "connect", lambda *both: tries.append(1) or connect(*both))
        enqueue("ping")
    assert (Job.objects.get().state, len(tries)) == ("queued", 1)
    assert "Redis did not take" in caplog.text


def test_a_job_fails_after_five_lost_leases(job_that, failures):
    job, states = job_that(print), []
    for _ in range(MAX_LOST_LEASES):
        Lease.claim(job.pk, 60)
        lose_lease(job)
        states.append(job.state)
    assert states == [*["queued"] * 4, "failed"]
    assert failures == ["Its worker died or hung 5 times while running it."]
