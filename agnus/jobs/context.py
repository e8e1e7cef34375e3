"""Which job this thread works for, so that log lines can name it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from agnus.models import Job

current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


@contextmanager
def working_for(job: Job) -> Iterator[None]:
    token = current_job.set(job)
    try:
        yield
    finally:
        current_job.reset(token)
