import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from django.db import connection

from agnus.jobs.run import _room, take_turn
from agnus.jobs.suspects import Room
from agnus.models import Job
from tests.support.waiting import wait_until


@pytest.fixture
def order_of(transactional_db, job_that):
    """Announces a job while another runs, each with so many lost leases. Gives who ran."""

    def run(first_lost, second_lost, patience=0.5):
        order, started, second_ran = [], threading.Event(), threading.Event()

        def wait_for_second(lease):
            started.set()
            second_ran.wait(patience)
            order.append("first")

        def announce(work, lost):
            job = job_that(work)
            Job.objects.filter(pk=job.pk).update(lost_leases=lost)
            take_turn(job.pk)
            connection.close()

        with ThreadPoolExecutor(1) as worker:
            worker.submit(announce, wait_for_second, first_lost)
            started.wait(60)
            announce(lambda lease: order.append("second") or second_ran.set(), second_lost)
        return order

    return run


def test_a_suspect_holds_up_no_ordinary_job(order_of):
    assert order_of(2, 0, patience=60) == ["second", "first"]


def test_two_suspects_never_run_together(order_of):
    assert order_of(2, 2) == ["first"]
    assert Job.objects.filter(state="queued").count() == 1


@pytest.mark.parametrize("lost", [(3, 0), (0, 3)])
def test_a_job_that_lost_three_leases_runs_alone(order_of, lost):
    assert order_of(*lost) == ["first", "second"]


def test_a_hung_suspect_gives_up_the_seat_and_the_door_at_its_time_limit():
    room = Room()
    with room.suspects_seat(0.05), room.alone(), room.shared(), room.suspects_seat(60) as seated:
        assert seated


def test_a_hung_suspect_that_wakes_leaves_its_successor_seated():
    room = Room()
    with ExitStack() as successor:
        with room.suspects_seat(0):
            assert successor.enter_context(room.suspects_seat(60))
        with room.suspects_seat(60) as seated:
            assert not seated


def test_a_death_while_it_waits_to_be_alone_would_not_count(transactional_db, job_that):
    job = job_that(lambda lease: str(Job.objects.get().lost_leases))
    Job.objects.update(lost_leases=3)
    with ThreadPoolExecutor(1) as worker, _room.shared():
        worker.submit(take_turn, job.pk)
        worker.submit(lambda: connection.close())
        wait_until(Job.objects.filter(state="running", lost_leases=2).exists, "its wait")
    assert Job.objects.get().outcome == "3"
