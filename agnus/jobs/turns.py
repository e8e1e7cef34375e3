"""The fair queue, in which repositories take turns, and the claiming of jobs from it."""

from uuid import uuid4

from django.conf import settings

from agnus.jobs.kinds import kinds, taking_turns
from agnus.locks import under_lock
from agnus.models import Job

# All the jobs on a worker lose their leases together. After so many, each is a suspect, and a
# worker runs one of those at a time: the one that kills it then takes no other suspect along.
SUSPECT_AFTER_LOST_LEASES = 2
# Every lease token that this process makes starts with it.
_PROCESS = uuid4().hex[:8]


def in_turn(entries: str, *, cap: str = "NULL") -> str:
    """SQL for the ids of the entries that wait, in the order in which they are to be served.

    `entries` selects an id, a lane, whether it runs, and since when it waits. The lane with the
    fewest running goes first, so a burst in one delays another until a place is free, and no
    longer. Those that would take their lane past `cap` are left out.
    """
    return f"""
        SELECT id FROM (
            SELECT *, row_number() OVER (PARTITION BY lane ORDER BY running DESC, since, id) AS turn
            FROM ({entries}) AS entries (id, lane, running, since)
        ) AS numbered
        WHERE NOT running AND turn <= coalesce({cap}, turn) ORDER BY turn, since, id
    """


# A job of a kind that takes no turns has a lane to itself.
_JOBS = """
    SELECT id, coalesce(CASE WHEN name = ANY(%(taking_turns)s) THEN repository_id END, -id),
        state = 'running', run_after
    FROM agnus_job
    WHERE state = 'running' OR state = 'queued' AND run_after <= statement_timestamp() AND {wanted}
"""
_CLAIM = f"""
    UPDATE agnus_job
    SET state = 'running', lock = '', lease_token = %(token)s,
        lease_expires_at = statement_timestamp() + make_interval(secs => %(lease)s)
    WHERE state = 'queued' AND id = ({in_turn(_JOBS, cap="%(cap)s")} LIMIT 1)
    RETURNING id
"""
# A kind that we don't know comes from a newer release, whose workers will take it.
_NEXT = f"""
    queue = %(queue)s AND name = ANY(%(names)s)
    AND (lost_leases < {SUSPECT_AFTER_LOST_LEASES} OR NOT EXISTS (
        SELECT FROM agnus_job WHERE state = 'running' AND lost_leases >= {SUSPECT_AFTER_LOST_LEASES}
            AND starts_with(lease_token::text, %(process)s)
    ))
"""


def claim_job(job_id: int) -> Job | None:
    """That job, if it is due and its repository has room."""
    return _claim("id = %(id)s", id=job_id)


def claim_next(queue: str) -> Job | None:
    """The job whose turn it is."""
    return _claim(_NEXT, queue=queue, names=list(kinds()), process=_PROCESS)


def _claim(wanted: str, **given: object) -> Job | None:
    token = _PROCESS + uuid4().hex[8:]
    parameters = given | {
        "token": token,
        "lease": settings.JOB_LEASE_SECONDS,
        "cap": settings.REVIEWS_PER_REPOSITORY,
        "taking_turns": taking_turns(),
    }
    # Without the lock, two workers would both see room for a repository.
    rows = under_lock("claiming a job", _CLAIM.format(wanted=wanted), parameters)
    return Job.objects.filter(pk=rows[0][0], lease_token=token).first() if rows else None
