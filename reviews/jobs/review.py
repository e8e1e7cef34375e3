"""The review job. Each step is stored, so a retry goes on from where the last attempt stopped."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from agnus.diffs.text import storable
from agnus.errors import BadInput, TryLater
from agnus.forges.protocol import Forge, ForgeRefused
from agnus.forges.values import RemotePull
from agnus.jobs import Lease, enqueue
from agnus.jobs.lease import Postponed
from agnus.jobs.run import MAX_FAILURES, MAX_POSTPONEMENTS
from agnus.limits.forge_pace import forge_of
from agnus.models import Job, KeptReply, Mode, Repository
from agnus.redaction.secrets import mask_message, mask_path, mask_secrets
from agnus.repositories.identity import holds_its_name
from reviews.core.report import Status
from reviews.core.result import Result, Verdict
from reviews.fix_loop.rounds import end_round
from reviews.jobs.agent_pulls import follow_pull
from reviews.jobs.fetch import fetching
from reviews.jobs.follow_up import SHORTEST_WAIT
from reviews.jobs.inputs import ModelAway, NoProgress, examine_pull, examine_submission
from reviews.jobs.record import record
from reviews.jobs.republish import with_dismissals
from reviews.jobs.skips import has_changed
from reviews.learning import Learning
from reviews.models import PullRequest, Review
from reviews.publish.publisher import Publisher
from reviews.publish.status import show_pending
from reviews.requests import restate, review_head

logger = logging.getLogger(__name__)

WAITS_FOR_FORGE = 2
SAID_AT_WAITS = (1, 4)  # twice, in case the forge lost the first; not each time, to spare its limit
AFTER_A_FAILURE = timedelta(minutes=5)


class Superseded(Exception):
    """There is no point in this review any more. The message says why."""


def run_review(learning: Learning, lease: Lease, review_id: str) -> None:
    reviews = Review.objects.select_related(
        "pull", "repository__connection", "repository__organisation"
    )
    review = (
        reviews.filter(pk=review_id).exclude(status__in=[Status.DONE, Status.SUPERSEDED]).first()
    )
    if not review:
        return
    review.update(status=Status.RUNNING, verdict="", summary="", finished_at=None)
    try:
        if review.repository.effective_mode is Mode.OFF:
            raise Superseded("Reviews of this repository were turned off.")
        if review.pull:
            result = _review_pull(lease, learning, review, review.pull)
        else:
            result = _review_diff(lease, learning, review)
    except Superseded as why:
        _end(review, Status.SUPERSEDED, "", str(why))
    except NoProgress:
        _drop(review)
    except TryLater as wait:
        if lease.held().exists():
            said = str(wait) if isinstance(wait, ModelAway) else f"Waiting to try again. {wait}"
            review.update(status=Status.QUEUED, summary=mask_message(storable(said))[:1000])
        raise
    else:
        _end(review, Status.DONE, result.verdict, result.summary)


def fail_review(error: str, review_id: str) -> None:
    unfinished = Review.objects.filter(pk=review_id, status__in=[Status.QUEUED, Status.RUNNING])
    for review in unfinished:
        if review.finishes and not review.stored_result:
            _drop(review)
            continue
        _end(review, Status.FAILED, Verdict.INCOMPLETE, f"The review failed: {error}")
        # Its retries were used up, as in a long outage. A refusal, or a killed worker, is no such.
        job = Job.objects.filter(name="review", arguments__review_id=review_id, lost_leases=0)
        outlasted = Q(failures__gte=MAX_FAILURES - 1) | Q(postponements__gte=MAX_POSTPONEMENTS - 1)
        if review.pull and not review.dry_run and job.filter(outlasted).exists():
            review.update(retry_at=timezone.now() + AFTER_A_FAILURE)


def _drop(review: Review) -> None:
    """A try that changed nothing leaves no trace. The review that it took up is tried again."""
    KeptReply.objects.filter(review_id=review.pk).delete()
    review.delete()


@transaction.atomic
def _end(review: Review, status: Status, verdict: str, summary: str) -> None:
    review.update(status=status, verdict=verdict, summary=summary, finished_at=timezone.now())
    end_round(review)
    result = review.result if status == Status.DONE and verdict == Verdict.INCOMPLETE else None
    if result and result.may_finish_later and review.pull and not review.dry_run:
        review.update(retry_at=timezone.now() + SHORTEST_WAIT)
    if status != Status.FAILED:  # which an admin may retry
        KeptReply.objects.filter(review_id=review.pk).delete()
    if review.status_pending:
        enqueue("clear-status", review.repository_id, review_id=str(review.pk))


def _review_diff(lease: Lease, learning: Learning, review: Review) -> Result:
    if not review.stored_result:
        examine_submission(lease, learning, review)
    return with_dismissals(review, _recorded(review))


def _review_pull(lease: Lease, learning: Learning, review: Review, pull: PullRequest) -> Result:
    if not review.repository.connection:
        raise BadInput(f"{review.repository} is no longer connected to a forge.")
    pull.repository = review.repository
    if pull.paused_by and not (review.dry_run or review.stored_result):
        if review.finishes:
            raise NoProgress
        review.update(status_pending=bool(review.head_sha))  # so that its head gets a status
        raise Superseded("Reviews of this pull request were paused.")
    with forge_of(review.repository.connection) as forge:
        if not review.stored_result:
            with fetching(review, pull.number, forge) as base_tip:
                remote = _current(lease, review, pull, forge)
                _refuse_repeat(review, pull, remote)
                with _shown_as_pending(review, forge):
                    examine_pull(lease, learning, review, forge, remote, base_tip())
        if review.dry_run:
            return _recorded(review)

        lease.lock(pull.lock_name)
        _current(lease, review, pull, forge)
        pull.refresh_from_db(fields=["latest_review", "summary_comment_id", "summary_attempted"])
        if review.recorded and pull.latest_review_id != review.pk:
            raise Superseded("A newer review has been posted.")
        if not review.recorded and pull.latest_review_id != review.based_on:
            # It would repeat the findings of a review that finished while this one ran.
            review.update(stored_result=None)
            raise Postponed("Another review of this pull request finished first.", retry_after=1)
        lease.confirm()
        result = with_dismissals(review, _recorded(review))
        follow_pull(pull, review, result)
        # Its mode may have changed while the model answered.
        repositories = Repository.objects.select_related("connection", "organisation")
        review.repository = pull.repository = repositories.get(pk=review.repository_id)
        if review.repository.posts:
            publisher = Publisher(
                lease=lease,
                forge=forge,
                pull=pull,
                review=review,
                links=learning.links,
                confirm_head=lambda: _current(lease, review, pull, forge),
            )
            _publish(publisher, result)
        return result


@contextmanager
def _shown_as_pending(review: Review, forge: Forge) -> Iterator[None]:
    shows = review.repository.posts and not (review.dry_run or review.finishes)
    if shows and not review.model_waits:
        show_pending(review, forge)
    try:
        yield
    except ModelAway as away:
        if shows and review.model_waits in SAID_AT_WAITS:
            with suppress(TryLater, ForgeRefused):
                show_pending(review, forge, mask_message(str(away)))
        raise


def _publish(publisher: Publisher, result: Result) -> None:
    try:
        leftover = publisher.publish(result)
    except ForgeRefused:
        publisher.confirm_head()
        raise
    if leftover:
        logger.warning("%s: %s", publisher.review, leftover)
        restate(publisher.pull, timedelta(seconds=leftover.retry_after or 3))


def _recorded(review: Review) -> Result:
    result = review.result
    assert result is not None
    if not review.recorded:
        record(review, result)
    return result


def _current(lease: Lease, review: Review, pull: PullRequest, forge: Forge) -> RemotePull:
    """The pull request as the forge has it now, if that is still what this review is of."""
    remote = forge.pull(review.repository.path, pull.number)
    if remote.is_outside(review.repository.forge_id):
        holds_its_name(review.repository, forge)
        raise Superseded("Another repository has taken this one's name.")
    lease.confirm()  # or a stalled worker would put `pending` over its successor's verdict
    pull.title, pull.author, pull.open = mask_secrets(remote.title), remote.author, remote.open
    pull.save(update_fields=["title", "author", "open"])
    base_ref = mask_path(remote.base_ref)
    if not review.head_sha or (review.dry_run and not review.stored_result):
        review.update(head_sha=remote.head_sha, base_ref=base_ref)
    if not remote.open and not review.dry_run:
        raise Superseded("The pull request was closed.")
    if (remote.head_sha, base_ref) == (review.head_sha, review.base_ref):
        return remote

    newer = pull.reviews.filter(created_at__gt=review.created_at, dry_run=False)
    never_current = not (review.status_pending or review.stored_result or newer.exists())
    if never_current and lease.job.postponements < WAITS_FOR_FORGE:
        raise Postponed("The forge's API may lag behind its webhook.", retry_after=2)
    why = f"The pull request moved on to {remote.head_sha[:7]} on {base_ref}."
    with transaction.atomic():
        # Ended first, or it would pass for the newest review.
        _end(review, Status.SUPERSEDED, "", why)
        # That head's webhook may be lost. A review that is still queued will see to it itself.
        if not newer.filter(status=Status.QUEUED).exists():
            review_head(review.repository, remote)
    review.status_pending = False
    raise Superseded(why)


def _refuse_repeat(review: Review, pull: PullRequest, remote: RemotePull) -> None:
    latest = pull.latest_review
    if review.requested or review.labelled_by or not latest or latest.status != Status.DONE:
        return
    same = (latest.head_sha, latest.base_ref) == (review.head_sha, review.base_ref)
    same = same and not has_changed(latest, remote)
    if same and latest.verdict != Verdict.INCOMPLETE and not review.status_pending:
        raise Superseded("This head has been reviewed already.")
