"""The job that parses a repository and embeds its functions."""

import textwrap
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from agnus.config import OperatorConfig, ReviewSettings, repository_settings
from agnus.diffs import Change, Diff, Tree, split_lines
from agnus.gateway import Embedder, EmbeddingFailed, Gateway
from agnus.git.mirror import Mirror
from agnus.git.trees import GitTree
from agnus.jobs import Lease, enqueue
from agnus.limits.forge_pace import forge_of
from agnus.limits.ledger import DatabaseLedger
from agnus.models import Repository
from agnus.redaction.secrets import mask_secrets
from agnus.repositories.settings import config_for
from agnus.vocabulary import DataTag
from reviews.context.graph.cache import OutlineCache, keys_in
from reviews.context.graph.outline import Definition
from reviews.context.graph.parser import outline_of
from reviews.mirrors import mirror_of
from reviews.models import SymbolVector
from reviews.pipeline.analyse.skips import Skips
from reviews.pipeline.classify.classifier import NOT_BY_HAND

SLICE_SECONDS = 120
FILES_PARSED_AT_ONCE = 100
FORGET_AFTER = timedelta(days=30)

MIN_LINES = 5
MAX_FUNCTIONS_PER_FILE = 500
FILES_EMBEDDED_AT_ONCE = 10
TEXTS_AT_ONCE = 64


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
    finished, outcome = True, "The files are parsed."
    # The head too: one that left the base long ago has files that the base no longer has.
    for sha in filter(mirror.has, (base_sha, head_sha)):
        with mirror.tree(sha) as tree:
            assert isinstance(tree, GitTree)
            finished = finished and parse_tree(cache, tree, stop_at=stop_at)
    config = config_for(repository)
    if not finished:
        outcome = "Some of the files are parsed."
    else:
        cache.rows.filter(seen_at__lt=Now() - FORGET_AFTER).only("pk").delete()
        if config.endpoints and config.embeddings.enabled:
            with mirror.tree(base_sha) as tree:
                assert isinstance(tree, GitTree)
                progress = embed_tree(cache, tree, config, stop_at=stop_at)
            finished = not progress.out_of_time
            outcome += f" Embedded {progress.functions} function(s). {progress.failure}".rstrip()
    if not finished:
        lease.confirm()
        key = f"index-graph:after:{lease.job.pk}"
        enqueue("index-graph", key=key, **lease.job.arguments)
    return outcome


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


@dataclass(kw_only=True)
class Progress:
    files: int = 0
    functions: int = 0
    out_of_time: bool = False
    failure: str = ""


def is_worth_embedding(definition: Definition) -> bool:
    return not definition.is_class and definition.end - definition.line + 1 >= MIN_LINES


def text_to_embed(lines: Sequence[str], function: Definition) -> str:
    masked = mask_secrets("\n".join(lines[function.line - 1 : function.end]))
    return textwrap.dedent(masked)


def embed_tree(
    cache: OutlineCache, tree: GitTree, config: OperatorConfig, *, stop_at: float
) -> Progress:
    """Takes up where the last call stopped. `stop_at` is monotonic."""
    repository, progress = cache.repository, Progress()
    settings = repository_settings(config.defaults, tree.read)
    gateway = Gateway(config, ledger=DatabaseLedger(repository))
    done = set(cache.rows.filter(embedded_with=gateway.embedder.name).values_list("key", flat=True))
    keys = keys_in(tree)
    groups: dict[frozenset[DataTag], list[str]] = {}
    for path in _eligible([p for p, key in keys.items() if key not in done], tree, settings):
        tags = frozenset(config.tags_for(repository.name, [path], settings))
        groups.setdefault(tags, []).append(path)
    for tags, paths in groups.items():
        embedder = gateway.routed(tags=tags, purpose="index").embedder
        try:
            embedder.prepare()
            for start in range(0, len(paths), FILES_EMBEDDED_AT_ONCE):
                if progress.files and time.monotonic() > stop_at:
                    progress.out_of_time = True
                    return progress
                batch = {keys[path]: path for path in paths[start : start + FILES_EMBEDDED_AT_ONCE]}
                progress.functions += _embed(cache, tree, batch, embedder)
                progress.files += len(batch)
        except EmbeddingFailed as failure:
            progress.failure = str(failure)
    return progress


def _eligible(paths: Sequence[str], tree: Tree, settings: ReviewSettings) -> Iterator[str]:
    """The team's own files."""
    skips = Skips(Change(diff=Diff(), before=tree, after=tree), settings)
    return (path for path in paths if not (NOT_BY_HAND.search(path) or skips.of_path(path)))


def _embed(cache: OutlineCache, tree: Tree, paths: dict[str, str], embedder: Embedder) -> int:
    outlines = cache.load(paths)
    places, texts = [], []
    for key, outline in outlines.items():
        lines = split_lines(tree.read(paths[key]) or "")
        for each in [*filter(is_worth_embedding, outline.definitions)][:MAX_FUNCTIONS_PER_FILE]:
            # One function with regulated data in it would fail the whole request.
            if embedder.allows(text := text_to_embed(lines, each)):
                places.append((key, each.line))
                texts.append(text)
    vectors = []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        vectors += embedder.embed(texts[start : start + TEXTS_AT_ONCE])
    with transaction.atomic():
        rows = cache.rows.filter(key__in=outlines)
        # Also locks the rows, so that a job which lost its lease cannot double their vectors.
        rows.update(embedded_with=embedder.name)
        ids = dict(rows.values_list("key", "pk"))
        SymbolVector.objects.filter(file__in=ids.values()).delete()
        SymbolVector.objects.bulk_create(
            SymbolVector(file_id=ids[key], line=line, model=embedder.name, vector=vector)
            for (key, line), vector in zip(places, vectors, strict=True)
            if key in ids
        )
    return len(texts)
