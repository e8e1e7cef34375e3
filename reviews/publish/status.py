"""The commit status. Every one passes `show`, where an override and the mode have their say."""

from agnus.forges.protocol import Forge
from agnus.forges.values import StatusState
from agnus.jobs import Lease, retry_failed
from agnus.jobs.lease import Postponed
from agnus.limits.forge_pace import forge_of
from agnus.models import Mode, Repository
from reviews.core.report import Status
from reviews.core.result import Result, Verdict
from reviews.fix_loop.rounds import hides_a_blocker
from reviews.models import Override, PullRequest, Review

REVIEWING = "Reviewing"

_STATES = {
    Verdict.PASS: StatusState.SUCCESS,
    Verdict.FAIL: StatusState.FAILURE,
    Verdict.INCOMPLETE: StatusState.ERROR,
}


def show_pending(review: Review, forge: Forge, description: str = REVIEWING) -> None:
    review.update(status_pending=True)
    shown = _show(review, forge, StatusState.PENDING, description)
    # No lock is held here, and an override that came meanwhile must not be painted over.
    if shown is StatusState.PENDING and review.pull and _override(review.pull, review.head_sha):
        _show(review, forge, StatusState.PENDING, description)


def show_verdict(review: Review, forge: Forge, result: Result) -> None:
    _show(review, forge, *verdict_status(review, result))
    review.update(status_pending=False)


def verdict_status(review: Review, result: Result) -> tuple[StatusState, str]:
    state, description = _STATES[result.verdict], result.headline
    if state is StatusState.SUCCESS and review.pull and hides_a_blocker(review.pull, result):
        state = StatusState.FAILURE
        description = "A blocker may be hidden, not fixed. Check, then comment /agnus review"
    elif state is StatusState.SUCCESS and (other := _holding_back(review)):
        state = StatusState.FAILURE
        description = f"#{other} has this commit too, and has not passed"
    return state, description


def show_unfinished(review: Review, forge: Forge) -> None:
    """For a review that has no verdict: it waits, runs or has failed."""
    if review.status == Status.FAILED:
        _show(review, forge, StatusState.ERROR, review.summary)
    elif review.head_sha:
        show_pending(review, forge, review.summary or "Waiting for the review")


def _holding_back(review: Review) -> int | None:
    """A status belongs to the commit, so one pull request could otherwise turn another green."""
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
    with forge_of(review.repository.connection) as forge:
        if (other := replaced or done) and (result := other.result):
            show_verdict(other, forge, result)
        else:
            _show(review, forge, StatusState.ERROR, review.summary)
    review.update(status_pending=False)


def clear_statuses_again(repository: Repository) -> None:
    """For a forge that answers again, after an outage that outlasted `clear_status`'s retries."""
    # A refusal ends a job with no failure counted, and would only be repeated.
    retry_failed(repository.jobs.filter(name="clear-status", failures__gt=0))


def _show(review: Review, forge: Forge, state: StatusState, text: str) -> StatusState | None:
    assert review.pull
    return show(review.pull, review.head_sha, forge, state, text, review.page_url)


def show(
    pull: PullRequest, sha: str, forge: Forge, state: StatusState, text: str, url: str
) -> StatusState | None:
    """Returns the state that was posted, if any was."""
    # Read anew: the mode may have changed while the review ran.
    now = PullRequest.objects.select_related("repository__organisation").get(pk=pull.pk)
    if not (shown := as_shown(now, sha, state, text)):
        return None
    if now.status_sha != sha:
        PullRequest.objects.filter(pk=pull.pk).update(status_sha=sha)
    forge.set_status(now.repository.path, sha, *shown, url, now.number)
    return shown[0]


def as_shown(
    pull: PullRequest, sha: str, state: StatusState, text: str
) -> tuple[StatusState, str] | None:
    """After a pause, an override and the mode. None if nothing is to be posted."""
    mode = pull.repository.effective_mode
    if not pull.repository.posts:
        off = f"Not enforced: reviews of this repository are {mode}"
        return (StatusState.SUCCESS, off) if pull.status_sha == sha else None
    if override := _override(pull, sha):
        return StatusState.SUCCESS, f"Overridden by {override.author}: {override.reason}"
    if who := _paused_by(pull, sha):
        state, text = StatusState.PENDING, f"Paused by {who}. Comment /agnus resume"
    if mode is Mode.ADVISORY and state is StatusState.FAILURE:
        return StatusState.SUCCESS, f"Advisory: {text.replace('blocking', 'serious')}"
    if mode is Mode.ADVISORY and state is not StatusState.SUCCESS and text != REVIEWING:
        return StatusState.SUCCESS, f"Advisory: not reviewed. {text}"
    return state, text


def _paused_by(pull: PullRequest, sha: str) -> str | None:
    """A status belongs to the commit, so another pull request's pause holds it too."""
    sharers = PullRequest.objects.filter(repository=pull.repository_id, open=True, status_sha=sha)
    return (
        pull.paused_by or sharers.exclude(paused_by="").values_list("paused_by", flat=True).first()
    )


def _override(pull: PullRequest, sha: str) -> Override | None:
    here = Override.objects.filter(pull__repository=pull.repository_id, pull__open=True)
    return here.filter(head_sha=sha, is_skip=False).first()
