"""Bringing a pull request's code into this worker's mirror."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from agnus.errors import TryLater
from agnus.forges.protocol import Forge
from agnus.redaction.secrets import is_masked_path
from agnus.threads import ContextPool
from reviews.mirrors import mirror_of
from reviews.models import Review


@contextmanager
def fetching(review: Review, number: int, forge: Forge) -> Iterator[Callable[[], str]]:
    """Fetches the head that the webhook named, while the block asks the forge if it is current.

    The function waits for the review's head, and returns the tip of its base branch.
    """
    mirror, remote = mirror_of(review.repository), forge.remote(review.repository.name)

    def fetch() -> str:
        base_ref = review.base_ref
        if is_masked_path(base_ref):  # only the forge has the branch's real name
            base_ref = forge.pull(review.repository.name, number).base_ref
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
