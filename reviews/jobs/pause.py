"""`/agnus pause` and `/agnus resume`. No head is reviewed in between, and none is green."""

from django.db import transaction

from agnus.forges.protocol import Forge
from agnus.forges.values import StatusState
from reviews.jobs.commands import Answer, Command
from reviews.models import PullRequest
from reviews.publish.status import show
from reviews.requests import restate, restate_sharers, review_head, stored_pull


def pause(command: Command, forge: Forge) -> Answer:
    name = command.repository.path
    pull, remote = stored_pull(command.repository, command.number), forge.pull(name, command.number)
    if not remote.open:
        return Answer("Nothing was paused: the pull request is closed.")
    command.lease.lock(pull.lock_name)
    if _is_the_last_word(command, pull, command.author):
        page = forge.pull_url(name, pull.number)
        show(pull, remote.head_sha, forge, StatusState.PENDING, "Paused", page)
    return Answer(
        "Reviews of this pull request are paused, until someone comments `/agnus resume`."
    )


def resume(command: Command, forge: Forge) -> Answer:
    repository = command.repository
    pull, remote = (
        stored_pull(repository, command.number),
        forge.pull(repository.path, command.number),
    )
    if not remote.open:
        return Answer("Nothing was resumed: the pull request is closed.")
    command.lease.lock(pull.lock_name)
    with transaction.atomic():
        if not _is_the_last_word(command, pull, ""):
            return Answer("Nothing was resumed: it has been paused again since.")
        if not review_head(repository, remote):
            restate(pull)
        restate_sharers(pull, remote.head_sha)
    is_reviewed = pull.live_reviews.filter(head_sha=remote.head_sha).exists()
    if pull.status_sha == remote.head_sha and not is_reviewed:  # a draft
        page = forge.pull_url(repository.path, pull.number)
        show(pull, remote.head_sha, forge, StatusState.PENDING, "Waiting for the review", page)
    return Answer("Reviews of this pull request go on.")


def _is_the_last_word(command: Command, pull: PullRequest, paused_by: str) -> bool:
    """Stores it if so. A retry can bring a command back after the one that undid it."""
    stored = PullRequest.objects.filter(pk=pull.pk).exclude(pause_changed_at__gt=command.said_at)
    return bool(stored.update(paused_by=paused_by, pause_changed_at=command.said_at))
