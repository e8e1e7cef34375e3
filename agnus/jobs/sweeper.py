"""Finds the jobs that Redis or a dead worker dropped, and those whose retry is due."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from django.db.models.functions import Now

from agnus.jobs.context import working_for
from agnus.jobs.queueing import dispatch, queues_with_messages
from agnus.jobs.running import fail
from agnus.models import Job

MAX_LOST_LEASES = 5
BATCH = 500


def sweep() -> None:
    _take_back_lost_leases()
    _dispatch_due()


def _take_back_lost_leases() -> None:
    lapsed = Job.objects.filter(state=Job.State.RUNNING, lease_expires_at__lt=Now())
    for job in lapsed.filter(lost_leases__gte=MAX_LOST_LEASES - 1):
        error = f"Its worker died or hung {MAX_LOST_LEASES} times while running it."
        with working_for(job):
            fail(job, lapsed.filter(pk=job.pk), error)
    lapsed.filter(lost_leases__lt=MAX_LOST_LEASES - 1).update(
        state=Job.State.QUEUED, lost_leases=F("lost_leases") + 1, dispatched_at=None
    )


def _dispatch_due() -> None:
    long_ago = Now() - timedelta(seconds=settings.JOB_LEASE_SECONDS)
    due = Job.objects.filter(state=Job.State.QUEUED, run_after__lte=Now())
    unannounced, forgotten = Q(dispatched_at=None), Q(dispatched_at__lt=long_ago)
    if due.filter(forgotten).exists():
        # While workers are down or behind, announcing the backlog again would only fill Redis.
        unannounced |= forgotten & ~Q(queue__in=queues_with_messages())
    with transaction.atomic():
        # Two sweepers each take their own rows.
        taken = (
            due.filter(unannounced)
            .select_for_update(skip_locked=True)
            .order_by("run_after")[:BATCH]
        )
        jobs = list(taken.values_list("pk", "queue"))
        Job.objects.filter(pk__in=[pk for pk, _ in jobs]).update(dispatched_at=Now())
    if jobs:
        dispatch(jobs)
