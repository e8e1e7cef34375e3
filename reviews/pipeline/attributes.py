"""What a tree's `.gitattributes` files say of a path."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import PurePosixPath

from agnus.config.patterns import is_path_pattern
from agnus.diffs import Tree, split_lines
from agnus.diffs.paths import unquote

_LINE = re.compile(r'\s*("[^"]*"|\S+)\s+(.*)')


class Attributes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._lines_in = cache(self._read)

    def is_set(self, path: str, attribute: str) -> bool:
        """As in git, the nearest file and its last matching line decide."""
        for folder in PurePosixPath(path).parents:
            parts = PurePosixPath(path).relative_to(folder).parts
            for pattern, settings in reversed(self._lines_in(folder)):
                if attribute in settings and _matches(pattern, parts):
                    return settings[attribute]
        return False

    def _read(self, folder: PurePosixPath) -> list[tuple[list[str], dict[str, bool]]]:
        lines = split_lines(self._tree.read(str(folder / ".gitattributes")) or "")
        found = ((unquote(each[1]), each[2].split()) for each in map(_LINE.match, lines) if each)
        return [
            (
                pattern.removeprefix("/").split("/") if "/" in pattern else ["**", pattern],
                {
                    w.lstrip("-!").partition("=")[0]: not re.search("^[-!]|=false$", w)
                    for w in words
                },
            )
            for pattern, words in found
            if is_path_pattern(pattern)
        ]


def _matches(pattern: Sequence[str], parts: Sequence[str]) -> bool:
    """Unlike in .gitignore, a pattern that names a folder says nothing of what is in it."""
    if not (pattern and parts):
        return not (pattern or parts)
    if pattern[0] == "**":
        rests = (parts[start:] for start in range(len(parts)))
        return len(pattern) == 1 or any(_matches(pattern[1:], rest) for rest in rests)
    return fnmatchcase(parts[0], pattern[0]) and _matches(pattern[1:], parts[1:])
