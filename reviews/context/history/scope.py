"""The modules that a change touches, and the code that has the same owners."""

from collections.abc import Sequence
from posixpath import dirname

from pathspec import GitIgnoreSpec

from agnus.config.patterns import is_path_pattern
from agnus.diffs import Tree, split_lines

MAX_OWNER_LINES = 3000

_OWNER_FILES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitea/CODEOWNERS")


class Scope:
    def __init__(self, paths: Sequence[str], base: Tree) -> None:
        self.paths = set(paths)
        self.modules = {dirname(path) for path in paths}
        text = next(filter(None, map(base.read, _OWNER_FILES)), "")
        rows = (line.partition(" #")[0].split() for line in split_lines(text)[:MAX_OWNER_LINES])
        # A catch-all line would put the whole repository in scope.
        self._owned = [row for row in rows if row and _is_specific(row[0])]
        self._patterns = GitIgnoreSpec.from_lines(row[0] for row in self._owned)
        self._owners = {owner for path in paths for owner in self._owners_of(path)}

    def closeness(self, path: str) -> int:
        """3 for a changed file, 2 for its folder, 1 for the same owners, else 0."""
        if dirname(path) in self.modules:
            return 3 if path in self.paths else 2
        return int(not self._owners.isdisjoint(self._owners_of(path)))

    def _owners_of(self, path: str) -> list[str]:
        index = self._patterns.check_file(path).index
        return [] if index is None else [owner.lower() for owner in self._owned[index][1:]]


def _is_specific(pattern: str) -> bool:
    return bool(pattern.strip("*/.")) and is_path_pattern(pattern)
