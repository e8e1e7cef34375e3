"""Thumbs on our comments. Forges send no webhook for them, so they are polled."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from agnus.errors import RateLimited, TryLater
from agnus.forges.protocol import Forge, ForgeRefused
from agnus.forges.values import Reaction
from agnus.jobs import Lease
from agnus.jobs.skips import Skipped
from agnus.limits.buckets import Bucket, draw
from agnus.limits.forge_pace import forge_of
from agnus.models import Connection
from feedback.models import PollTurn, Signal
from feedback.signals.record import record_signal, set_withdrawn
from reviews.context.history.imports import watched_repositories
from reviews.models import PullRequest, StoredFinding
from reviews.publish.bodies import marker_in

logger = logging.getLogger(__name__)

# One call every 9 seconds. With the savings, that is a tenth of GitHub's smallest quota.
_SHARE = Bucket(size=40, seconds=9, steady=True)
RESERVE_SECONDS = 300  # no pull request is begun with less of the job's time left


def poll_reactions(lease: Lease) -> str:
    lease.lock(lease.job.name)
    connections = Connection.objects.in_bulk()
    spent, skipped, polled = set(), Skipped(), 0
    for pull_id, connection_id in _longest_wait_first(connections):
        if time.monotonic() > lease.deadline - RESERVE_SECONDS:
            break
        connection = connections[connection_id]
        # One account's quota can serve many connections.
        share = f"reactions for {connection.account} at {connection.base_url}"
        if share in spent or draw(share, [replace(_SHARE, spends=False)]):
            spent.add(share)
            continue
        if pull := PullRequest.objects.select_related("repository").filter(pk=pull_id).first():
            lease.confirm()
            # Before the attempt, or one that always fails would stay first in line.
            PollTurn(pull=pull, polled_at=timezone.now()).save()
            with skipped.on_error(pull):
                if not _poll(pull, connection, share):
                    spent.add(share)
                polled += 1
    return "\n".join([f"Read the reactions on {polled} pull request(s).", *skipped.lines])


def _longest_wait_first(connection_ids: Iterable[int]) -> list[tuple[int, int]]:
    """The ids of each open pull request that we commented on, and of its connection."""
    commented = StoredFinding.objects.filter(pull=OuterRef("pk"), comment="posted")
    watched = watched_repositories().filter(connection__in=connection_ids)
    pulls = PullRequest.objects.filter(Exists(commented), repository__in=watched, open=True)
    in_turn = pulls.order_by(F("turn__polled_at").asc(nulls_first=True), "-pk")
    return list(in_turn.values_list("pk", "repository__connection"))


def _poll(pull: PullRequest, connection: Connection, share: str) -> bool:
    """Whether the forge would take more calls."""
    with forge_of(connection) as forge:
        try:
            read_reactions(pull, connection, forge)
        except (ForgeRefused, TryLater) as error:
            logger.warning("Could not read the reactions on %s: %s", pull, error)
            return not isinstance(error, RateLimited)
        finally:
            for _ in range(forge.calls):  # paid afterwards, so the share can be overdrawn
                draw(share, [replace(_SHARE, needs=0)])
    return True


def read_reactions(pull: PullRequest, connection: Connection, forge: Forge) -> None:
    name = pull.repository.path
    findings = {str(row.pk): row for row in pull.findings.filter(comment="posted")}
    if not (findings and pull.latest_review):
        return
    settings = pull.latest_review.review_settings

    @cache
    def can_write(login: str) -> bool:
        return forge.can_write(name, login)

    def may_vote(reaction: Reaction) -> bool:
        is_person = not (reaction.by_bot or settings.is_agent(reaction.author))
        return is_person and can_write(reaction.author)

    for comment in forge.review_comments(name, pull.number):
        finding = findings.get(marker_in(comment.body) or "")
        if finding and connection.is_our_account(comment.author):
            present = (
                forge.reactions(name, pull.number, comment.id) if comment.may_have_reactions else []
            )
            _match_signals(finding, present, may_vote)


def _match_signals(
    finding: StoredFinding, reactions: list[Reaction], may_vote: Callable[[Reaction], bool]
) -> None:
    known = {each.key: each for each in finding.signals.filter(source=Signal.Source.REACTION)}
    present = {reaction.id: reaction for reaction in reactions}
    for key, signal in known.items():
        if signal.withdrawn == (key in present):
            set_withdrawn(signal, key not in present)
    for key, reaction in present.items():
        if key not in known and may_vote(reaction):
            record_signal(
                finding,
                Signal.Value.ACCEPTED if reaction.approves else Signal.Value.REJECTED,
                source=Signal.Source.REACTION,
                authority=Signal.Authority.WRITER,
                voter=reaction.author,
                key=key,
                given_at=reaction.created_at,
            )
