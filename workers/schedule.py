"""Which jobs are due, and starting one by hand."""

import time
from datetime import UTC, datetime

from django.utils import timezone

from agnus.errors import BadInput
from agnus.jobs import enqueue
from agnus.jobs.run import run_job
from agnus.jobs.sweeper import sweep
from agnus.models import Job
from workers.jobs import JOBS

SWEEP_SECONDS = 2
WAIT_FOR_WORKER_SECONDS = 10

_A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)


PERIODS = {kind.name: kind.every for kind in JOBS if kind.every}


def start_due_jobs() -> None:
    """One job a period. So a period missed in an outage runs at the next start, and never twice."""
    keys = {
        name: f"{name}:{(timezone.now() - _A_MONDAY) // each}" for name, each in PERIODS.items()
    }
    unfinished = Job.objects.unfinished().filter(arguments={})
    taken = Job.objects.filter(key__in=keys.values()).exclude(key="").union(unfinished)
    for name in PERIODS.keys() - set(taken.values_list("name", flat=True)):
        enqueue(name, key=keys[name])


def run_now(name: str) -> Job:
    """A worker runs it if there is one, since the model may be set only there. Else we do."""
    if name not in PERIODS:
        raise BadInput(f"There is no job {name!r}. Choose from: {', '.join(PERIODS)}.")
    job = enqueue(name)
    ours_from = time.monotonic() + WAIT_FOR_WORKER_SECONDS
    while job.state in (Job.State.QUEUED, Job.State.RUNNING):
        if job.failures:
            return job  # it will be retried, but whoever asked wants to know now
        if time.monotonic() > ours_from:
            sweep()
            run_job(job.pk)
        time.sleep(0.2)
        job.refresh_from_db()
    return job
