import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agnus.jobs import ramp
from agnus.jobs.run import take_turn
from agnus.models import Job


@pytest.fixture
def one_at_once(monkeypatch):
    monkeypatch.setattr(ramp, "AT_ONCE", 1)
    monkeypatch.setattr(ramp, "LONGEST_START_SECONDS", 600)
    return ramp.Ramp()


def start(on, started):
    with on.place():
        started.set()


def test_the_next_job_starts_when_one_turns_to_the_model(one_at_once):
    started = threading.Event()
    with ThreadPoolExecutor(1) as thread, one_at_once.place():
        thread.submit(start, one_at_once, started)
        assert not started.wait(0.1)
        one_at_once.leave()
        assert started.wait(60)


def test_a_job_that_is_slow_to_start_holds_up_no_other(one_at_once, monkeypatch):
    monkeypatch.setattr(ramp, "LONGEST_START_SECONDS", 0.05)
    started = threading.Event()
    with ThreadPoolExecutor(1) as thread, one_at_once.place():
        thread.submit(start, one_at_once, started)
        assert started.wait(60)


def test_a_stopping_worker_passes_its_messages_on(job_that, monkeypatch):
    job, passed_on = job_that(print), []
    monkeypatch.setattr(ramp.RAMP, "closed", True)
    monkeypatch.setattr("agnus.jobs.run.dispatch", passed_on.extend)
    take_turn(job.pk)
    assert (Job.objects.get().state, passed_on) == ("queued", [(job.pk, "reviews")])
