"""The graph of a pull request, from the repository's index in PostgreSQL."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from agnus.diffs import Change, FileDiff
from agnus.git.mirror import Mirror
from agnus.git.trees import GitTree
from agnus.models import Repository
from reviews.context.graph.cache import OutlineCache, keep_outline, key_of, keys_in, recent_outlines
from reviews.context.graph.codebase import Codebase
from reviews.context.graph.graph import MAX_CHANGED_FILES, Graph, definition_snippet
from reviews.context.graph.index import queue_index
from reviews.context.graph.languages import language_of
from reviews.context.graph.neighbours import neighbours_of
from reviews.context.graph.outline import Outline
from reviews.core.request import CodeGraph, Snippet, SnippetKind, Survey

MAX_CATCH_UP = 50  # unchanged files that a review parses because the index lacks them

MAX_NEIGHBOUR_LINES = 30


class IndexedCodebase(Codebase):
    def __init__(self, change: Change, head: GitTree, cache: OutlineCache) -> None:
        super().__init__(change)
        self._head = head
        self._cache = cache

    @cached_property
    def paths(self) -> Collection[str]:
        return self._head.blobs().keys()

    @cached_property
    def keys(self) -> Mapping[str, str]:
        return keys_in(self._head)

    @cached_property
    def paths_by_key(self) -> Mapping[str, list[str]]:
        paths = defaultdict(list)
        for path, key in self.keys.items():
            paths[key].append(path)
        return paths

    @cached_property
    def ids(self) -> Mapping[str, int]:
        """The rows that the index had when the review began."""
        return self._cache.ids()

    def catch_up(self) -> int:
        """Parses some of the files that the index lacks, and says how many are left."""
        unindexed = (path for path, key in self.keys.items() if key not in self.ids)
        missing = [path for path in unindexed if path not in self.changed]
        folders = {path.rpartition("/")[0] for path in self.changed}
        missing.sort(key=lambda path: path.rpartition("/")[0] not in folders)
        self.load(missing[:MAX_CATCH_UP])
        return len(missing[MAX_CATCH_UP:])

    def naming(self, names: Collection[str]) -> Mapping[str, Collection[str]]:
        indexed = self._cache.naming(names)
        return {
            name: {path for key in indexed.get(name, ()) for path in self.paths_by_key.get(key, ())}
            | self._changed_naming(name)
            for name in names
        }

    def before(self, file: FileDiff) -> Outline:
        return self._stored_before.get(_old_key(file)) or super().before(file)

    @cached_property
    def _stored_before(self) -> Mapping[str, Outline]:
        keys = [key for key in map(_old_key, self.change.diff.files) if key in self.ids]
        return self._cache.load(keys[:MAX_CHANGED_FILES])

    def _fetch(self, paths: Collection[str]) -> Mapping[str, Outline]:
        keys = {path: self.keys[path] for path in paths if path in self.keys}
        found = recent_outlines(keys.values())
        found |= self._cache.load([k for k in keys.values() if k in self.ids and k not in found])
        unseen = [path for path, key in keys.items() if key not in found]
        for path, outline in super()._fetch(unseen).items():
            found[keys[path]] = outline
            keep_outline(keys[path], outline)
        # Most versions of a pull request's files are never merged, and would only swell the index.
        lasting = [key for path, key in keys.items() if path not in self.changed]
        self._cache.store({key: found[key] for key in lasting if key not in self.ids})
        return {path: found[keys[path]] if path in keys else Outline() for path in paths}


def _old_key(file: FileDiff) -> str:
    return (file.old_path and file.old_blob and key_of(file.old_path, file.old_blob)) or ""


def stored_graph(
    repository: Repository,
    change: Change,
    *,
    mirror: Mirror | None,
    base_sha: str,
    head_sha: str,
    number: int | None = None,
) -> CodeGraph:
    """`base_sha` is the base branch's tip."""
    if mirror is None or not isinstance(change.after, GitTree):
        return Graph(Codebase(change))
    code = IndexedCodebase(change, change.after, OutlineCache(repository))
    queue = partial(queue_index, repository, base_sha=base_sha, head_sha=head_sha, number=number)
    return StoredGraph(code, queue)


class StoredGraph(Graph):
    def __init__(self, code: IndexedCodebase, queue: Callable[..., None]) -> None:
        super().__init__(code)
        self._indexed, self._queue_index = code, queue

    def survey(self, files: Sequence[FileDiff]) -> Survey:
        if not any(language_of(file.path) for file in files):
            return Survey()
        with self._lock:
            left = self._indexed.catch_up()
            self._queue_index(behind=bool(left))
            survey = super().survey(files)
            survey = replace(survey, snippets=(*survey.snippets, *self._neighbours()))
        if not left:
            return survey
        note = f"The code index is still being built: callers in {left} file(s) may be missing."
        return replace(survey, note=note)

    def _neighbours(self) -> Iterator[Snippet]:
        for path, function in neighbours_of(self._edits, self._indexed):
            yield definition_snippet(
                self._indexed,
                path,
                function,
                SnippetKind.NEIGHBOUR,
                about="resembles a changed function",
                max_lines=MAX_NEIGHBOUR_LINES,
            )
