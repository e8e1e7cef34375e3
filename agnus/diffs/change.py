"""A diff together with the code on both sides of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from agnus.diffs.bulk import Bulk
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
