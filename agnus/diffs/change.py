"""A diff together with the code on both sides of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from agnus.diffs.bulk import Bulk
from agnus.diffs.paths import stays_inside
from agnus.diffs.values import Diff


class Tree(Protocol):
    """The files of one revision. Safe to share between threads."""

    def read(self, path: str) -> str | None:
        """A regular file's text; None if it is absent, a symlink, too large or not at hand."""

    def paths(self) -> Sequence[str]:
        """Every regular file at hand."""


@dataclass(frozen=True, kw_only=True)
class Change:
    diff: Diff
    before: Tree
    after: Tree
    title: str = ""
    description: str = ""
    partial: bool = False  # the trees hold only some of the repository's files
    bulk: Bulk | None = None  # holds the hunks of `unread` files


class TextTree:
    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = dict(files)

    def read(self, path: str) -> str | None:
        return self._files.get(path)

    def paths(self) -> Sequence[str]:
        return sorted(self._files)


class OverlayTree:
    """Some files, or their absence, laid over a tree that came from outside."""

    def __init__(self, files: Mapping[str, str | None], rest: Tree) -> None:
        self._files = files
        self._rest = rest

    def read(self, path: str) -> str | None:
        if path in self._files:
            return self._files[path]
        return self._rest.read(path) if stays_inside(path) else None

    def paths(self) -> Sequence[str]:
        own = (path for path, text in self._files.items() if text is not None)
        others = (path for path in self._rest.paths() if path not in self._files)
        return sorted([*own, *filter(stays_inside, others)])
