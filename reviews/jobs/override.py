"""`/agnus override REASON`: a person's way past any status, for one head."""

from django.db import transaction

from agnus import audit
from agnus.forges.protocol import Forge
from agnus.forges.values import StatusState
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
    given = store_override(pull, head, author, command.argument)
    page = forge.pull_url(repository.path, remote.number)
    show(pull, head, forge, StatusState.SUCCESS, "Overridden", page)
    return Answer(
        f"`{given.author}` overrode the review of {head[:7]}: {given.reason}\n\n"
        "The status is green for this commit only."
    )


@transaction.atomic
def store_override(
    pull: PullRequest, head: str, author: str, reason: str, *, is_skip: bool = False
) -> Override:
    if not is_skip:  # a person's word goes further: it lets a secret pass too
        pull.overrides.filter(head_sha=head, is_skip=True).delete()
    said = {"author": author, "reason": reason, "is_skip": is_skip}
    given, is_new = pull.overrides.get_or_create(head_sha=head, defaults=said)
    if is_new:
        review = pull.reviews.filter(head_sha=head, dry_run=False).first()
        state = (review.verdict or review.status) if review else "not reviewed"
        audit.record(
            "review_overridden",
            actor=given.author,
            repository=pull.repository_id,
            subject=given.reason,
            pr_number=pull.number,
            head_sha=given.head_sha,
            state="skipped" if is_skip else state,
        )
    return given


def _came_after(command: Command, pull: PullRequest, head: str) -> bool:
    """Whether the person may have meant an earlier head, and never seen this one."""
    known = pull.reviews.filter(dry_run=False, created_at__lte=command.said_at)
    heads = set(known.exclude(head_sha="").values_list("head_sha", flat=True))
    return bool(heads) and head not in heads
