import pytest

from agnus.jobs import JobKind, Queue, enqueue
from agnus.jobs.kinds import kinds
from agnus.repositories.connect import create_repository


@pytest.fixture
def failures():
    """The errors that `on_failure` was told of."""
    return []


@pytest.fixture
def job_that(db, monkeypatch, failures):
    """Queues a job that calls this function with its lease."""

    def queue(run, lane="", **options):
        name = f"job_{len(kinds())}"
        monkeypatch.setattr(f"{__name__}.{name}", run, raising=False)
        monkeypatch.setattr(f"{__name__}.failed", failures.append, raising=False)
        options |= {"on_failure": f"{__name__}.failed", "takes_turns": bool(lane)}
        monkeypatch.setitem(
            kinds(), name, JobKind(name, f"{__name__}.{name}", Queue.REVIEWS, **options)
        )
        return enqueue(name, create_repository(f"team/{lane}")[0].pk if lane else None)

    return queue
