"""Importing what a repository's own reviewers have said."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Q, QuerySet
from django.utils import timezone

from agnus.diffs.text import storable
from agnus.forges.protocol import Forge
from agnus.forges.values import RemoteComment, RemoteThread
from agnus.jobs import Lease, enqueue
from agnus.limits.forge_pace import forge_of
from agnus.models import Connection, Repository
from agnus.models.repository import Mode
from agnus.redaction.secrets import mask_path, mask_secrets
from agnus.repositories.identity import holds_its_name
from agnus.repositories.settings import last_known
from reviews.models import ReviewThread

# For each run of the schedule, so that a large organisation does not eat the rate limit.
IMPORTS_AT_ONCE = 5
MAX_THREADS = 500
MAX_PEOPLE = 50  # each costs a call, to learn whether they can write
MAX_REPLIES = 9
MAX_TEXT = 2000


def watched_repositories() -> QuerySet[Repository]:
    off = Q(mode=Mode.OFF) | Q(mode="", organisation__mode=Mode.OFF)
    return Repository.objects.exclude(connection=None).exclude(off).order_by("pk")


def queue_imports(lease: Lease) -> str:
    """For repositories newly connected, newly seen in a webhook, or newly switched on."""
    new = watched_repositories().exclude(jobs__name="import-threads")[:IMPORTS_AT_ONCE]
    for repository in new:
        enqueue(
            "import-threads", key=f"import-threads:{repository.pk}", repository_id=repository.pk
        )
    return f"{len(new)} import(s) queued."


def import_threads(lease: Lease, repository_id: int) -> str:
    repository = watched_repositories().filter(pk=repository_id).first()
    if not (repository and repository.connection):
        return "The repository is disconnected or switched off."
    with forge_of(repository.connection) as forge:
        if not holds_its_name(repository, forge):
            return "Another repository has taken its name."
        return f"{refresh_threads(repository, repository.connection, forge)} thread(s) imported."


def refresh_threads(repository: Repository, connection: Connection, forge: Forge) -> int:
    defaults = last_known(repository)

    def by_a_person(comment: RemoteComment) -> bool:
        author = comment.author
        return not (
            comment.by_bot or defaults.is_agent(author) or connection.is_our_account(author)
        )

    # Pages shift while they are read, so one thread may come twice.
    recent = {each.comments[0].id: each for each in forge.recent_threads(repository.path)}
    threads = [each for each in recent.values() if by_a_person(each.comments[0])][:MAX_THREADS]
    people = Counter(c.author for each in threads for c in each.comments if by_a_person(c))
    busiest = (login for login, _ in people.most_common(MAX_PEOPLE))
    writers = {login for login in busiest if forge.can_write(repository.path, login)}
    rows = [
        _row(repository, each, [reply for reply in each.comments[1:] if reply.author in writers])
        for each in threads
        if each.comments[0].author in writers
    ]
    ReviewThread.objects.bulk_create(
        rows,
        update_conflicts=True,
        unique_fields=["repository", "comment_id"],
        update_fields=["remark", "replies", "merged", "resolved", "outdated"],
    )
    return len(rows)


def _row(
    repository: Repository, thread: RemoteThread, replies: Sequence[RemoteComment]
) -> ReviewThread:
    first = thread.comments[0]
    return ReviewThread(
        repository=repository,
        pr_number=thread.number,
        comment_id=first.id,
        path=mask_path(storable(thread.path)),
        author=first.author,
        remark=_storable(first.body),
        replies=[
            {"author": reply.author, "text": _storable(reply.body)}
            for reply in replies[:MAX_REPLIES]
        ],
        merged=thread.merged,
        resolved=thread.resolved,
        outdated=thread.outdated,
        created_at=first.created_at or timezone.now(),
    )


def _storable(text: str) -> str:
    # Cut last: half a secret would not be recognised.
    return mask_secrets(storable(text).replace("\r\n", "\n")).strip()[:MAX_TEXT]
