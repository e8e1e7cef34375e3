"""After a restore, a forge holds comments that the database has forgotten.

A pull request that may have some is marked as one whose summary was attempted and has no id.
That makes the publisher look before it posts, and posting the summary clears the mark.
"""

from collections.abc import Sequence
from datetime import datetime

from django.db import transaction

from agnus import audit
from agnus.forges.values import ListedPull
from agnus.models import AuditEvent, Repository
from reviews.models import CatchUp, PullRequest

RESTORED = "database_restored"


@transaction.atomic
def note_restore() -> None:
    audit.record(RESTORED, actor=audit.COMMAND_LINE)
    PullRequest.objects.update(summary_attempted=True, summary_comment_id=None)


def mark_forgotten(repository: Repository, listed: Sequence[ListedPull]) -> None:
    """Marks the open pull requests that are older than the restore, and not in the backup."""
    if not (listed and (restored_at := _unread_restore(repository))):
        return
    older = [each.pull for each in listed if each.pull.open and each.opened_at <= restored_at]
    rows = [PullRequest(repository=repository, number=pull.number) for pull in older]
    PullRequest.objects.bulk_create(rows, ignore_conflicts=True)
    repository.pulls.filter(number__in=[pull.number for pull in older]).update(
        summary_attempted=True
    )


def may_have_unknown_comments(pull: PullRequest) -> bool:
    if not pull.summary_attempted:
        if _unread_restore(pull.repository):
            return True
        # Catching up may have marked it, and moved on, since it was loaded.
        pull.refresh_from_db(fields=["summary_attempted"])
    return pull.summary_attempted and not pull.summary_comment_id


def _unread_restore(repository: Repository) -> datetime | None:
    """The time of the last restore, until catching up has read past it."""
    times = AuditEvent.objects.filter(kind=RESTORED).values_list("at", flat=True)
    at = max(times, default=None)
    if at and not CatchUp.objects.filter(repository=repository, read_until__gt=at).exists():
        return at
    return None
