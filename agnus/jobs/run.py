"""Running a job, and deciding what follows a failure."""

import logging
import random
import time
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.expressions import Combinable
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from agnus.errors import BadInput, RateLimited, TryLater
from agnus.forges.protocol import ForgeRefused, Throttled
from agnus.jobs.kinds import kinds, taking_turns
from agnus.jobs.lease import (
    Lease,
    LeaseLost,
    LockHeld,
    Postponed,
    release_connection,
    working_for,
)
from agnus.jobs.queue import announce_oldest
from agnus.jobs.turns import SUSPECT_AFTER_LOST_LEASES, claim_next
from agnus.models import Job
from agnus.redaction.secrets import mask_message

logger = logging.getLogger(__name__)

MAX_FAILURES = 8
MAX_POSTPONEMENTS = 50
MAX_WAIT_SECONDS = 2 * 3600


def take_turn(announced_id: int) -> None:
    """Answer a message: it wakes a thread for its job's queue, where another job may be next."""
    announced = Job.objects.filter(pk=announced_id).first()
    if announced and (job := claim_next(announced.queue)):
        _run(Lease(job, kinds()[job.name].time_limit))


def run_job(job_id: int) -> None:
    """Run this very job, if it is due and nobody else has it."""
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED, name__in=kinds()).first()
    if job and (lease := Lease.claim(job_id, kinds()[job.name].time_limit)):
        _run(lease)


def _run(lease: Lease) -> None:
    job, began = lease.job, time.monotonic()
    with working_for(job):
        try:
            with lease.renewed():
                outcome = import_string(kinds()[job.name].run)(lease, **job.arguments)
        except LeaseLost:
            logger.warning("%s lost its lease, and stopped.", job)
        except (Throttled, LockHeld) as throttled:
            # The wait is its place in a line. A cap on it would wake a whole backlog together.
            logger.info("%s: %s", job, throttled)
            _requeue(lease, max(throttled.retry_after or 0, 1), str(throttled))
        except Exception as error:
            expected = isinstance(error, TryLater | ForgeRefused | BadInput)
            text = str(error) if expected else f"{type(error).__name__}: {error}"
            text = mask_message(text.replace("\0", ""))[:2000]
            logger.warning("%s: %s", job, text, exc_info=not expected)
            _after_error(lease, error, text)
        else:
            lease.held().update(
                state=Job.State.DONE, outcome=mask_message(outcome or ""), finished_at=Now()
            )
            # Scheduled jobs, which have no arguments, would fill an idle installation's log.
            level = logging.INFO if job.arguments else logging.DEBUG
            logger.log(level, "%s done in %.1f s.", job, time.monotonic() - began)
    # Messages that came while this job stood in the way were spent without starting one.
    if kinds()[job.name].takes_turns:
        announce_oldest(Job.objects.filter(name__in=taking_turns(), repository=job.repository_id))
    if job.lost_leases >= SUSPECT_AFTER_LOST_LEASES:
        announce_oldest(Job.objects.filter(lost_leases__gte=SUSPECT_AFTER_LOST_LEASES))


def _after_error(lease: Lease, error: Exception, text: str) -> None:
    release_connection()  # it may be the thing that broke
    job = lease.job
    waiting = isinstance(error, RateLimited | Postponed)
    counter, limit = ("postponements", MAX_POSTPONEMENTS) if waiting else ("failures", MAX_FAILURES)
    count = getattr(job, counter) + 1
    if isinstance(error, ForgeRefused | BadInput) or count >= limit:
        fail(job, lease.held(), text)
        return
    asked = error.retry_after if isinstance(error, TryLater) else None
    wait = _backoff(count) if asked is None else min(max(asked, 1), MAX_WAIT_SECONDS)
    _requeue(lease, wait, text, **{counter: F(counter) + 1})


def _requeue(lease: Lease, wait: float, text: str, **counters: Combinable) -> None:
    lease.held().update(
        state=Job.State.QUEUED,
        run_after=Now() + timedelta(seconds=wait),
        dispatched_at=None,
        last_error=text,
        **counters,
    )


def _backoff(failures: int) -> float:
    """About 3 s, 9 s, 27 s and so on up to 15 minutes, spread so that jobs don't return at once."""
    return min(3.0**failures, 900) * random.uniform(0.8, 1.2)


@transaction.atomic
def fail(job: Job, row: QuerySet[Job], error: str) -> None:
    """End the job for good, if `row` still finds it."""
    if not row.update(state=Job.State.FAILED, last_error=error, finished_at=Now()):
        return
    logger.error("%s failed: %s", job, error)
    if (kind := kinds().get(job.name)) and kind.on_failure:
        import_string(kind.on_failure)(error, **job.arguments)


def ping(lease: Lease) -> None:
    """A job that does nothing. That it ends shows that a worker is there."""
