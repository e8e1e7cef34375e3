"""Asking for a review."""

from django.db import transaction
from pydantic import BaseModel

from agnus.errors import BadInput, Conflict
from agnus.forges.values import RemotePull
from agnus.jobs import Queue, enqueue
from agnus.models import Mode, Repository
from reviews.analysers.secrets import mask_path
from reviews.learning import MERGED_JOB
from reviews.models import PullRequest, Review
from reviews.report import Status

REVIEW_JOB = "review"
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
    pull = _locked_pull(repository, remote.number)
    if not pull.open:
        pull.open = True
        pull.save(update_fields=["open"])
    live = pull.reviews.filter(dry_run=False).exclude(status__in=[Status.SUPERSEDED, Status.FAILED])
    # Only the newest counts: after a push back to an older head, that head needs its review again.
    base_ref = mask_path(remote.base_ref)
    if live.values_list("head_sha", "base_ref").first() == (remote.head_sha, base_ref):
        return None
    return _queue(
        repository,
        pull=pull,
        head_sha=remote.head_sha,
        base_ref=base_ref,
        pushed_by=pushed_by[:255],
    )


@transaction.atomic
def review_pull(repository: Repository, number: int, *, dry_run: bool = False) -> Review:
    """Someone asks for a review of whichever head is current, draft or not."""
    if not repository.connection:
        raise BadInput(f"{repository} is not connected to a forge. Send a diff instead.")
    pull = _locked_pull(repository, number)
    return _queue(repository, pull=pull, requested=True, dry_run=dry_run)


@transaction.atomic
def review_diff(repository: Repository, submission: Submission, *, dry_run: bool) -> Review:
    text = submission.model_dump_json()
    return _queue(repository, submission=text, requested=True, dry_run=dry_run)


def note_closed(repository: Repository, remote: RemotePull) -> None:
    for pull in repository.pulls.filter(number=remote.number):
        pull.open = False
        pull.save(update_fields=["open"])
        if remote.merged:
            enqueue(MERGED_JOB, Queue.ANALYSIS, key=f"merged:{pull.pk}", pull_id=pull.pk)


def _locked_pull(repository: Repository, number: int) -> PullRequest:
    # Two deliveries for one head must not both find that it has no review.
    pulls = PullRequest.objects.select_for_update()
    return pulls.get_or_create(repository=repository, number=number)[0]


def _queue(repository: Repository, **values: object) -> Review:
    if repository.effective_mode is Mode.OFF:
        raise Conflict(f"Reviews of {repository} are turned off. Change its mode in admin.")
    review = Review.objects.create(repository=repository, **values)
    enqueue(REVIEW_JOB, Queue.REVIEWS, lane=f"repository:{repository.pk}", review_id=str(review.pk))
    return review
