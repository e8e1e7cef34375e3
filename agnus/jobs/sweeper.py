"""Finds the jobs that Redis or a dead worker dropped, and those whose retry is due."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now

from agnus.jobs.lease import working_for
from agnus.jobs.queue import dispatch, queues_with_messages
from agnus.jobs.run import fail
from agnus.models import Job

MAX_LOST_LEASES = 5
BATCH = 500
# Behind a repository at its cap these start nothing, and each costs a look at the whole backlog.
BATCH_AGAIN = 50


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
    due = Job.objects.filter(state=Job.State.QUEUED, run_after__lte=Now())
    _announce(due.filter(dispatched_at=None).order_by("run_after"), BATCH)
    forgotten = due.filter(dispatched_at__lt=Now() - timedelta(seconds=settings.JOB_LEASE_SECONDS))
    if queues := set(forgotten.values_list("queue", flat=True).distinct()):
        # While workers are down or behind, announcing the backlog again would only fill Redis.
        for queue in queues - set(queues_with_messages()):
            _announce(forgotten.filter(queue=queue).order_by("dispatched_at"), BATCH_AGAIN)


def _announce(jobs: QuerySet[Job], most: int) -> None:
    with transaction.atomic():
        # Two sweepers each take their own rows.
        taken = list(jobs.select_for_update(skip_locked=True).values_list("pk", "queue")[:most])
        Job.objects.filter(pk__in=[pk for pk, _ in taken]).update(dispatched_at=Now())
    if taken:
        dispatch(taken)
