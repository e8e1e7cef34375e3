"""The graph of a pull request, from the repository's index in PostgreSQL."""

from collections.abc import Sequence
from dataclasses import replace

from agnus.diffs import Change, FileDiff
from agnus.gateway import Embedder
from agnus.git.mirror import Mirror
from agnus.git.trees import GitTree
from agnus.models import Repository
from reviews.context.graph.cache import OutlineCache
from reviews.context.graph.codebase import Codebase
from reviews.context.graph.graph import Graph
from reviews.context.graph.index import queue_index
from reviews.context.graph.indexed import IndexedCodebase
from reviews.context.graph.languages import language_of
from reviews.context.graph.neighbours import neighbours_of
from reviews.core.request import CodeGraph, Snippet, Survey


def stored_graph(
    repository: Repository,
    change: Change,
    *,
    mirror: Mirror | None,
    base_sha: str,
    head_sha: str,
    number: int | None = None,
) -> CodeGraph:
    """`base_sha` is the base branch's tip, whose settings say what may be embedded."""
    if mirror is None or not isinstance(change.after, GitTree):
        return Graph(Codebase(change))
    code = IndexedCodebase(change, change.after, OutlineCache(repository))
    return StoredGraph(code, base_sha=base_sha, head_sha=head_sha, number=number)


class StoredGraph(Graph):
    def __init__(
        self, code: IndexedCodebase, *, base_sha: str, head_sha: str, number: int | None
    ) -> None:
        super().__init__(code)
        self._indexed = code
        self._base_sha, self._head_sha, self._number = base_sha, head_sha, number

    def survey(self, files: Sequence[FileDiff]) -> Survey:
        if not any(language_of(file.path) for file in files):
            return Survey()
        with self._lock:
            left = self._indexed.catch_up()
            queue_index(
                self._indexed.repository,
                base_sha=self._base_sha,
                head_sha=self._head_sha,
                number=self._number,
                behind=bool(left),
            )
            survey = super().survey(files)
        if not left:
            return survey
        note = f"The code index is still being built: callers in {left} file(s) may be missing."
        return replace(survey, note=note)

    def neighbours(self, embedder: Embedder) -> Sequence[Snippet]:
        with self._lock:
            return neighbours_of(self._edits, self._indexed, embedder) if self._edits else ()

    def functions(self, path: str) -> Sequence[range]:
        with self._lock:
            return super().functions(path)
