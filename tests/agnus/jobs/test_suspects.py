"""A job that kills its worker takes that worker's other jobs with it."""

import pytest

from agnus.jobs import Queue
from agnus.jobs.run import take_turn
from agnus.jobs.sweeper import sweep
from agnus.jobs.turns import claim_next
from agnus.models import Job
from tests.agnus.jobs.steps import LONG_AGO, lose_lease


@pytest.fixture
def suspects(job_that):
    jobs = [job_that(lambda lease: None) for _ in range(2)]
    Job.objects.update(lost_leases=2)
    return jobs


def claim_all():
    return list(iter(lambda: claim_next(Queue.REVIEWS), None))


@pytest.mark.parametrize("place", [0, 2, 4])
def test_only_the_killer_fails(job_that, place):
    killer = [job_that(print) for _ in range(5)][place]
    while running := claim_all():
        if killer in running:
            Job.objects.update(lease_expires_at=LONG_AGO)
            sweep()
            job_that(print)  # work keeps coming
        else:
            Job.objects.filter(state="running").update(state="done")
    assert Job.objects.exclude(state="done").get(state="failed") == killer
    others = Job.objects.exclude(pk=killer.pk)
    assert not others.exclude(state="done", failures=0, lost_leases__lte=2).exists()


def test_a_worker_runs_one_suspect_beside_ordinary_jobs(suspects, job_that):
    ordinary = job_that(print)
    assert claim_all() == [suspects[0], ordinary]


def test_another_worker_runs_the_next(suspects, monkeypatch):
    claim_all()
    monkeypatch.setattr("agnus.jobs.turns._PROCESS", "0" * 8)
    assert claim_all() == [suspects[1]]


def test_a_hung_suspect_holds_up_the_others_only_while_it_has_its_lease(suspects):
    lose_lease(*claim_all())
    assert len(claim_all()) == 1


def test_a_suspect_that_ends_announces_the_next(suspects, monkeypatch):
    announced = []
    monkeypatch.setattr("agnus.jobs.queue.dispatch", announced.extend)
    take_turn(suspects[0].pk)
    assert announced == [(suspects[1].pk, "reviews")]
