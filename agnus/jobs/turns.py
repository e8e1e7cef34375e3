"""Whose turn it is. Each repository has a lane, and the lane with the fewest running jobs is next.

So a burst in one repository delays another's review until a thread is free, and no longer.
"""

from uuid import uuid4

from django.conf import settings
from django.db import connection

from agnus.jobs.kinds import kinds
from agnus.jobs.suspects import SUSPECT_AFTER_LOST_LEASES
from agnus.models import Job

# Without the lock, two workers would both see room in a lane. The statements travel together, so
# that it is never held while a busy worker's thread waits for the processor.
_CLAIM = """
    SELECT pg_advisory_xact_lock(hashtext('agnus: claiming a job'));
    WITH busy AS (
        SELECT lane, count(*) AS running FROM agnus_job
        WHERE state = 'running' AND lane <> '' GROUP BY lane
    )
    UPDATE agnus_job
    SET state = 'running', lock = '', lease_token = %(token)s,
        lease_expires_at = statement_timestamp() + make_interval(secs => %(lease)s)
    WHERE state = 'queued' AND id = (
        SELECT id FROM agnus_job LEFT JOIN busy USING (lane)
        WHERE state = 'queued' AND run_after <= statement_timestamp() AND {wanted}
            AND coalesce(running, 0) < %(cap)s
        ORDER BY coalesce(running, 0), run_after, id LIMIT 1
    )
    RETURNING id
"""


def claim_job(job_id: int) -> Job | None:
    """That job, if it is due and its lane has room."""
    return _claim("id = %(id)s", id=job_id)


def claim_next(queue: str) -> Job | None:
    """The job whose turn it is. A suspect is claimed by its id instead."""
    # A kind that we don't know comes from a newer release, whose workers will take it.
    wanted = "queue = %(queue)s AND name = ANY(%(names)s) AND lost_leases < %(suspect)s"
    return _claim(wanted, queue=queue, names=list(kinds()), suspect=SUSPECT_AFTER_LOST_LEASES)


def _claim(wanted: str, **parameters: int | str | list[str]) -> Job | None:
    token = uuid4()
    limits = {"lease": settings.JOB_LEASE_SECONDS, "cap": settings.REVIEWS_PER_REPOSITORY}
    with connection.cursor() as cursor:
        cursor.execute(_CLAIM.format(wanted=wanted), {"token": token, **limits, **parameters})
        cursor.nextset()
        row = cursor.fetchone()
    return Job.objects.filter(pk=row[0], lease_token=token).first() if row else None
