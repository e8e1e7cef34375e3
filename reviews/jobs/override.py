"""`/agnus override REASON`: a person's way past any status, for one head."""

from django.db import transaction

from agnus import audit
from agnus.forges.protocol import Forge
from agnus.forges.values import RemotePull, StatusState
from reviews.jobs.commands import Answer, Command
from reviews.jobs.fetch import base_settings
from reviews.models import Override, PullRequest
from reviews.publish.status import show
from reviews.requests import review_head, stored_pull


def override(command: Command, forge: Forge) -> Answer:
    repository, author = command.repository, command.author
    if not command.argument:
        return Answer("Nothing was overridden. Give a reason: `/agnus override REASON`.")
    remote = forge.pull(repository.path, command.number)
    if not remote.open:
        return Answer("Nothing was overridden: the pull request is closed.")
    settings = base_settings(repository, remote, forge)
    if command.by_bot or settings.is_agent(author):
        return Answer(f"Nothing was overridden: `{author}` is a bot or an agent.", refuses=True)
    if not settings.may_override(author):
        names = ", ".join(f"`{each}`" for each in settings.override_by)
        return Answer(f"Nothing was overridden: that is for {names}.", refuses=True)
    pull, head = stored_pull(repository, remote.number), remote.head_sha
    if _came_after(command, pull, head):
        review_head(repository, remote)
        return Answer(
            f"Nothing was overridden: the head is now {head[:7]}, which may be newer than your "
            "comment. Comment again to override it."
        )
    command.lease.lock(pull.lock_name)
    given = _stored(command, pull, remote)
    page = forge.pull_url(repository.path, remote.number)
    show(pull, head, forge, StatusState.SUCCESS, "Overridden", page)
    return Answer(
        f"`{given.author}` overrode the review of {head[:7]}: {given.reason}\n\n"
        "The status is green for this commit only."
    )


@transaction.atomic
def _stored(command: Command, pull: PullRequest, remote: RemotePull) -> Override:
    said = {"author": command.author, "reason": command.argument}
    given, is_new = pull.overrides.get_or_create(head_sha=remote.head_sha, defaults=said)
    if is_new:
        review = pull.reviews.filter(head_sha=remote.head_sha, dry_run=False).first()
        audit.record(
            "review_overridden",
            actor=given.author,
            repository=command.repository,
            subject=given.reason,
            pr_number=pull.number,
            head_sha=given.head_sha,
            state=(review.verdict or review.status) if review else "not reviewed",
        )
    return given


def _came_after(command: Command, pull: PullRequest, head: str) -> bool:
    """Whether the person may have meant an earlier head, and never seen this one."""
    known = pull.reviews.filter(dry_run=False, created_at__lte=command.said_at)
    heads = set(known.exclude(head_sha="").values_list("head_sha", flat=True))
    return bool(heads) and head not in heads
