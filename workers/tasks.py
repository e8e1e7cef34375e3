"""The Celery tasks. Import this only once Django is set up."""

from django.db import connection

from agnus.celery import app
from agnus.jobs.queueing import RUN_JOB_TASK
from agnus.jobs.running import take_turn
from agnus.jobs.sweeper import sweep
from reviews.analysers.secrets import mask_secrets
from reviews.monitoring.heartbeat import beat
from workers.schedule import SWEEP_TASK, start_due_jobs
from workers.wiring import register_jobs

register_jobs()


@app.task(name=RUN_JOB_TASK)
def run_job_task(job_id: int) -> None:
    try:
        take_turn(job_id, mask_secrets)
    finally:
        connection.close()


@app.task(name=SWEEP_TASK)
def sweep_task() -> None:
    try:
        sweep()
        start_due_jobs()
        beat()
    finally:
        connection.close()
