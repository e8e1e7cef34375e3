"""The outlines of a change's head, made or loaded only when they are needed."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from agnus.diffs import Change, FileDiff, split_lines
from agnus.git.worktree import Worktree
from reviews.context.graph.languages import BY_EXTENSION, language_of
from reviews.context.graph.outline import Outline
from reviews.context.graph.parser import outline_of

MAX_FILES_AT_HAND = 300


class Codebase:
    """Knows only the files that came with the change. Subclasses reach a whole repository."""

    def __init__(self, change: Change) -> None:
        self.change = change
        self.changed = {file.path for file in change.diff.files}
        self._outlines: dict[str, Outline] = {}
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def paths(self) -> Collection[str]:
        return frozenset(self.change.after.paths())

    def naming(self, names: Collection[str]) -> Mapping[str, Collection[str]]:
        """For each name, the files that may hold it."""
        ranked = sorted(filter(language_of, self.paths), key=lambda p: (p not in self.changed, p))
        paths = ranked[:MAX_FILES_AT_HAND]
        return {name: [p for p in paths if name in self.outline(p).names] for name in names}

    def before(self, file: FileDiff) -> Outline:
        path = file.old_path
        return outline_of(path, self.change.before.read(path)) if path else Outline()

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            self.load([path])
        return self._outlines[path]

    def load(self, paths: Iterable[str]) -> None:
        """Many at once, where that is cheaper than one by one."""
        if wanted := [path for path in paths if path not in self._outlines]:
            self._outlines.update(self._fetch(wanted))

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = split_lines(self.change.after.read(path) or "")
        return self._lines[path]

    def _changed_naming(self, name: str) -> set[str]:
        parsed = self.changed & self._outlines.keys()
        return {path for path in parsed if name in self._outlines[path].names}

    def _fetch(self, paths: Collection[str]) -> Mapping[str, Outline]:
        read = self.change.after.read
        return {path: outline_of(path, read(path) if language_of(path) else None) for path in paths}


class Checkout(Codebase):
    """A developer's own: nothing is stored, and `git grep` stands in for an index."""

    def __init__(self, change: Change, worktree: Worktree, commit: str | None) -> None:
        super().__init__(change)
        self._worktree, self._commit = worktree, commit

    def naming(self, names: Collection[str]) -> Mapping[str, Collection[str]]:
        found = self._worktree.grep(names, extensions=BY_EXTENSION, commit=self._commit)
        # A diff from elsewhere may not have been applied to the checkout.
        return {name: {*found.get(name, ()), *self._changed_naming(name)} for name in names}
