"""Bringing a pull request's code into this worker's mirror."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from agnus.config import ReviewSettings, repository_settings
from agnus.errors import BadInput, TryLater
from agnus.forges.protocol import Forge
from agnus.forges.values import RemotePull
from agnus.models import Repository
from agnus.redaction.secrets import is_masked_path, mask_path
from agnus.repositories.settings import config_for
from agnus.threads import ContextPool
from reviews.mirrors import mirror_of
from reviews.models import Review


@contextmanager
def fetching(review: Review, number: int, forge: Forge) -> Iterator[Callable[[], str]]:
    """Fetches the head that the webhook named, while the block asks the forge if it is current.

    The function waits for the review's head, and returns the tip of its base branch.
    """
    mirror, remote = mirror_of(review.repository), forge.remote(review.repository.path)

    def fetch() -> str:
        base_ref = review.base_ref
        if is_masked_path(base_ref):  # only the forge has the branch's real name
            base_ref = forge.pull(review.repository.path, number).base_ref
        return mirror.fetch(remote, number=number, head_sha=review.head_sha, base_ref=base_ref)

    with mirror.in_use(), ContextPool(1) as aside:
        # A review that was asked for learns its head only from the forge.
        is_known = not (review.requested or is_masked_path(review.base_ref))
        early = aside.submit(fetch) if is_known else None

        def base_tip() -> str:
            with suppress(TryLater):  # the ref may have lagged behind the webhook
                if early:
                    return early.result()
            return fetch()

        yield base_tip


def base_settings(repository: Repository, remote: RemotePull, forge: Forge) -> ReviewSettings:
    """The base branch's. If those cannot be had, the last that held: there must be a way out."""
    defaults, mirror = config_for(repository).defaults, mirror_of(repository)
    with suppress(BadInput, TryLater):
        tip = mirror.fetch(
            forge.remote(repository.path),
            number=remote.number,
            head_sha=remote.head_sha,
            base_ref=remote.base_ref,
        )
        with mirror.tree(tip) as base:
            return repository_settings(defaults, base.read)
    sound = repository.reviews.filter(
        base_ref=mask_path(remote.base_ref), verdict__in=["pass", "fail"]
    )
    last = sound.only("stored_settings").first()
    return last.review_settings if last else defaults
