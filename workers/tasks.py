"""The Celery task, and the scheduler's loop. Import this only once Django is set up."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from django.db import OperationalError, connection

from agnus.celery import app
from agnus.jobs.queue import RUN_JOB_TASK
from agnus.jobs.run import take_turn
from agnus.jobs.sweeper import sweep
from reviews.monitoring.observations import beat
from workers.schedule import SWEEP_SECONDS, start_due_jobs

logger = logging.getLogger(__name__)


@app.task(name=RUN_JOB_TASK)
def run_job_task(job_id: int) -> None:
    with _on_the_database():
        take_turn(job_id)


def keep_schedule(heartbeat: Path | None = None) -> NoReturn:
    """No task: sent through Redis, a sweep would wait behind the jobs that it mends.

    All that it does is settled in PostgreSQL, so two of them do no harm.
    """
    while True:
        try:
            with _on_the_database():
                sweep()
                start_due_jobs()
                beat()
        except Exception:
            logger.exception("A sweep failed.")
        if heartbeat:
            heartbeat.touch()
        time.sleep(SWEEP_SECONDS)


@contextmanager
def _on_the_database() -> Iterator[None]:
    try:
        yield
    except OperationalError as error:
        # Whatever was left undone, a later sweep finds it.
        logger.warning("The database is not answering: %s", str(error).partition("\n")[0])
    finally:
        connection.close()
