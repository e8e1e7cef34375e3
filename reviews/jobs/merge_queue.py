"""A merge group gets the worst status that its pull requests have earned. No model is asked."""

from agnus.forges.protocol import Forge
from agnus.forges.values import StatusState
from agnus.jobs import Lease, enqueue, retry_failed
from agnus.jobs.lease import Postponed
from agnus.limits.forge_pace import forge_of
from agnus.models import Job, Repository
from reviews.core.report import Status
from reviews.jobs.republish import with_dismissals
from reviews.publish.status import as_shown, verdict_status
from reviews.requests import stored_pull

WAITS_FOR_BRANCH = 3
# It then gives up as `error`, before a queue's default timeout of an hour.
WAITS_FOR_REVIEW, WAIT_SECONDS = 45, 60

_WORST_FIRST = (StatusState.FAILURE, StatusState.ERROR, StatusState.PENDING, StatusState.SUCCESS)


def queue_merge_group(repository: Repository, sha: str) -> None:
    key = f"group:{repository.pk}:{sha}"
    enqueue("merge-group", repository_id=repository.pk, key=key, sha=sha)
    retry_failed(Job.objects.filter(key=key))


def answer_merge_group(lease: Lease, repository_id: int, sha: str) -> str:
    repository = Repository.objects.filter(pk=repository_id).first()
    if not (repository and repository.connection):
        return "It is no longer connected."
    waits = lease.job.postponements
    with forge_of(repository.connection) as forge:
        group = next((g for g in forge.merge_groups(repository.path) if g.sha == sha), None)
        if not group:
            if waits < WAITS_FOR_BRANCH:
                raise Postponed("The forge's API may lag behind its webhook.", retry_after=2)
            return "The group has left the queue."
        earned = [(n, shown) for n in group.numbers if (shown := _earned(repository, n, forge))]
        if not earned:
            return "Agnus posts nothing in this repository."
        number, (state, text) = min(earned, key=lambda each: _WORST_FIRST.index(each[1][0]))
        if state is StatusState.PENDING and waits >= WAITS_FOR_REVIEW:
            state = StatusState.ERROR
        lease.confirm()
        page = forge.pull_url(repository.path, number)
        forge.set_status(repository.path, sha, state, f"#{number}: {text}", page)
    if state is StatusState.PENDING:
        raise Postponed(f"#{number} has no verdict yet.", retry_after=min(2**waits, WAIT_SECONDS))
    return f"{state}, by #{number}."


def _earned(repository: Repository, number: int, forge: Forge) -> tuple[StatusState, str] | None:
    """For the head that the forge has now, since a push may not have reached us."""
    if (remote := forge.pull(repository.path, number)).merged:
        return None
    head, pull = remote.head_sha, stored_pull(repository, number)
    # One that only takes up an incomplete review leaves that one's status as it is.
    reviews = pull.live_reviews.exclude(finishes__isnull=False, recorded=False)
    review = reviews.filter(head_sha=head).first()
    if not review:
        state, text = StatusState.ERROR, "Its head has not been reviewed"
    elif review.status == Status.DONE and (result := review.result):
        state, text = verdict_status(review, with_dismissals(review, result))
    elif review.status == Status.FAILED:
        state, text = StatusState.ERROR, review.summary
    else:
        state, text = StatusState.PENDING, "Waiting for the review"
    return as_shown(pull, head, state, text)
