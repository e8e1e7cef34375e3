"""The one door through which a model reads files beyond the diff. It masks, and applies policy."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from agnus.diffs import Change, Tree, split_lines
from agnus.diffs.notebooks import cell_lines, is_notebook
from agnus.errors import TryLater
from agnus.redaction import tags_in
from agnus.redaction.secrets import is_credential_file
from agnus.vocabulary import DataTag
from reviews.core.request import Request
from reviews.pipeline.classify.screen import tags_of_paths

MAX_UNDECODED = 0.25  # of a file's characters; one with more is binary, or in UTF-16


class Side(StrEnum):
    HEAD = "head"
    BASE = "base"


class Unreadable(Exception):
    """The message is for the model."""


class Withheld(Unreadable):
    def __init__(self) -> None:
        super().__init__(
            "The team's settings or data policy keep this path from you. Do not take it for "
            "missing, and go on without it."
        )


@dataclass(frozen=True, kw_only=True)
class OpenFile:
    lines: Sequence[str]  # masked
    tags: frozenset[DataTag]


class ReadableCode:
    """Safe to share between threads."""

    def __init__(self, request: Request, masked: Change) -> None:
        self._request = request
        self._trees = {Side.HEAD: masked.after, Side.BASE: masked.before}
        files = masked.diff.files
        self.changed = frozenset(path for f in files for path in (f.path, f.old_path) if path)
        self.changed_only = request.gateway.minimum_context
        self._could_carry = cache(request.gateway.could_carry)
        self._paths: dict[Side, list[str]] = {}
        self._opened: dict[tuple[Side, str], OpenFile] = {}

    @property
    def tags(self) -> frozenset[DataTag]:
        """Of all that was opened. What the model writes may draw on any of it."""
        return frozenset().union(*(file.tags for file in list(self._opened.values())))

    @property
    def caveat(self) -> str:
        """Why finding nothing may not mean that there is nothing."""
        if self.changed_only or self._request.change.partial:
            return "Only the changed files, and perhaps a few others, are at hand."
        paths = self._trees[Side.HEAD].paths()
        if any(not is_credential_file(path) for path in {*paths}.difference(self.paths())):
            return "Some paths are kept from you."
        # Always said, or it would tell whether a withheld file matches a pattern.
        by_content = not self._could_carry(frozenset({DataTag.PII, DataTag.PHI}))
        return "Files with personal data are kept from you." if by_content else ""

    def allows(self, path: str) -> bool:
        """As far as the path tells."""
        if self._request.settings.ignores(path) or is_credential_file(path):
            return False
        if self.changed_only and path not in self.changed:
            return False
        return self._could_carry(tags_of_paths(self._request, [path]))

    def paths(self, side: Side = Side.HEAD) -> Sequence[str]:
        if side not in self._paths:
            self._paths[side] = list(filter(self.allows, self._trees[side].paths()))
        return self._paths[side]

    def open(self, path: str, side: Side = Side.HEAD) -> OpenFile:
        if not self.allows(path):
            raise Withheld
        if (side, path) not in self._opened:
            self._opened[side, path] = self._read(path, side)
        return self._opened[side, path]

    def opened_texts(self) -> Iterator[str]:
        return ("\n".join(file.lines) for file in list(self._opened.values()))

    def unmasked(self, path: str) -> str:
        """Only to rule a file out of a search, before the slow work of masking it."""
        return _text(self._request.change.after, path) or ""

    def _read(self, path: str, side: Side) -> OpenFile:
        if (text := _text(self._trees[side], path)) is None:
            raise Unreadable(f"The {side} side has no such text file of at most 2 MB.")
        # By the whole file, as one line of a record may not show what it is. A card is a token
        # by now, and tags only the turn that holds it.
        found = tags_in(text)
        tags = tags_of_paths(self._request, [path]) | (found - {DataTag.PCI})
        if not self._could_carry(tags):
            raise Withheld
        lines = split_lines(text)
        return OpenFile(lines=cell_lines(lines) if is_notebook(path) else lines, tags=tags)


def _text(tree: Tree, path: str) -> str | None:
    try:
        text = tree.read(path)
    except TryLater:  # a partial clone lacks the object
        return None
    return None if text and text.count("\ufffd") > MAX_UNDECODED * len(text) else text
