"""Pull requests that the settings skip. A skip that their author controls is an override."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import re2

from agnus.config import OperatorConfig, ReviewSettings
from agnus.forges.protocol import Forge
from agnus.forges.values import RemotePull
from agnus.gateway import Gateway
from agnus.models import Mode
from agnus.redaction.secrets import mask_message
from reviews.core.finding import Source
from reviews.core.request import History, Request
from reviews.jobs.override import store_override
from reviews.models import Review


@dataclass(frozen=True, kw_only=True)
class Skip:
    match: str = ""  # as `Receipt.skip` says it
    is_taken: bool = False
    overrider: str = ""


def matched(settings: ReviewSettings, remote: RemotePull, pushed_by: str) -> tuple[str, str]:
    """The key of `skip` that fits, and words for it. Those that need no rights come first."""
    skip = settings.skip
    # Anyone with write access can push to a bot's branch.
    is_authors_own = not pushed_by or _fitting(skip.authors, [pushed_by])
    candidates = {
        "authors": ("the author", [remote.author] if is_authors_own else []),
        "base_branches": ("the base branch", [remote.base_ref]),
        "labels": ("the label", list(remote.labels)),
        "titles": ("the title", [remote.title]),
        "branches": ("the branch", [remote.head_ref]),
    }
    for key, (noun, values) in candidates.items():
        if pattern := _fitting(getattr(skip, key), values):
            return key, mask_message(f"{noun} {pattern}")
    return "", ""


def has_changed(latest: Review, remote: RemotePull) -> bool:
    """Since this review of the same head, as after an edit of the title or the labels."""
    before = result.receipt.skip if (result := latest.result) else ""
    return matched(latest.review_settings, remote, latest.pushed_by)[1] != before


def skip_for(review: Review, settings: ReviewSettings, remote: RemotePull, forge: Forge) -> Skip:
    key, match = matched(settings, remote, review.pushed_by)
    if not match or review.requested or review.finishes:
        return Skip(match=match)
    if key in ("authors", "base_branches") or review.repository.effective_mode is not Mode.BLOCKING:
        return Skip(match=match, is_taken=True)
    latest = review.pull.latest_review if review.pull else None
    was_just_labelled = key == "labels" and latest and latest.head_sha == review.head_sha
    # Else it is the author's doing, and whoever only pushed or edited must not lend their rights.
    asker = review.pushed_by if was_just_labelled and review.pushed_by else remote.author

    def may_override(login: str) -> bool:
        is_allowed = settings.may_override(login) and not settings.is_agent(login)
        return is_allowed and forge.can_write(review.repository.path, login)

    if all(map(may_override, {asker, review.pushed_by or asker})):
        return Skip(match=match, is_taken=True, overrider=asker)
    return Skip(match=match)


def only_secrets(request: Request) -> Request:
    """Other open findings stay as they are, for a later review that is not skipped."""
    earlier = request.history
    secrets = {
        name: tuple(each for each in getattr(earlier, name) if each.source is Source.SCANNER)
        for name in ("open", "resolved")
    }
    return replace(
        request,
        is_skipped=True,
        gateway=Gateway(OperatorConfig()),
        history=History(
            coverage=earlier.coverage, open=secrets["open"], resolved=secrets["resolved"]
        ),
        standards=(),
        rule_problems=(),
        lost_rules=(),
        converging=False,
    )


def note_skip(review: Review, skip: Skip) -> None:
    if not review.pull or review.dry_run:
        return
    if skip.overrider:
        reason = f"Skipped for {skip.match}"
        store_override(review.pull, review.head_sha, skip.overrider, reason, is_skip=True)
    elif review.pull.latest_review:
        review.pull.overrides.filter(head_sha=review.head_sha, is_skip=True).delete()


def _fitting(patterns: Iterable[str], values: list[str]) -> str:
    """Only `*` is special, since brackets are common in titles and in the names of bots."""
    for pattern in patterns:
        expression = "(?is)" + ".*".join(map(re2.escape, pattern.split("*")))
        if any(value and re2.fullmatch(expression, value) for value in values):
            return pattern
    return ""
