"""The commit status."""

from agnus.forges.protocol import Forge
from agnus.forges.values import StatusState
from agnus.jobs import Lease, retry_failed
from agnus.jobs.lease import Postponed, release_connection
from agnus.models import Job, Mode, Repository
from reviews.looping.holding import hides_a_blocker
from reviews.models import Review
from reviews.pipeline.result import Result, Verdict
from reviews.report import Status

CLEAR_STATUS_JOB = "clear-status"

_STATES = {
    Verdict.PASS: StatusState.SUCCESS,
    Verdict.FAIL: StatusState.FAILURE,
    # In advisory mode too: green means reviewed.
    Verdict.INCOMPLETE: StatusState.ERROR,
}


def show_pending(review: Review, forge: Forge) -> None:
    review.update(status_pending=True)
    _show(review, forge, StatusState.PENDING, "Reviewing")


def show_verdict(review: Review, forge: Forge, result: Result) -> None:
    state, description = _STATES[result.verdict], result.headline
    if state is StatusState.SUCCESS and review.pull and hides_a_blocker(review.pull, result):
        state = StatusState.FAILURE
        description = "A blocker may be hidden, not fixed. Check, then comment /agnus review"
    if state is StatusState.FAILURE and review.repository.effective_mode is Mode.ADVISORY:
        state, description = StatusState.SUCCESS, f"Advisory: {description}"
    elif state is StatusState.SUCCESS and (other := _holding_back(review)):
        state, description = (
            StatusState.FAILURE,
            f"#{other} has this commit too, and has not passed",
        )
    _show(review, forge, state, description)
    review.update(status_pending=False)


def _holding_back(review: Review) -> int | None:
    """A status belongs to the commit, so one pull request could otherwise turn another green."""
    if review.repository.effective_mode is not Mode.BLOCKING:
        return None
    others = review.repository.pulls.filter(open=True, latest_review__head_sha=review.head_sha)
    failing = others.filter(latest_review__verdict__in=[Verdict.FAIL, Verdict.INCOMPLETE])
    return failing.exclude(latest_review=review).values_list("number", flat=True).first()


def clear_status(lease: Lease, review_id: str) -> None:
    """Replace the pending status of a review that will never give a verdict."""
    review = Review.objects.filter(pk=review_id, status_pending=True).first()
    if not (review and review.pull and review.repository.connection):
        return
    lease.lock(review.pull.lock_name)
    # A status belongs to the commit, which other reviews may share.
    same_commit = review.pull.reviews.filter(head_sha=review.head_sha, dry_run=False)
    if same_commit.filter(status__in=[Status.QUEUED, Status.RUNNING]).exists():
        raise Postponed("Another review of this commit is under way.", retry_after=30)
    done = same_commit.filter(status=Status.DONE, base_ref=review.base_ref).first()
    replaced = same_commit.filter(status=Status.DONE, finished_at__gt=review.created_at).first()
    with review.repository.connection.open() as forge:
        if (other := replaced or done) and (result := other.result):
            show_verdict(other, forge, result)
        else:
            _show(review, forge, StatusState.ERROR, review.summary)
    review.update(status_pending=False)


def clear_statuses_again(repository: Repository) -> None:
    """For a forge that answers again, after an outage that outlasted `clear_status`'s retries."""
    # A refusal ends a job with no failure counted, and would only be repeated.
    outlasted = Job.objects.filter(name=CLEAR_STATUS_JOB, state=Job.State.FAILED, failures__gt=0)
    if ids := list(outlasted.values_list("arguments__review_id", flat=True)):
        here = repository.reviews.filter(pk__in=ids).values_list("pk", flat=True)
        retry_failed(outlasted.filter(arguments__review_id__in=[str(pk) for pk in here]))


def _show(review: Review, forge: Forge, state: StatusState, description: str) -> None:
    name = review.repository.name
    release_connection()
    forge.set_status(name, review.head_sha, state, description, review.page_url)
