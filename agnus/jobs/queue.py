"""Putting jobs on the queue."""

import logging
from contextlib import AbstractContextManager
from datetime import timedelta
from typing import cast

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from kombu import pools
from kombu.connection import Connection
from kombu.exceptions import OperationalError
from redis import RedisError

from agnus.celery import app
from agnus.jobs.kinds import Queue, kinds
from agnus.models import Job

logger = logging.getLogger(__name__)

RUN_JOB_TASK = "agnus.run_job"
_IMPATIENT = {"max_retries": 0, "socket_timeout": 1, "socket_connect_timeout": 1}


def enqueue(
    name: str,
    repository_id: int | None = None,
    /,
    *,
    key: str = "",
    delay: timedelta | None = None,
    **arguments: object,
) -> Job:
    """Store a job in the caller's transaction. A key that was used before adds nothing."""
    queue = kinds()[name].queue
    values: dict[str, object] = {
        "name": name,
        "queue": queue,
        "repository_id": repository_id or arguments.get("repository_id"),
        "arguments": arguments,
    }
    # The sweeper dispatches a delayed job when it is due.
    values |= {"run_after": Now() + delay} if delay else {"dispatched_at": Now()}
    if key:
        job, created = Job.objects.get_or_create(key=key, defaults=values)
    else:
        job, created = Job.objects.create(**values), True
    if created and not delay:
        transaction.on_commit(lambda: dispatch([(job.pk, queue)]))
    return job


def dispatch(jobs: list[tuple[int, str]]) -> None:
    """Tell the workers. If Redis is down the jobs stay queued, and the sweeper sends them later."""
    try:
        with _broker() as broker:
            for job_id, queue in jobs:
                app.send_task(RUN_JOB_TASK, args=[job_id], queue=str(queue), connection=broker)
    except (OperationalError, RedisError) as error:
        logger.warning("Redis did not take %d job(s); they stay queued: %s", len(jobs), error)


def announce_oldest(jobs: QuerySet[Job]) -> None:
    """Of those that are due, if any is."""
    due = jobs.filter(state=Job.State.QUEUED, run_after__lte=Now())
    if job := due.order_by("run_after").values_list("pk", "queue").first():
        dispatch([job])


def queues_with_messages() -> list[Queue]:
    """All of them, if Redis is down: sending more would not help then either."""
    try:
        with _broker() as broker:
            declare = broker.default_channel.queue_declare
            return [queue for queue in Queue if declare(str(queue)).message_count]
    except (OperationalError, RedisError):
        return list(Queue)


def retry_failed(jobs: QuerySet[Job]) -> int:
    """Give failed jobs a fresh set of attempts. The sweeper dispatches them."""
    return jobs.filter(state=Job.State.FAILED).update(
        state=Job.State.QUEUED,
        failures=0,
        postponements=0,
        lost_leases=0,
        run_after=Now(),
        dispatched_at=None,
        finished_at=None,
    )


def _broker() -> AbstractContextManager[Connection]:
    """From a pool: connecting would be half the cost of answering a webhook."""
    wanted = app.connection_for_write(transport_options=_IMPATIENT)
    return cast(AbstractContextManager[Connection], pools.connections[wanted].acquire(block=True))
