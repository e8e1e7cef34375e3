"""The code graph and the module history of a stored review."""

from functools import partial

from agnus.config import OperatorConfig, ReviewSettings
from agnus.diffs import Change, Tree
from reviews.graph.stored import stored_graph
from reviews.history.gathering import RepositoryHistory
from reviews.history.stored_threads import threads_in_scope
from reviews.mirrors import mirror_of
from reviews.models import Review
from reviews.pipeline.context import CodeGraph, ModuleHistory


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
