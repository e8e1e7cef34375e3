"""The graph of a developer's checkout: nothing is stored, and `git grep` stands in for an index."""

from collections.abc import Collection, Mapping

from agnus.diffs import Change
from agnus.git.worktree import Worktree
from reviews.context.graph.codebase import Codebase
from reviews.context.graph.graph import Graph
from reviews.context.graph.languages import BY_EXTENSION, language_of
from reviews.core.request import CodeGraph


def local_graph(change: Change, worktree: Worktree | None, commit: str | None = None) -> CodeGraph:
    """`commit` is the change's head, if that is not the working tree."""
    return Graph(Checkout(change, worktree, commit) if worktree else Codebase(change))


class Checkout(Codebase):
    def __init__(self, change: Change, worktree: Worktree, commit: str | None) -> None:
        super().__init__(change)
        self._worktree, self._commit = worktree, commit

    def naming(self, names: Collection[str]) -> Mapping[str, Collection[str]]:
        found = self._worktree.grep(names, extensions=BY_EXTENSION, commit=self._commit)
        # A diff from elsewhere may not have been applied to the checkout.
        changed = [f.path for f in self.change.diff.files if language_of(f.path)]
        parsed = [path for path in changed if path in self._outlines]
        return {
            name: {*found.get(name, ()), *(p for p in parsed if name in self.outline(p).names)}
            for name in names
        }
