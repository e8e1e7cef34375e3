"""Moving a job along without waiting for the clock."""

from datetime import timedelta

from django.utils import timezone

from agnus.jobs.run import run_job
from agnus.jobs.sweeper import sweep
from agnus.models import Job

LONG_AGO = timezone.now() - timedelta(days=1)


def run_now(job):
    Job.objects.filter(pk=job.pk).update(run_after=LONG_AGO)
    run_job(job.pk)
    job.refresh_from_db()


def lose_lease(job):
    Job.objects.filter(pk=job.pk).update(lease_expires_at=LONG_AGO)
    sweep()
    job.refresh_from_db()


def raising(error):
    def run(lease):
        raise error

    return run
