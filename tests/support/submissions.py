"""Diffs sent by API, and their jobs run in this process."""

from agnus.jobs.run import run_job
from agnus.models import Job
from tests.support.repository import diff_between

BUGGY_DIFF = diff_between({}, {"app.py": "def total(prices):\n    return sum(price)\n"})


def submit(client, repository, diff=BUGGY_DIFF, **more):
    """Returns the review's id."""
    answer = client.post("/api/v1/reviews", {"repository": str(repository), "diff": diff, **more})
    assert answer.status_code == 202, answer.content
    return answer.json()["id"]


def run_jobs():
    """Needs `transactional_db`: a job closes its connection while it waits."""
    for job in Job.objects.filter(state=Job.State.QUEUED):
        run_job(job.pk)
