"""Pull requests that the settings skip. A skip that their author controls is an override."""

from dataclasses import dataclass, replace

from agnus.config import OperatorConfig, ReviewSettings
from agnus.config.review import fitting
from agnus.forges.protocol import Forge
from agnus.forges.values import RemotePull
from agnus.gateway import Gateway
from agnus.models import Mode
from agnus.redaction.secrets import mask_message
from reviews.core.finding import Source
from reviews.core.request import History, Request
from reviews.jobs.override import store_override
from reviews.models import Review
from reviews.requests import known_settings


@dataclass(frozen=True, kw_only=True)
class Skip:
    match: str = ""  # as `Receipt.skip` says it
    is_taken: bool = False
    overrider: str = ""


def matched(settings: ReviewSettings, remote: RemotePull, pushed_by: str) -> tuple[str, str]:
    """The key of `skip` that fits, and words for it. Those that need no rights come first."""
    skip = settings.skip
    # Anyone with write access can push to a bot's branch.
    is_authors_own = not pushed_by or fitting(skip.authors, [pushed_by])
    candidates = {
        "authors": ("the author", [remote.author] if is_authors_own else []),
        "base_branches": ("the base branch", [remote.base_ref]),
        "labels": ("the label", list(remote.labels)),
        "titles": ("the title", [remote.title]),
        "branches": ("the branch", [remote.head_ref]),
    }
    for key, (noun, values) in candidates.items():
        if pattern := fitting(getattr(skip, key), values):
            return key, mask_message(f"{noun} {pattern}")
    return "", ""


def has_changed(latest: Review, remote: RemotePull) -> bool:
    """Since this review of the same head, as after an edit of the title or the labels."""
    assert latest.pull
    before = result.receipt.skip if (result := latest.result) else ""
    now = {matched(each, remote, latest.pushed_by)[1] for each in known_settings(latest.pull)}
    return now != {before} or is_unvouched(latest)


def is_unvouched(latest: Review) -> bool:
    """It was skipped with no one's rights checked, and now it may block."""
    if not (latest.pull and (result := latest.result) and result.receipt.is_skipped):
        return False
    is_blocking = latest.repository.effective_mode is Mode.BLOCKING
    return is_blocking and not latest.pull.overrides.filter(head_sha=latest.head_sha).exists()


def skip_for(review: Review, settings: ReviewSettings, remote: RemotePull, forge: Forge) -> Skip:
    key, match = matched(settings, remote, review.pushed_by)
    if not match or review.requested or review.finishes:
        return Skip(match=match)
    if key in ("authors", "base_branches") or review.repository.effective_mode is not Mode.BLOCKING:
        return Skip(match=match, is_taken=True)
    # Else it is the author's doing, and whoever only pushed or edited must not lend their rights.
    labeller = review.labelled_by if key == "labels" else ""
    askers = [labeller] if labeller else [remote.author, review.pushed_by or remote.author]

    def may_override(login: str) -> bool:
        is_allowed = settings.may_override(login) and not settings.is_agent(login)
        return is_allowed and forge.can_write(review.repository.path, login)

    if all(map(may_override, set(askers))):
        return Skip(match=match, is_taken=True, overrider=askers[0])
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
