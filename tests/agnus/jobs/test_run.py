from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from agnus.errors import BadInput, RateLimited, TryLater
from agnus.jobs import retry_failed
from agnus.jobs.run import MAX_FAILURES, MAX_WAIT_SECONDS, run_job
from agnus.models import Job
from tests.agnus.jobs.steps import raising, run_now


def run_on_this_thread(job):
    try:
        run_job(job.pk)
    finally:
        connection.close()


def wait_of(job):
    return (job.run_after - timezone.now()).total_seconds()


def test_a_job_announced_to_many_workers_runs_once(transactional_db, job_that):
    runs = []
    job = job_that(runs.append)
    with ThreadPoolExecutor(8) as workers:
        list(workers.map(run_on_this_thread, [job] * 16))
    assert (len(runs), Job.objects.get().state) == (1, "done")


def test_retries_back_off_and_then_end(job_that, failures):
    job, waits = job_that(raising(TryLater("Down."))), []
    for _ in range(MAX_FAILURES):
        run_now(job)
        waits.append(wait_of(job))
    assert 0 < waits[0] < waits[2] < waits[4] < waits[6] <= 900 * 1.2
    assert (job.state, failures) == ("failed", ["Down."])


def test_a_job_does_not_run_before_it_is_due(job_that):
    run_now(job := job_that(raising(KeyError("a bug"))))
    run_job(job.pk)
    assert Job.objects.values_list("failures", "last_error").get() == (1, "KeyError: 'a bug'")


@pytest.mark.parametrize(("asked", "waited"), [(600, 600), (10**9, MAX_WAIT_SECONDS)])
def test_a_rate_limit_sets_the_wait_and_uses_no_retry(job_that, asked, waited):
    run_now(job := job_that(raising(RateLimited("Wait.", retry_after=asked))))
    assert (job.failures, wait_of(job)) == (0, pytest.approx(waited, abs=60))


def test_bad_input_fails_at_once_and_can_be_retried_by_hand(job_that, failures):
    run_now(job := job_that(raising(BadInput("No such\0 branch."))))
    assert (job.state, retry_failed(Job.objects.all())) == ("failed", 1)
    run_now(job)
    assert failures == ["No such branch."] * 2


def test_a_job_of_a_newer_release_stays_queued(db):
    run_now(job := Job.objects.create(name="unheard-of", queue="reviews"))
    assert job.state == "queued"
