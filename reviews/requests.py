"""Asking for a review."""

from collections.abc import Callable
from datetime import timedelta

from django.db import connection, transaction
from django.db.models import Q
from django.db.models.functions import Now
from pydantic import BaseModel

from agnus.config import ReviewSettings
from agnus.config.review import fitting
from agnus.errors import BadInput, Conflict
from agnus.forges.values import PullEdited, RemotePull, Run
from agnus.jobs import enqueue
from agnus.models import Mode, Repository
from agnus.redaction.digests import keyed_digest
from agnus.redaction.secrets import mask_path, mask_secrets
from agnus.repositories.settings import last_known
from agnus.vocabulary import Severity
from reviews.core.report import Status
from reviews.models import PullRequest, Review, StoredFinding

MAX_TITLE, MAX_DESCRIPTION = 1000, 100_000


class Submission(BaseModel):
    """A change sent by API."""

    diff: str
    files: dict[str, str] = {}  # whole files by path, for analysers and the model's tools
    title: str = ""
    description: str = ""


@transaction.atomic(savepoint=False)
def review_head(repository: Repository, remote: RemotePull, pushed_by: str = "") -> Review | None:
    """Queue a review of this head, unless it has one or should get none."""
    if repository.effective_mode is Mode.OFF or not remote.open:
        return None
    if remote.draft and not repository.review_drafts:
        return None
    pull = stored_pull(repository, remote.number)
    if not pull.open:
        pull.open = True
        pull.save(update_fields=["open"])
    # While it is paused, each head gets a review that only sets its status, and ends superseded.
    ended = [] if pull.paused_by else [Status.SUPERSEDED, Status.FAILED]
    live = pull.reviews.filter(dry_run=False).exclude(status__in=ended)
    # Only the newest counts: after a push back to an older head, that head needs its review again.
    base_ref = mask_path(remote.base_ref)
    before = live.values_list("head_sha", "base_ref").first()
    if before == (remote.head_sha, base_ref):
        return None
    if before and before[0] != remote.head_sha:
        restate_sharers(pull, before[0])
    elif before:  # another base branch makes it another change
        pull.overrides.filter(head_sha=remote.head_sha).delete()
    return _queue(
        repository,
        pull=pull,
        head_sha=remote.head_sha,
        base_ref=base_ref,
        pushed_by=pushed_by[:255],
    )


def review_edit(repository: Repository, edit: PullEdited) -> None:
    """Its title or labels may now skip it, or no longer. The review's job finds out."""
    remote = edit.pull
    pull = repository.pulls.filter(number=remote.number, open=True, paused_by="").first()
    if not (pull and remote.open) or repository.effective_mode is Mode.OFF:
        return
    skips = [each.skip for each in known_settings(pull)]
    reviews = pull.live_reviews.filter(
        head_sha=remote.head_sha, base_ref=mask_path(remote.base_ref)
    )
    if any(each.labels or each.titles for each in skips) and (before := reviews.first()):
        asks = any(fitting(each.labels, edit.added_labels) for each in skips)
        review_again(before, labelled_by=edit.sender[:255] if asks else "")


def known_settings(pull: PullRequest) -> list[ReviewSettings]:
    """Without a fetch: those of its last review, and the default branch's, which may be newer."""
    latest = pull.latest_review
    return [last_known(pull.repository), *([latest.review_settings] if latest else [])]


@transaction.atomic
def review_pull(repository: Repository, number: int, *, dry_run: bool = False) -> Review:
    """Someone asks for a review of whichever head is current, draft or not."""
    if not repository.connection:
        raise BadInput(f"{repository} is not connected to a forge. Send a diff instead.")
    pull = stored_pull(repository, number)
    return _queue(repository, pull=pull, requested=True, dry_run=dry_run)


@transaction.atomic
def review_diff(repository: Repository, submission: Submission, *, dry_run: bool) -> Review:
    text = submission.model_dump_json()
    return _queue(repository, submission=text, requested=True, dry_run=dry_run)


def review_again(review: Review, **values: object) -> Review:
    place = {"pull": review.pull, "head_sha": review.head_sha, "base_ref": review.base_ref}
    return _queue(review.repository, **place, pushed_by=review.pushed_by, **values)


def finish_review(review: Review) -> Review:
    """Take up what an incomplete review left. Nothing is posted unless that gets further."""
    return review_again(review, finishes=review.pk)


@transaction.atomic
def once_for_key(
    repository: Repository, key: str, body: str, queue: Callable[[], Review]
) -> Review:
    """The review that this `Idempotency-Key` brought before, or else a new one."""
    name, digest = (keyed_digest("request", text)[:64] for text in (key, body))
    with connection.cursor() as cursor:  # a retry can overtake the request that it repeats
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
    if not (review := repository.reviews.filter(request_key=name).first()):
        review = queue()
        review.update(request_key=name, request_digest=digest)
    if review.request_digest != digest:
        raise Conflict("This Idempotency-Key was used for another request.")
    return review


def restate(pull: PullRequest, delay: timedelta | None = None) -> None:
    """Have the forge brought in line with what is stored."""
    enqueue("republish", pull.repository_id, delay=delay, pull_id=pull.pk)


def restate_for_run(repository: Repository, run: Run) -> None:
    """Or the run would let a pull request merge without our status, even one that only waits."""
    waiting = repository.reviews.filter(status=Status.QUEUED, head_sha=run.sha).values("pull")
    theirs = Q(number=run.number) if run.number else Q(status_sha=run.sha) | Q(pk__in=waiting)
    for pull in repository.pulls.filter(theirs, open=True):
        enqueue("republish", repository.pk, key=f"run:{pull.pk}:{run.id}", pull_id=pull.pk)


def restate_sharers(pull: PullRequest, sha: str) -> None:
    """A status belongs to the commit, on which this pull request no longer has a say."""
    sharers = PullRequest.objects.filter(repository=pull.repository_id, open=True, status_sha=sha)
    for sharer in sharers.exclude(pk=pull.pk):
        restate(sharer)


def note_closed(repository: Repository, remote: RemotePull) -> None:
    for pull in repository.pulls.filter(number=remote.number):
        if pull.open:
            pull.open, pull.title, pull.author = (
                False,
                mask_secrets(remote.title),
                remote.author or pull.author,
            )
            pull.save(update_fields=["open", "title", "author"])
            restate_sharers(pull, remote.head_sha)
        if remote.merged:
            _note_merged(pull, remote.merge_commit)


def _note_merged(pull: PullRequest, merge_commit: str) -> None:
    if merge_commit:
        pull.merge_commit = merge_commit
        pull.save(update_fields=["merge_commit"])
    serious = [each for each in Severity if each.blocks]
    posted = pull.findings.filter(shown=True, severity__in=serious, dismissed_by="")
    posted.filter(state=StoredFinding.State.RESOLVED, caught_at=None).update(caught_at=Now())
    # Two jobs, so that a fault in tracing costs none of the merge's signals.
    enqueue("settle-merge", pull.repository_id, key=f"merged:{pull.pk}", pull_id=pull.pk)
    enqueue("trace-fix", pull.repository_id, key=f"traced:{pull.pk}", pull_id=pull.pk)


@transaction.atomic(savepoint=False)
def stored_pull(repository: Repository, number: int) -> PullRequest:
    # Two deliveries for one head must not both find that it has no review.
    pulls = PullRequest.objects.select_for_update()
    mode = {"mode": repository.effective_mode}
    return pulls.get_or_create(repository=repository, number=number, defaults=mode)[0]


def _queue(repository: Repository, **values: object) -> Review:
    if repository.effective_mode is Mode.OFF:
        raise Conflict(f"Reviews of {repository} are turned off. Change its mode in admin.")
    review = Review.objects.create(repository=repository, **values)
    enqueue("review", repository.pk, review_id=str(review.pk))
    return review
