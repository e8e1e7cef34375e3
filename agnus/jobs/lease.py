"""One worker's right to run one job, for as long as it keeps renewing it."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from datetime import timedelta
from functools import partial
from typing import Self

from django.conf import settings
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import Expression, QuerySet
from django.db.models.functions import Now

from agnus.errors import TryLater
from agnus.jobs.turns import claim_job
from agnus.models import Job

logger = logging.getLogger(__name__)

LOCK_WAIT_SECONDS = 10

# Which job this thread works for, so that log lines can name it.
current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


class LeaseLost(Exception):
    """Another worker may have the job now, so this one must write nothing more."""


class Postponed(TryLater):
    """The job is waiting its turn. That is no failure, so it uses up no retry."""


class LockHeld(Postponed):
    """Another job has the lock. That ends with its lease, so such waits are not counted."""


class Lease:
    def __init__(self, job: Job, time_limit: int) -> None:
        self.job = job
        self.deadline = time.monotonic() + time_limit

    @classmethod
    def claim(cls, job_id: int, time_limit: int) -> Self | None:
        job = claim_job(job_id)
        return cls(job, time_limit) if job else None

    def held(self) -> QuerySet[Job]:
        """The job's row, for as long as it is ours."""
        return Job.objects.filter(
            pk=self.job.pk, state=Job.State.RUNNING, lease_token=self.job.lease_token
        )

    def confirm(self) -> None:
        """Call before a write that must not happen twice: it buys a whole lease's time."""
        if time.monotonic() > self.deadline:
            raise TryLater("The job ran past its time limit.")
        if not self.held().update(lease_expires_at=_expiry()):
            raise LeaseLost

    def lock(self, name: str) -> None:
        """Be the only running job with this lock. It ends with the lease."""
        give_up_at = time.monotonic() + LOCK_WAIT_SECONDS
        while time.monotonic() < give_up_at:
            try:
                with transaction.atomic():
                    if not self.held().update(lock=name):
                        raise LeaseLost
                return
            except IntegrityError:
                release_connection()
                time.sleep(0.1)
        raise LockHeld(f"Another job holds {name}.", retry_after=2)

    @contextmanager
    def renewed(self) -> Iterator[None]:
        finished = threading.Event()
        renew = partial(copy_context().run, self._renew_until, finished)
        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def _renew_until(self, finished: threading.Event) -> None:
        # A thread cannot be killed: past the deadline, letting the lease lapse frees the job.
        while not finished.wait(settings.JOB_LEASE_SECONDS / 3):
            if time.monotonic() > self.deadline:
                return
            try:
                self.held().update(lease_expires_at=_expiry())
            except DatabaseError as error:
                logger.warning("Could not renew the lease of %s: %s", self.job, error)
            finally:
                connection.close()


def release_connection() -> None:
    """Give this thread's database connection back to the pool, before a long wait."""
    if not connection.in_atomic_block:
        connection.close()


@contextmanager
def briefly_connected() -> Iterator[None]:
    """For a thread that goes on to wait for a model, and must not hold a connection then."""
    try:
        yield
    finally:
        release_connection()


def _expiry() -> Expression:
    return Now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


@contextmanager
def working_for(job: Job) -> Iterator[None]:
    token = current_job.set(job)
    try:
        yield
    finally:
        current_job.reset(token)
