"""Gathering what the pipeline needs for a stored review, running it, and keeping its result."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from agnus.config import OperatorConfig, ReviewSettings
from agnus.config.review import file_settings
from agnus.diffs import Change, TextTree, Tree, change_from_diff, format_diff, parse_diff
from agnus.diffs.text import decode, storable
from agnus.errors import BadInput, RateLimited
from agnus.forges.protocol import Forge
from agnus.forges.values import RemotePull
from agnus.gateway import Gateway
from agnus.git.trees import GitTree
from agnus.jobs import Lease
from agnus.limits.ledger import DatabaseLedger
from agnus.models import Repository
from agnus.repositories.settings import config_for
from agnus.threads import preparing
from agnus.vocabulary import DataTag
from reviews.context.graph.stored import stored_graph
from reviews.context.history.snippets import RepositoryHistory
from reviews.context.history.stored_threads import threads_in_scope
from reviews.context.issues import linked_issues
from reviews.context.standards import own_rules
from reviews.core.request import CodeGraph, History, ModuleHistory, Request, Snippet
from reviews.core.result import Result, Verdict
from reviews.fix_loop.rounds import earlier_rounds, follows_a_fix, is_for_agent
from reviews.jobs.record import history_of
from reviews.jobs.skips import Skip, note_skip, only_secrets, skip_for
from reviews.learning import Learning
from reviews.mirrors import mirror_of
from reviews.models import Review
from reviews.pipeline.review import review_change
from reviews.requests import Submission
from rules.corpus import standards_for
from rules.sync.mirror import keep_files
from rules.values import Standard
from rules.vault import Vault


def graph_of(review: Review, change: Change, base_tip: str) -> CodeGraph:
    return stored_graph(
        review.repository,
        change,
        mirror=mirror_of(review.repository) if review.pull else None,
        base_sha=base_tip,
        head_sha=review.head_sha,
        number=review.pull.number if review.pull else None,
    )


def module_history_of(
    review: Review, base: Tree, config: OperatorConfig, settings: ReviewSettings
) -> ModuleHistory:
    repository, mirror = review.repository, mirror_of(review.repository)
    own = partial(mirror.commits_between, review.base_sha, review.head_sha)
    return RepositoryHistory(
        base=base,
        settings=settings,
        tags_for=lambda paths: config.tags_for(repository.name, paths, settings),
        commits=partial(mirror.commits, review.base_sha) if review.pull else None,
        own_commits=own if review.pull else None,
        threads=partial(threads_in_scope, repository),
    )


PUBLISHING_RESERVE_SECONDS = 120
# About half an hour in all, as for a forge. Each try costs one of the review's model calls.
WAITS_FOR_MODEL = (3, 9, 27, 81, 240, 300, 300, 300, 300, 300)


class ModelAway(RateLimited):
    """The model is down, overloaded or limiting us."""


class NoProgress(Exception):
    """A review that takes up an incomplete one has found the cause still there."""


def examine_pull(
    lease: Lease,
    learning: Learning,
    review: Review,
    forge: Forge,
    remote: RemotePull,
    base_tip: str,
) -> None:
    mirror = mirror_of(review.repository)
    # A merged pull request is part of its base branch, and would show no change against the tip.
    base = remote.base_sha if remote.merged else base_tip
    review.base_sha = base
    with mirror.change(base, remote.head_sha) as change:
        assert isinstance(change.before, GitTree)
        base_branch = change.before.at(base_tip)
        described = replace(change, title=remote.title, description=remote.description)
        issues = partial(linked_issues, forge, review.repository.path, remote)
        skipping = partial(skip_for, review, remote=remote, forge=forge)
        _examine(lease, learning, review, described, base_branch, base_tip, issues, skipping)


def examine_submission(lease: Lease, learning: Learning, review: Review) -> None:
    if not review.submission:
        raise BadInput("Its diff has been purged. Send it again.")
    submission = Submission.model_validate_json(review.submission)
    # As git's files are read: the sender may have left a BOM in.
    files = {path: storable(decode(text.encode())) for path, text in submission.files.items()}
    change = change_from_diff(parse_diff(submission.diff), TextTree(files))
    change = replace(change, title=submission.title, description=submission.description)
    # An edited file was sent as it is after the change, and must not count as the base's.
    sides = {path: change.before.read(path) for path in submission.files}
    base = TextTree({path: text for path, text in sides.items() if text is not None})
    _examine(lease, learning, review, change, base)


def _examine(
    lease: Lease,
    learning: Learning,
    review: Review,
    change: Change,
    base: Tree,
    base_tip: str = "",  # the commit of `base`, for a pull request
    issues: Callable[[], Sequence[Snippet]] = tuple,
    skipping: Callable[[ReviewSettings], Skip] = lambda _: Skip(),
) -> None:
    config = config_for(review.repository)
    settings, ban = config.defaults, ""
    try:
        settings = settings.beneath(own_settings := file_settings(base.read))
        _remember(review, own_settings)
    except BadInput as error:
        # Its ignore patterns may be what keeps some file from the model.
        ban = f"Nothing was sent to a model, as the base branch's settings are invalid: {error}"

    history, latest = History(), None
    if review.pull and not review.dry_run:
        review.pull.refresh_from_db()
        history, latest = history_of(review.pull), review.pull.latest_review
    elif not review.pull:
        history, latest = earlier_rounds(review)
    converging = follows_a_fix(review, settings)
    own = own_rules(base, settings)
    if review.finishes and (ban or own.lost):
        raise NoProgress
    ledger = DatabaseLedger(review.repository, review.pk)
    probing = bool(review.model_waits or review.finishes)
    gateway = Gateway(config, ledger=ledger, probing=probing).routed(
        key=str(review.pull or review.pk),
        # Earlier findings go into the prompt, and they were made from earlier heads.
        tags=map(DataTag, latest.data_tags if latest and history.open else ()),
    )
    request = Request(
        change=change,
        settings=settings,
        gateway=gateway,
        experience=learning.experience(review.repository, settings, gateway.embedder),
        routing_weights=learning.routing_weights(review, config),
        config=config,
        repository=review.repository.name,
        graph=graph_of(review, change, base_tip),
        module_history=module_history_of(review, base, config, settings),
        linked_issues=issues,
        max_model_calls=config.max_model_calls,
        standards=[*_curated(review, own.vault, base_tip, settings_hold=not ban), *own.built_in],
        rule_problems=own.problems,
        lost_rules=own.lost,
        history=history,
        # After an incomplete review, asking again takes up what was left.
        from_scratch=review.requested
        and not (converging or (latest and latest.verdict == Verdict.INCOMPLETE)),
        converging=converging,
        for_agent=is_for_agent(review, settings),
        model_ban=ban,
        deadline=lease.deadline - PUBLISHING_RESERVE_SECONDS,
    )
    skip = Skip() if ban else skipping(settings)
    with preparing(review.repository_id):
        result, masked_diff = review_change(only_secrets(request) if skip.is_taken else request)
    receipt = replace(result.receipt, skip=skip.match, is_skipped=skip.is_taken)
    result = replace(result, receipt=receipt)
    lease.confirm()
    note_skip(review, skip)
    if review.finishes and latest and _is_no_further(result, latest.result):
        raise NoProgress
    if result.retry_after and review.model_waits < len(WAITS_FOR_MODEL):
        wait = max(WAITS_FOR_MODEL[review.model_waits] * random.uniform(1, 1.2), result.retry_after)
        review.update(model_waits=review.model_waits + 1)
        why = next((each.reason for each in result.receipt.files_not_covered), "")
        raise ModelAway(f"Waiting for the model. {why}".strip(), retry_after=wait)
    if review.model_waits and result.receipt.gaps:  # the outage may have used up its calls
        result = replace(result, may_finish_later=True)
    review.update(
        result=result,
        diff=format_diff(masked_diff),
        submission="",
        data_tags=list(result.receipt.data_tags),
        base_sha=review.base_sha,
        stored_settings=settings.model_dump(mode="json"),
        based_on=latest.pk if latest else None,
    )


def _is_no_further(result: Result, before: Result | None) -> bool:
    if not (before and result.may_finish_later):
        return False
    is_same = {each.id for each in result.findings} == {each.id for each in before.findings}
    return is_same and {*result.receipt.files_covered} <= {*before.receipt.files_covered}


def _curated(review: Review, vault: Vault, tip: str, *, settings_hold: bool) -> list[Standard]:
    repository = review.repository
    if not review.pull and not vault.standards:
        return standards_for(repository, None, sync=False)
    # Only the default branch's files are the repository's rules, or branches would undo each other.
    sync = bool(review.pull) and settings_hold and review.base_ref == repository.default_branch
    if sync:
        keep_files(repository, vault, mirror_of(repository), tip)
    return standards_for(repository, vault, sync=sync)


def _remember(review: Review, own: ReviewSettings) -> None:
    repository, given = review.repository, own.given()
    is_its_file = review.pull and review.base_ref == repository.default_branch
    if is_its_file and given != repository.file_settings:
        Repository.objects.filter(pk=repository.pk).update(file_settings=given)
