"""Calling people to a pull request that its agent could not fix, once."""

import logging

from agnus.config.loop import LoopSettings
from agnus.forges.protocol import Forge, ForgeRefused
from agnus.identity import holds_its_name
from agnus.jobs import Lease
from agnus.jobs.lease import release_connection
from reviews.models import Loop, PullRequest
from reviews.models.loop import LoopStatus
from reviews.publishing.bodies import handover_body, marker_in

logger = logging.getLogger(__name__)

HANDOVER_JOB = "hand-over"


def hand_over(lease: Lease, pull_id: int) -> None:
    if not (pull := PullRequest.objects.filter(pk=pull_id).first()):
        return
    lease.lock(pull.lock_name)
    due = pull.loops.filter(status=LoopStatus.ESCALATED).exclude(handover=Loop.Handover.POSTED)
    loop, repository, review = due.first(), pull.repository, pull.latest_review
    if not (loop and review and pull.open and repository.posts and repository.connection):
        return
    with repository.connection.open() as forge:
        release_connection()
        if not holds_its_name(repository, forge):
            return
        posted = loop.handover == Loop.Handover.ATTEMPTED and any(
            marker_in(comment.body) == f"handover-{loop.pk}"
            and repository.connection.is_our_account(comment.author)
            for comment in forge.comments(repository.name, pull.number)
        )
        if not posted:
            _call_people(lease, forge, pull, loop, review.review_settings.loop)
    _mark(loop, Loop.Handover.POSTED)


def _call_people(
    lease: Lease, forge: Forge, pull: PullRequest, loop: Loop, settings: LoopSettings
) -> None:
    """The comment comes last, so that finding it means that all was done."""
    name, refused_label = pull.repository.name, ""
    try:
        forge.add_label(name, pull.number, settings.label)
    except ForgeRefused as refusal:
        logger.warning("%s was not labelled: %s", pull, refusal)
        refused_label = settings.label
    logins = {login.lower(): login for login in settings.reviewers}
    logins.pop(pull.author.lower(), None)
    refused = forge.request_reviewers(name, pull.number, list(logins.values()))
    _mark(loop, Loop.Handover.ATTEMPTED)
    lease.confirm()
    release_connection()
    forge.post_comment(name, pull.number, handover_body(loop, refused_label, refused))


def _mark(loop: Loop, handover: str) -> None:
    Loop.objects.filter(pk=loop.pk).update(handover=handover)
