"""Embedding a tree's functions, a few files at a time."""

import textwrap
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.db import transaction

from agnus.config import OperatorConfig, ReviewSettings, repository_settings
from agnus.diffs import Change, Diff, Tree, split_lines
from agnus.gateway import Embedder, EmbeddingFailed, Gateway
from agnus.git.trees import GitTree
from agnus.limits.ledger import DatabaseLedger
from agnus.redaction.secrets import mask_secrets
from agnus.vocabulary import DataTag
from reviews.context.graph.cache import OutlineCache, keys_in
from reviews.context.graph.outline import Definition
from reviews.models import SymbolVector
from reviews.pipeline.analyse.skips import Skips
from reviews.pipeline.classify.classifier import NOT_BY_HAND

MIN_LINES = 5
MAX_FUNCTIONS_PER_FILE = 500
FILES_AT_ONCE = 10
TEXTS_AT_ONCE = 64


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
            for start in range(0, len(paths), FILES_AT_ONCE):
                if progress.files and time.monotonic() > stop_at:
                    progress.out_of_time = True
                    return progress
                batch = {keys[path]: path for path in paths[start : start + FILES_AT_ONCE]}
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
