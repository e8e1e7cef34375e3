"""The jobs that wait for one account's allowance. Lanes take turns, each with its oldest first."""

from django.db import connection

from agnus.models import ForgeTurn, Job

# The order rests on the jobs' ids, so a job that is refused again keeps its place.
_AHEAD = """
    WITH line AS (
        SELECT job_id, row_number() OVER (PARTITION BY lane ORDER BY job_id) AS turn
        FROM agnus_forgeturn JOIN agnus_job ON agnus_job.id = job_id
        WHERE account = %(account)s AND waiting AND queue = %(queue)s
            AND state IN ('queued', 'running')
    )
    SELECT count(*) FROM line
    WHERE (turn, job_id) < (SELECT turn, job_id FROM line WHERE job_id = %(job)s)
"""


def join(account: str, job: Job) -> int:
    """Returns how many jobs are ahead of this one."""
    ForgeTurn.objects.bulk_create(
        [ForgeTurn(job_id=job.pk, account=account, waiting=True)],
        update_conflicts=True,
        unique_fields=["job", "account"],
        update_fields=["waiting"],
    )
    with connection.cursor() as cursor:
        cursor.execute(_AHEAD, {"account": account, "queue": str(job.queue), "job": job.pk})
        return int(cursor.fetchone()[0])


def drop_finished() -> int:
    return ForgeTurn.objects.filter(job__state__in=[Job.State.DONE, Job.State.FAILED]).delete()[0]
