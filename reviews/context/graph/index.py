"""The job that parses a repository."""

import time
from datetime import timedelta

from django.db.models.functions import Now
from django.utils import timezone

from agnus.git.mirror import Mirror
from agnus.git.trees import GitTree
from agnus.jobs import Lease, enqueue
from agnus.limits.forge_pace import forge_of
from agnus.models import Repository
from reviews.context.graph.cache import OutlineCache, keys_in
from reviews.context.graph.parser import outline_of
from reviews.mirrors import mirror_of

SLICE_SECONDS = 120
FILES_PARSED_AT_ONCE = 100
FORGET_AFTER = timedelta(days=30)


def queue_index(
    repository: Repository, *, base_sha: str, head_sha: str, number: int | None, behind: bool
) -> None:
    """Once a day, and once for each head that finds the index far behind."""
    if repository.jobs.unfinished().filter(name="index-graph").exists():
        return
    enqueue(
        "index-graph",
        key=f"index-graph:{repository.pk}:{head_sha if behind else timezone.now().date()}",
        repository_id=repository.pk,
        base_sha=base_sha,
        head_sha=head_sha,
        number=number,
    )


def index_graph(
    lease: Lease, repository_id: int, base_sha: str, head_sha: str, number: int | None = None
) -> str:
    """One slice of the work. It queues the next, so that other jobs get their turn."""
    if not (repository := Repository.objects.filter(pk=repository_id).first()):
        return "The repository is gone."
    lease.lock(f"index-graph:{repository_id}")
    mirror, cache = mirror_of(repository), OutlineCache(repository)
    if not mirror.has(base_sha) and not (base_sha := _fetch(repository, mirror, number)):
        return "The code is not on this worker, and there is no pull request to fetch it by."
    stop_at = time.monotonic() + SLICE_SECONDS
    finished = True
    # The head too: one that left the base long ago has files that the base no longer has.
    for sha in filter(mirror.has, (base_sha, head_sha)):
        with mirror.tree(sha) as tree:
            assert isinstance(tree, GitTree)
            finished = finished and parse_tree(cache, tree, stop_at=stop_at)
    if finished:
        cache.rows.filter(seen_at__lt=Now() - FORGET_AFTER).only("pk").delete()
        return "The files are parsed."
    lease.confirm()
    enqueue("index-graph", key=f"index-graph:after:{lease.job.pk}", **lease.job.arguments)
    return "Some of the files are parsed."


def parse_tree(cache: OutlineCache, tree: GitTree, *, stop_at: float) -> bool:
    """Whether it got through all files before `stop_at`, which is monotonic."""
    paths, ids = {key: path for path, key in keys_in(tree).items()}, cache.ids()
    present = [pk for key, pk in ids.items() if key in paths]
    cache.rows.filter(pk__in=present, seen_at__lt=Now() - timedelta(days=1)).update(seen_at=Now())
    missing = [(key, path) for key, path in paths.items() if key not in ids]
    for start in range(0, len(missing), FILES_PARSED_AT_ONCE):
        if start and time.monotonic() > stop_at:
            return False
        batch = missing[start : start + FILES_PARSED_AT_ONCE]
        cache.store({key: outline_of(path, tree.read(path)) for key, path in batch})
    return True


def _fetch(repository: Repository, mirror: Mirror, number: int | None) -> str:
    """The tip of the pull request's base branch, or nothing."""
    if number is None or repository.connection is None:
        return ""
    with forge_of(repository.connection) as forge:
        pull, remote = forge.pull(repository.path, number), forge.remote(repository.path)
        if pull.is_outside(repository.forge_id):
            return ""
        return mirror.fetch(remote, number=number, head_sha=pull.head_sha, base_ref=pull.base_ref)
