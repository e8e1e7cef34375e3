"""Durable jobs: rows in PostgreSQL, announced through Celery and run under a lease."""

from agnus.jobs.kinds import JobKind, Queue
from agnus.jobs.lease import Lease, LeaseLost
from agnus.jobs.queue import enqueue, retry_failed

__all__ = ["JobKind", "Lease", "LeaseLost", "Queue", "enqueue", "retry_failed"]
