"""What Celery beat does, and when."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from celery.beat import ScheduleEntry, Scheduler
from django.utils import timezone

from agnus.errors import BadInput
from agnus.jobs import Queue, enqueue
from agnus.jobs.run import run_job
from agnus.jobs.sweeper import sweep
from agnus.models import Job
from agnus.redaction.secrets import mask_message
from feedback.calibration.job import RECALIBRATE_JOB
from feedback.dashboard.counts import COMPACT_JOB
from feedback.discovery.job import DISCOVERY_JOB
from feedback.memory.vectors import EMBED_JOB
from feedback.proposals.analysis import ANALYSIS_JOB
from feedback.proposals.digest import DIGEST_JOB
from feedback.signals.reactions import POLL_JOB
from reviews.context.history.imports import QUEUE_IMPORTS_JOB
from reviews.jobs.catch_up import CATCH_UP_JOB
from reviews.jobs.follow_up import FOLLOW_UP_JOB
from workers.retention import PURGE_JOB
from workers.wiring import register_jobs

SWEEP_TASK = "agnus.sweep"
SWEEP_SECONDS = 2
WAIT_FOR_WORKER_SECONDS = 10

_A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, kw_only=True)
class Recurring:
    queue: Queue
    every: timedelta


SCHEDULE = {
    FOLLOW_UP_JOB: Recurring(queue=Queue.REVIEWS, every=timedelta(seconds=30)),
    CATCH_UP_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(minutes=5)),
    ANALYSIS_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(hours=1)),
    DISCOVERY_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(weeks=1)),
    RECALIBRATE_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(weeks=1)),
    DIGEST_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(weeks=1)),
    QUEUE_IMPORTS_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(minutes=5)),
    POLL_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(minutes=2)),
    EMBED_JOB: Recurring(queue=Queue.EMBEDDINGS, every=timedelta(minutes=5)),
    COMPACT_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(hours=1)),
    PURGE_JOB: Recurring(queue=Queue.ANALYSIS, every=timedelta(days=1)),
}


def start_due_jobs() -> None:
    """One job a period. So a period missed in an outage runs at the next start, and never twice."""
    keys = {
        name: f"{name}:{(timezone.now() - _A_MONDAY) // job.every}"
        for name, job in SCHEDULE.items()
    }
    unfinished = Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING], arguments={})
    taken = Job.objects.filter(key__in=keys.values()).exclude(key="").union(unfinished)
    for name in SCHEDULE.keys() - set(taken.values_list("name", flat=True)):
        enqueue(name, SCHEDULE[name].queue, key=keys[name])


def run_now(name: str) -> Job:
    """A worker runs it if there is one, since the model may be set only there. Else we do."""
    if name not in SCHEDULE:
        raise BadInput(f"There is no job {name!r}. Choose from: {', '.join(SCHEDULE)}.")
    register_jobs()
    job = enqueue(name, SCHEDULE[name].queue)
    ours_from = time.monotonic() + WAIT_FOR_WORKER_SECONDS
    while job.state in (Job.State.QUEUED, Job.State.RUNNING):
        if job.failures:
            return job  # it will be retried, but whoever asked wants to know now
        if time.monotonic() > ours_from:
            sweep()
            run_job(job.pk, mask_message)
        time.sleep(0.2)
        job.refresh_from_db()
    return job


class InProcessScheduler(Scheduler):
    """Runs its tasks itself. Sent through Redis, a sweep would wait behind the jobs that it mends.

    It keeps no state file: all that it does is settled in PostgreSQL, so two of them do no harm.
    """

    producer = None

    def setup_schedule(self) -> None:
        self.merge_inplace({"sweep": {"task": SWEEP_TASK, "schedule": SWEEP_SECONDS}})

    def apply_entry(self, entry: ScheduleEntry, producer: Any = None) -> None:
        self.app.tasks[entry.task].apply()
