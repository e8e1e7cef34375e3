from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Barrier
from types import SimpleNamespace

import pytest
from django.db import connection

from agnus.errors import BadInput
from agnus.models import Job
from workers import schedule
from workers.schedule import PERIODS, run_now, start_due_jobs


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(time=datetime(2025, 1, 6, tzinfo=UTC))
    monkeypatch.setattr(schedule, "timezone", SimpleNamespace(now=lambda: clock.time))
    return clock


def polls_after_a_tick():
    start_due_jobs()
    return Job.objects.filter(name="poll-reactions").count()


def test_a_job_starts_once_a_period_and_once_after_an_outage(db, clock):
    assert polls_after_a_tick() == 1
    Job.objects.update(state=Job.State.DONE)
    clock.time += PERIODS["poll-reactions"] / 2
    assert polls_after_a_tick() == 1
    clock.time += PERIODS["poll-reactions"] * 10
    assert polls_after_a_tick() == 2


def test_jobs_do_not_pile_up_while_no_worker_runs(db, clock):
    polls_after_a_tick()
    clock.time += PERIODS["poll-reactions"]
    assert polls_after_a_tick() == 1


def test_two_schedulers_start_each_job_once(transactional_db, clock):
    together = Barrier(2)

    def tick(_):
        together.wait()
        start_due_jobs()
        connection.close()

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(tick, range(2)))
    assert sorted(Job.objects.values_list("name", flat=True)) == sorted(PERIODS)


def test_with_no_worker_a_job_is_run_by_whoever_asked(transactional_db, monkeypatch):
    monkeypatch.setattr(schedule, "WAIT_FOR_WORKER_SECONDS", 0)
    job = run_now("poll-reactions")
    assert (job.state, job.outcome) == ("done", "Read the reactions on 0 pull request(s).")


def test_a_wrong_name_lists_the_jobs():
    with pytest.raises(BadInput, match=r"no job 'poll'. Choose from: .*poll-reactions"):
        run_now("poll")
