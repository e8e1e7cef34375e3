"""The Celery tasks. Import this only once Django is set up."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection

from agnus.celery import app
from agnus.jobs.queue import RUN_JOB_TASK
from agnus.jobs.run import take_turn
from agnus.jobs.sweeper import sweep
from reviews.monitoring.observations import beat
from workers.schedule import SWEEP_TASK, start_due_jobs

logger = logging.getLogger(__name__)


@app.task(name=RUN_JOB_TASK)
def run_job_task(job_id: int) -> None:
    with _on_the_database():
        take_turn(job_id)


@app.task(name=SWEEP_TASK)
def sweep_task() -> None:
    with _on_the_database():
        sweep()
        start_due_jobs()
        beat()


@contextmanager
def _on_the_database() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        # Whatever was left undone, a later sweep finds it.
        logger.warning("The database is not answering: %s", str(error).partition("\n")[0])
    finally:
        connection.close()
