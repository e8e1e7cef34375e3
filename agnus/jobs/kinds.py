"""What a kind of job is. `settings.JOBS` names the list of them."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from functools import cache

from django.conf import settings
from django.utils.module_loading import import_string


class Queue(StrEnum):
    REVIEWS = "reviews"
    EMBEDDINGS = "embeddings"
    ANALYSIS = "analysis"


@dataclass(frozen=True)
class JobKind:
    """Functions go by their dotted paths, so that a process can queue a job without loading it."""

    name: str
    # Takes the lease and the job's arguments, and may say what it did. It can run more than once.
    run: str
    queue: Queue = Queue.ANALYSIS
    every: timedelta | None = None  # how often the scheduler starts it
    time_limit: int = 900  # seconds, after which the lease is no longer renewed
    # Takes the error and the job's arguments, in the transaction that marks the job failed.
    on_failure: str | None = None
    takes_turns: bool = False  # repositories do, and each may run only so many at once


@cache
def kinds() -> dict[str, JobKind]:
    return {kind.name: kind for kind in import_string(settings.JOBS)}


def taking_turns() -> list[str]:
    return [name for name, kind in kinds().items() if kind.takes_turns]
