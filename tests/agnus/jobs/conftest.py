import pytest

from agnus.jobs import JobKind, Queue, enqueue
from agnus.jobs.kinds import KINDS


@pytest.fixture
def failures():
    """The errors that `on_failure` was told of."""
    return []


@pytest.fixture
def job_that(db, monkeypatch, failures):
    """Queues a job that calls this function with its lease."""

    def queue(run, lane="", **options):
        kind = JobKind(name=f"job-{len(KINDS)}", run=run, on_failure=failures.append, **options)
        monkeypatch.setitem(KINDS, kind.name, kind)
        return enqueue(kind.name, Queue.REVIEWS, lane=lane)

    return queue
