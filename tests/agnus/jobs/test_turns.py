from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from agnus.jobs import Queue
from agnus.jobs.run import take_turn
from agnus.jobs.turns import claim_job, claim_next
from agnus.models import Job


def claimed_lane(_=None):
    job = claim_next(Queue.REVIEWS)
    return job and (job.repository.name.removeprefix("team/") if job.repository else "")


def test_the_lane_with_the_fewest_running_jobs_goes_next(job_that):
    for lane in "aaaabbc":
        job_that(print, lane=lane)
    assert [claimed_lane() for _ in range(8)] == [*"abcabaa", None]


def test_a_lane_keeps_its_cap_among_racing_workers(transactional_db, job_that, settings):
    def claim(_):
        try:
            return claimed_lane()
        finally:
            connection.close()

    settings.REVIEWS_PER_REPOSITORY = 3
    jobs = [job_that(print, lane="a") for _ in range(12)]
    with ThreadPoolExecutor(8) as workers:
        assert list(workers.map(claim, range(24))).count("a") == 3
    assert claim_job(jobs[-1].pk) is None


def test_jobs_with_no_lane_have_no_cap(job_that, settings):
    settings.REVIEWS_PER_REPOSITORY = 1
    job_that(print), job_that(print)
    assert [claimed_lane(), claimed_lane()] == ["", ""]


def test_any_message_starts_the_job_whose_turn_it_is(job_that):
    ran = []
    running, waiting, lone = (job_that(lambda lease: ran.append(lease.job), lane) for lane in "aab")
    claim_job(running.pk)
    take_turn(waiting.pk)
    take_turn(lone.pk)
    assert ran == [lone, waiting]


def test_a_job_of_a_newer_release_holds_up_nothing(job_that):
    Job.objects.create(name="unheard-of", queue=Queue.REVIEWS)
    assert job_that(print) == claim_next(Queue.REVIEWS)
