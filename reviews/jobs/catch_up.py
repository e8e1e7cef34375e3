"""Finding the pushes, merges and commands whose webhooks were missed. No forge resends them."""

import logging
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef
from django.db.models.functions import Now
from django.utils import timezone

from agnus.environment import number
from agnus.errors import BadInput, RateLimited, TryLater
from agnus.forges.protocol import Forge, ForgeRefused, NotOnForge
from agnus.forges.values import ListedPull, RemotePull
from agnus.jobs import Lease
from agnus.limits.forge_pace import forge_of
from agnus.models import Connection, Repository
from agnus.redaction.secrets import mask_path
from agnus.repositories.identity import holds_its_name
from reviews.context.history.imports import watched_repositories
from reviews.core.report import Status
from reviews.jobs.activity import note_activity
from reviews.jobs.commands import queue_commands
from reviews.jobs.merge_queue import queue_merge_group
from reviews.models import CatchUp, Review
from reviews.publish.after_restore import mark_forgotten
from reviews.publish.status import clear_statuses_again
from reviews.requests import note_closed, restate_for_run, review_head

logger = logging.getLogger(__name__)

# For each account and run. At a run every 5 minutes, that is 7% of GitHub's smallest quota.
DEFAULT_CALLS = 30
# A repository that had a review this lately gets ten turns for each of a quiet one.
ACTIVE_FOR = timedelta(days=7)
ACTIVE_WEIGHT = 10
# The forge's clock is not ours, and its lists may lag.
OVERLAP = timedelta(minutes=2)
# Each account gives up for this run after so many timeouts and server errors.
MAX_UNANSWERED = 3


def catch_up(lease: Lease) -> str:
    lease.lock(lease.job.name)
    allowed = number("AGNUS_CATCH_UP_CALLS", DEFAULT_CALLS)
    _pass_over_unwatched()
    spent, unanswered = Counter[str](), Counter[str]()
    checked = queued = unreadable = 0
    turns = _in_turn()
    note_activity(turns, allowed)
    # Those known to have changed are held only by the forge's limits. The rest are a safety net.
    for connection, place in sorted(turns, key=lambda turn: not turn[1].is_behind):
        quota, is_behind = connection.quota, place.is_behind
        calls_left = allowed if is_behind else allowed - spent[quota]
        if calls_left <= 0 or unanswered[quota] >= MAX_UNANSWERED:
            continue
        lease.confirm()
        tried_before = place.tried_at
        _note_try(place, timezone.now())  # first: whatever goes wrong, the next turn is another's
        with forge_of(connection) as forge:
            try:
                queued += _check(place, forge, calls_left)
                checked += 1
            except RateLimited as error:
                logger.info("Catching up on %s has to wait: %s", connection, error)
                if forge.calls <= 1:  # one that used up the limit itself would do so at every run
                    _note_try(place, tried_before)
                unanswered[quota] = MAX_UNANSWERED
            except (BadInput, ForgeRefused, TryLater) as error:
                logger.warning("Could not catch up on %s: %s", place.repository, error)
                unreadable += 1
                unanswered[quota] += isinstance(error, TryLater)
            spent[quota] += 0 if is_behind else forge.calls
    return (
        f"Checked {checked} of {len(turns)} repositories, and queued {queued} review(s)."
        f" {unreadable} could not be read."
    )


def _pass_over_unwatched() -> None:
    """What is pushed while reviews are off must not be reviewed once they are turned on."""
    unwatched = Repository.objects.exclude(pk__in=watched_repositories()).exclude(connection=None)
    new = unwatched.filter(catch_up=None)
    CatchUp.objects.bulk_create([_start(repository, timezone.now()) for repository in new])
    CatchUp.objects.filter(repository__in=unwatched).update(watched_since=Now(), read_until=Now())


def _in_turn() -> list[tuple[Connection, CatchUp]]:
    now = timezone.now()
    recent = Review.objects.filter(repository=OuterRef("pk"), created_at__gt=now - ACTIVE_FOR)
    watched = watched_repositories().select_related("connection", "organisation", "catch_up")
    turns = []
    for repository in watched.annotate(active=Exists(recent)):
        assert repository.connection
        connected = max(repository.created_at, repository.connection.created_at)
        place = getattr(repository, "catch_up", None) or _start(repository, connected)
        # A forge's times are whole seconds.
        place.watched_since = max(place.watched_since, connected).replace(microsecond=0)
        waited = (now - place.tried_at) * (ACTIVE_WEIGHT if repository.active else 1)
        turns.append((waited, (repository.connection, place)))
    return [turn for _, turn in sorted(turns, key=lambda each: -each[0])]


def _start(repository: Repository, at: datetime) -> CatchUp:
    return CatchUp(repository=repository, watched_since=at, read_until=at - OVERLAP, tried_at=at)


def _note_try(place: CatchUp, at: datetime) -> None:
    place.tried_at = at
    place.save()


def _check(place: CatchUp, forge: Forge, calls_left: int) -> int:
    """Returns how many reviews it queued."""
    repository, queued = place.repository, 0
    since, until = max(place.read_until, place.watched_since), timezone.now() - OVERLAP
    listed = forge.updated_pulls(repository.path, since)
    if any(each.pull.is_outside(repository.forge_id) for each in listed):
        return _check_successor(place, forge, calls_left)
    mark_forgotten(repository, listed)
    for each in sorted(listed, key=lambda each: each.updated_at):
        # Stopping at `since` would bring the next turn no further.
        if forge.calls > calls_left and each.updated_at > since:
            until = min(until, each.updated_at)
            break
        if not each.pull.open:
            note_closed(repository, each.pull)
        elif _is_new(place, each, forge) and not _has_failed(repository, each.pull):
            queued += review_head(repository, each.pull) is not None
    if open_pulls := {each.pull.number for each in listed if each.pull.open}:
        _find_commands(repository, forge, open_pulls, since)
    if listed or repository.pulls.filter(open=True).exclude(status_sha="").exists():
        _find_gates(repository, forge, since)
    if queued:
        _check_webhook(repository, forge)
    place.read_until = until
    place.save(update_fields=["read_until"])
    clear_statuses_again(repository)
    return queued


def _find_gates(repository: Repository, forge: Forge, since: datetime) -> None:
    """The runs and merge groups that may lack our status."""
    with suppress(ForgeRefused):
        for run in forge.runs(repository.path, since):
            restate_for_run(repository, run)
        for group in forge.merge_groups(repository.path):
            queue_merge_group(repository, group.sha)


def _check_webhook(repository: Repository, forge: Forge) -> None:
    """A push has come without one, so the forge may have stopped sending."""
    connection = repository.connection
    assert connection
    fault = forge.webhook_fault(connection.target, repository.path, connection.webhook_url)
    if fault:
        logger.error("%s Connect %s again.", fault, connection)
    if fault != connection.webhook_fault:
        Connection.objects.filter(pk=connection.pk).update(webhook_fault=fault)


def _check_successor(former: CatchUp, forge: Forge, calls_left: int) -> int:
    """Another repository has the name now. What it has had so far was missed too."""
    repository = former.repository
    if holds_its_name(repository, forge):
        return 0
    new = watched_repositories().filter(connection=repository.connection, catch_up=None)
    if not (successor := new.filter(Repository.at(repository.path)).first()):
        return 0
    place = _start(successor, former.watched_since)
    _note_try(place, former.tried_at)
    return _check(place, forge, calls_left)


def _find_commands(repository: Repository, forge: Forge, pulls: set[int], since: datetime) -> None:
    """One that came by webhook has its job already, and gets no second."""
    commented = repository.pulls.filter(number__in=pulls, findings__comment="posted")
    threads_of = set(commented.values_list("number", flat=True))
    with suppress(NotOnForge):  # where issues are turned off, some forges have no such list
        for pull, comment in forge.recent_comments(repository.path, since, pulls, threads_of):
            if pull in pulls and comment.created_at and comment.created_at >= since:
                queue_commands(repository, pull, comment, said_at=comment.created_at)


def _is_new(place: CatchUp, listed: ListedPull, forge: Forge) -> bool:
    """Whether its head came while we were watching. A comment alone updates an old one too."""
    if listed.opened_at >= place.watched_since:
        return True
    repository, remote = place.repository, listed.pull
    ours = repository.reviews.filter(pull__number=remote.number, dry_run=False)
    if ours.filter(head_sha=remote.head_sha).exists():
        return True
    try:
        # No forge says when a commit was pushed.
        return forge.committed_at(repository.path, remote.head_sha) >= place.watched_since
    except NotOnForge:
        return False


def _has_failed(repository: Repository, remote: RemotePull) -> bool:
    """It had its retries. Another review would fail in the same way, at every run."""
    ours = repository.reviews.filter(pull__number=remote.number, dry_run=False)
    newest = ours.exclude(status=Status.SUPERSEDED).values_list("status", "head_sha", "base_ref")
    return newest.first() == (Status.FAILED, remote.head_sha, mask_path(remote.base_ref))
