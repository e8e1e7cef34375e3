"""What open pull requests are owed with no webhook: a new mode, and the rest of a review."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from agnus.jobs import Lease, retry_failed
from agnus.models import Job, Mode
from reviews.core.report import Status
from reviews.jobs.skips import is_unvouched
from reviews.models import PullRequest, Review
from reviews.requests import finish_review, restate, review_again

# Each wait is an eighth of the time since the review ended, so a short outage heals soon.
SHORTEST_WAIT, LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=3)
GIVE_UP_AFTER = timedelta(days=35)  # by then, a month's budget has been renewed
AT_ONCE = 500


def follow_up(lease: Lease) -> str:
    lease.lock(lease.job.name)
    restated = _bring_modes_in_line()
    due = Review.objects.filter(retry_at__lte=timezone.now()).defer(*Review.BULKY_FIELDS)
    retried = sum(map(_try_again, due.order_by("retry_at")[:AT_ONCE]))
    return f"Restated {restated} pull request(s), and took up {retried} review(s) again."


@transaction.atomic
def _bring_modes_in_line() -> int:
    mode = Coalesce(NullIf("repository__mode", Value("")), "repository__organisation__mode")
    behind = PullRequest.objects.filter(open=True).annotate(now=mode).exclude(mode=F("now"))
    pulls = list(behind[:AT_ONCE])
    for pull in pulls:
        PullRequest.objects.filter(pk=pull.pk).update(mode=pull.now)
        restate(pull)
        if (latest := pull.latest_review) and is_unvouched(latest):
            review_again(latest)
    return len(pulls)


@transaction.atomic
def _try_again(review: Review) -> bool:
    pull, now = review.pull, timezone.now()
    age = now - (review.finished_at or review.created_at)
    newest = pull.live_reviews.first() if pull and pull.open else None
    is_being_finished = newest and newest.finishes == review.pk and not newest.finished_at
    if age > GIVE_UP_AFTER or not (newest == review or is_being_finished):
        review.update(retry_at=None)
        return False
    review.update(retry_at=now + min(max(age / 8, SHORTEST_WAIT), LONGEST_WAIT))
    if is_being_finished or review.repository.effective_mode is Mode.OFF:
        return False
    if review.status == Status.FAILED:  # the same review, which keeps what it has paid for
        job = Job.objects.filter(name="review", arguments__review_id=str(review.pk))
        return bool(retry_failed(job))
    finish_review(review)
    return True
