"""Calibrations with known numbers, a history to learn from, and the weekly job."""

import math
from dataclasses import asdict

from django.utils import timezone

from agnus.jobs import enqueue
from agnus.jobs.run import run_job
from feedback.calibration.versions import add_version
from feedback.models import Calibration, Judgement
from reviews.core.finding import Finding
from reviews.models import Review, StoredFinding
from tests.support.pull import finding


def calibration(owner, score=0.5, threshold=0.5, **fields):
    """In force for a repository or an organisation. It gives every finding this score."""
    organisation = getattr(owner, "organisation", owner)
    scope = {"organisation": organisation, "repository": None if owner is organisation else owner}
    scorer = {"intercept": math.log(score / (1 - score)), "weights": {}}
    values = {"scorer": scorer, "threshold": threshold, "recall_bound": 0.95, "status": "in_force"}
    return add_version(Calibration(**scope, **values | fields))


def labelled_history(repository, lessons, pulls=100, receipt=None, **fields):
    """Each pull request has one finding for each category that `lessons` gives a lesson."""
    fields = {"severity": "warning"} | fields
    reviews = Review.objects.bulk_create(
        Review(repository=repository, recorded=True, stored_result=receipt and {"receipt": receipt})
        for _ in range(pulls)
    )
    rows = StoredFinding.objects.bulk_create(
        StoredFinding(
            **asdict(Finding(**finding(source="model", category=category, **fields))),
            repository=repository,
            review=review,
            state="open",
        )
        for review in reviews
        for category in lessons
    )
    Judgement.objects.bulk_create(
        Judgement(
            finding=row,
            repository=repository,
            outcome=lessons[row.category],
            lesson=lessons[row.category],
            judged_at=timezone.now(),
        )
        for row in rows
    )


def recalibrate():
    """Returns the job's outcome."""
    job = enqueue("recalibrate")
    run_job(job.pk)
    job.refresh_from_db()
    assert job.state == "done", job.last_error
    return job.outcome
