"""The loop on an agent's pull request: each push is a round, and people are called once."""

import logging
from dataclasses import replace

from django.db import transaction

from agnus.config.sections import LoopSettings
from agnus.forges.protocol import Forge, ForgeRefused
from agnus.git.process import GitFailed
from agnus.jobs import Lease, enqueue
from agnus.limits.forge_pace import forge_of
from agnus.repositories.identity import holds_its_name
from reviews.core.result import Result
from reviews.fix_loop.rounds import move_on
from reviews.mirrors import mirror_of
from reviews.models import Loop, PullRequest, Review
from reviews.models.loop import LoopStatus
from reviews.publish.bodies import handover_body, marker_in

logger = logging.getLogger(__name__)


def hand_over(lease: Lease, pull_id: int) -> None:
    if not (pull := PullRequest.objects.filter(pk=pull_id).first()):
        return
    lease.lock(pull.lock_name)
    due = pull.loops.filter(status=LoopStatus.ESCALATED).exclude(handover=Loop.Handover.POSTED)
    loop, repository, review = due.first(), pull.repository, pull.latest_review
    if not (loop and review and pull.open and repository.posts and repository.connection):
        return
    with forge_of(repository.connection) as forge:
        if not holds_its_name(repository, forge):
            return
        posted = loop.handover == Loop.Handover.ATTEMPTED and any(
            marker_in(comment.body) == f"handover-{loop.pk}"
            and repository.connection.is_our_account(comment.author)
            for comment in forge.comments(repository.path, pull.number)
        )
        if not posted:
            _call_people(lease, forge, pull, loop, review.review_settings.loop)
    _mark(loop, Loop.Handover.POSTED)


def _call_people(
    lease: Lease, forge: Forge, pull: PullRequest, loop: Loop, settings: LoopSettings
) -> None:
    """The comment comes last, so that finding it means that all was done."""
    name, refused_label = pull.repository.path, ""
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
    forge.post_comment(name, pull.number, handover_body(loop, refused_label, refused))


def _mark(loop: Loop, handover: str) -> None:
    Loop.objects.filter(pk=loop.pk).update(handover=handover)


def follow_pull(pull: PullRequest, review: Review, result: Result) -> None:
    """Safe to repeat. The caller holds the pull request's lock."""
    settings = review.review_settings
    if not settings.loops_with(pull.author):
        return
    loop = pull.loops.first()
    if loop and loop.status == LoopStatus.ESCALATED:
        return
    fork = loop.fork_sha if loop and loop.head_sha == review.head_sha else _fork(review)
    if not loop or _is_a_fix(loop, review, result, fork):
        if loop and loop.status == LoopStatus.WAITING:
            loop.round, loop.stored_state_before = loop.round + 1, loop.stored_state
        else:  # a push after a pass is new work, with rounds of its own
            loop = Loop(repository=pull.repository, pull=pull)
    loop.head_sha, loop.fork_sha = review.head_sha, fork
    before = replace(loop.state_before, max_rounds=settings.loop.max_rounds)
    had_passed = loop.status == LoopStatus.PASSED
    with transaction.atomic():
        move_on(loop, before, review, result)
        # The job that notes corrections finds the loop by the review that passed it.
        if not (had_passed and loop.status == LoopStatus.PASSED):
            loop.rounds.update_or_create(number=loop.round, defaults={"review": review})
        if loop.status == LoopStatus.ESCALATED and pull.repository.posts:
            enqueue("hand-over", pull.repository_id, pull_id=pull.pk)


def _is_a_fix(loop: Loop, review: Review, result: Result, fork: str) -> bool:
    if review.head_sha == loop.head_sha:
        return False
    same_base = bool(fork) and fork == loop.fork_sha
    return same_base or result.digest != loop.state.rounds[-1].digest  # else only rebased


def _fork(review: Review) -> str:
    try:
        return mirror_of(review.repository).fork(review.base_sha, review.head_sha) or ""
    except GitFailed:  # a retry, on a machine that has not fetched these commits
        return ""
