"""Putting a question to the model about a pull request's present head."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from uuid import UUID

from agnus.config import repository_settings
from agnus.errors import BadInput
from agnus.forges.protocol import Forge
from agnus.gateway import Gateway, ModelFailed
from agnus.git.trees import GitTree
from agnus.limits.ledger import DatabaseLedger
from agnus.redaction.secrets import mask_message
from agnus.repositories.settings import config_for
from reviews.context.issues import linked_issues
from reviews.context.standards import own_rules
from reviews.core.request import Request
from reviews.core.talk import Outcome, Response
from reviews.jobs.commands import Command
from reviews.jobs.inputs import PUBLISHING_RESERVE_SECONDS, WAITS_FOR_MODEL, ModelAway
from reviews.mirrors import mirror_of
from reviews.models import PullRequest
from reviews.models.data_tags import tags_of_reviews
from reviews.pipeline.talk import Talk
from rules.corpus import standards_for

NO_MODEL = "No model is configured."


def consult(
    command: Command,
    pull: PullRequest,
    forge: Forge,
    account: UUID,
    ask: Callable[[Talk], Response],
) -> tuple[str, Response]:
    """The head, and the response. `account` has the budget of one review."""
    repository, config = command.repository, config_for(command.repository)
    remote = forge.pull(repository.path, pull.number)
    if remote.is_outside(repository.forge_id):
        raise BadInput("Another repository has taken this one's name.")
    gateway = Gateway(config, ledger=DatabaseLedger(repository, account))
    if not gateway.configured:
        return remote.head_sha, Response(outcome=Outcome.FAILED, text=NO_MODEL)
    latest = pull.latest_review.result if pull.latest_review else None
    kind = latest.receipt.classification if latest else None
    # Findings and comments may repeat what any earlier head held.
    tags = tags_of_reviews(pull.reviews.all())
    gateway = gateway.routed(key=str(pull), tier=kind.tier if kind else None, tags=tags)
    mirror = mirror_of(repository)
    tip = mirror.fetch(
        forge.remote(repository.path),
        number=pull.number,
        head_sha=remote.head_sha,
        base_ref=remote.base_ref,
    )
    with mirror.change(remote.base_sha if remote.merged else tip, remote.head_sha) as change:
        assert isinstance(change.before, GitTree)
        base = change.before.at(tip)
        try:
            settings = repository_settings(config.defaults, base.read)
            request = Request(
                change=replace(change, title=remote.title, description=remote.description),
                settings=settings,
                gateway=gateway,
                config=config,
                repository=repository.name,
                standards=standards_for(repository, own_rules(base, settings).vault, sync=False),
                linked_issues=cache(partial(linked_issues, forge, repository.path, remote)),
                max_model_calls=config.max_model_calls,
                deadline=command.lease.deadline - PUBLISHING_RESERVE_SECONDS,
            )
            return remote.head_sha, ask(Talk(request))
        except ModelFailed as failure:
            _wait_for_it(command, failure)
            failed = Response(outcome=Outcome.FAILED, text=str(failure), usage=failure.usage)
        except BadInput as error:  # its ignore patterns may be what keeps a file from the model
            failed = Response(outcome=Outcome.FAILED, text=f"Nothing was sent to a model: {error}")
    return remote.head_sha, replace(failed, text=mask_message(failed.text)[:500])


def _wait_for_it(command: Command, failure: ModelFailed) -> None:
    """For as long as a review would."""
    waits = command.lease.job.postponements
    if failure.retry_after and waits < len(WAITS_FOR_MODEL):
        wait = max(WAITS_FOR_MODEL[waits], failure.retry_after)
        raise ModelAway(f"Waiting for the model. {failure}", retry_after=wait)
