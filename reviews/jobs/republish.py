"""Lifting a finding's block at a person's word, and showing that on the forge."""

from dataclasses import replace
from uuid import UUID

from django.db import transaction

from agnus.jobs import Lease
from agnus.jobs.lease import Postponed
from agnus.limits.forge_pace import forge_of
from agnus.repositories.identity import holds_its_name
from reviews.core.report import Status
from reviews.core.result import Result
from reviews.jobs.agent_pulls import follow_pull
from reviews.learning import FeedbackLinks
from reviews.models import LoopRound, PullRequest, Review, StoredFinding
from reviews.publish.publisher import Publisher
from reviews.publish.status import show_unfinished, show_verdict
from reviews.requests import restate


def set_dismissed_by(finding: StoredFinding, who: str) -> None:
    """An empty `who` puts the block back."""
    if finding.dismissed_by == who:
        return
    finding.dismissed_by = who
    finding.save(update_fields=["dismissed_by"])
    if finding.pull:
        restate(finding.pull)
    else:
        _restate_diff(finding.review_id)


@transaction.atomic
def _restate_diff(first_review_id: UUID) -> None:
    """With no forge to tell, the verdict changes at once: in a loop, that of the latest round."""
    rounds = LoopRound.objects.filter(loop__rounds__review=first_review_id)
    reviews = Review.objects.filter(
        pk__in=[first_review_id, *rounds.values_list("review", flat=True)]
    )
    # Locked, or votes on two of its findings would each overwrite the other's result.
    review = reviews.filter(status=Status.DONE).select_for_update().order_by("created_at").last()
    if review and (stored := review.result):
        _restated(review, stored)


def _restated(review: Review, stored: Result) -> Result:
    result = with_dismissals(review, stored)
    review.update(verdict=result.verdict, summary=result.summary)
    return result


def with_dismissals(review: Review, result: Result) -> Result:
    """The result as it stands now, since people vote before, during and after a review."""
    ids = [each.id for each in result.findings]
    dismissed = StoredFinding.objects.filter(pk__in=ids).exclude(dismissed_by="")
    who = dict(dismissed.values_list("pk", "dismissed_by"))
    findings = tuple(replace(each, dismissed_by=who.get(each.id, "")) for each in result.findings)
    if findings != result.findings:
        result = replace(result, findings=findings)
        review.update(result=result)
    return result


def publish_again(links: FeedbackLinks, lease: Lease, pull_id: int) -> None:
    if not (pull := PullRequest.objects.filter(pk=pull_id).first()):
        return
    lease.lock(pull.lock_name)
    pull.refresh_from_db()
    review, repository = pull.latest_review, pull.repository
    # One that only takes up an incomplete review leaves that one's status as it is.
    newest = pull.live_reviews.exclude(finishes__isnull=False, recorded=False).first()
    if review and review.status in (Status.QUEUED, Status.RUNNING):
        raise Postponed("The latest review has yet to be posted.", retry_after=10)
    result = leftover = None
    if review and review.status == Status.DONE and (stored := review.result):
        result = _restated(review, stored)
        follow_pull(pull, review, result)
    if not (repository.connection and pull.open):
        return
    with forge_of(repository.connection) as forge:
        if not holds_its_name(repository, forge):
            return
        if review and result and repository.posts:
            publisher = Publisher(lease=lease, forge=forge, pull=pull, review=review, links=links)
            leftover = publisher.publish(result)
        elif review and result:
            show_verdict(review, forge, result)
        if newest and newest.status != Status.DONE:
            show_unfinished(newest, forge)
    if leftover:
        raise leftover
