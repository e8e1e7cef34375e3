"""Rules, corrections and past reviews, and the analysis run in this process."""

import pytest

from agnus.jobs import enqueue
from agnus.jobs.run import run_job
from agnus.models import Job
from feedback.corrections.intake import submit_correction
from feedback.models import Judgement
from reviews.models import Review
from rules.editing import create_rule
from rules.values import RuleContent
from tests.support.repository import diff_between
from tests.support.submissions import run_jobs, submit

NO_PRINT = {"statement": "Log instead of printing.", "pattern": "print($$$A)", "language": "python"}


def drafted(kind="new_rule", rule=None, **fields):
    """The analysis model's reply."""
    return {"analysis_type": kind, "matched_rule_ids": [rule.pk] if rule else [], **fields}


def analyse():
    """Returns the job's outcome."""
    job = enqueue("analyse-corrections")
    run_job(job.pk)
    job.refresh_from_db()
    assert job.state == Job.State.DONE, job.last_error
    return job.outcome


class Corpus:
    """One repository with no forge. It has no model until `use_model`."""

    def __init__(self, repository, client, model, monkeypatch):
        self.repository, self.model = repository, model
        self._client, self._monkeypatch = client, monkeypatch

    def use_model(self, *answers):
        for name, value in self.model.env.items():
            self._monkeypatch.setenv(name, value)
        self.model.script(*answers)

    def rule(self, *, shared=False, **fields):
        return create_rule(
            RuleContent(**fields or NO_PRINT),
            organisation=self.repository.organisation,
            repository=None if shared else self.repository,
            author="maintainer",
            cause="Written",
        )

    def correct(self, original="print(total)", corrected="logger.info(total)", **more):
        more = {"repository": self.repository, "sent_by": "hook"} | more
        return submit_correction(original_diff=original, corrected_diff=corrected, **more)

    def review(self, files, repository=None):
        """Of a diff that adds these files."""
        review_id = submit(self._client, repository or self.repository, diff_between({}, files))
        run_jobs()
        review = Review.objects.get(pk=review_id)
        assert review.recorded, Job.objects.values_list("last_error")
        return review

    def judged(self, **paths_by_lesson):
        """One review with a `print` in each file, and the team's verdict on each comment."""
        lessons = {path: lesson for lesson, paths in paths_by_lesson.items() for path in paths}
        review = self.review(dict.fromkeys(lessons, "print(1)\n"))
        for row in review.findings.filter(curated=True):
            Judgement.objects.create(
                finding=row,
                repository=self.repository,
                signature=row.signature,
                outcome=lessons[row.file],
                lesson=lessons[row.file],
                judged_at=row.created_at,
            )


@pytest.fixture
def corpus(transactional_db, repository, api, model, monkeypatch):
    return Corpus(repository, api(), model, monkeypatch)
