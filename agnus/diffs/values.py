"""A parsed unified diff."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum


class LineKind(StrEnum):
    ADDED = "+"
    REMOVED = "-"
    CONTEXT = " "


class FileKind(StrEnum):
    TEXT = "text"
    BINARY = "binary"
    SYMLINK = "symlink"
    SUBMODULE = "submodule"


@dataclass(frozen=True, kw_only=True, slots=True)
class Line:
    kind: LineKind
    text: str  # without the marker and the line ending
    old: int | None  # its number before the change; None if added
    new: int | None  # its number after the change; None if removed


@dataclass(frozen=True, kw_only=True, slots=True)
class Hunk:
    old_start: int
    new_start: int
    heading: str = ""  # what git prints after `@@`: a line of the file, so it can hold a secret
    lines: tuple[Line, ...]


@dataclass(frozen=True, kw_only=True)
class FileDiff:
    path: str  # after the change; for a deleted file, before it
    old_path: str | None  # None for a new file
    deleted: bool = False
    kind: FileKind = FileKind.TEXT
    old_blob: str | None = None  # git object ids, possibly abbreviated
    new_blob: str | None = None
    hunks: tuple[Hunk, ...] = ()
    copied: bool = False  # from `old_path`, which is still there
    mode_change: tuple[str, str] | None = None  # before and after, such as 100644 and 100755
    unread: bool = False  # its hunks were left out for their size
    off_forge: bool = False  # the forge shows other hunks or none, so it takes no line comment

    @property
    def renamed(self) -> bool:
        return self.old_path not in (None, self.path) and not self.copied

    def lines(self) -> Iterator[Line]:
        for hunk in self.hunks:
            yield from hunk.lines


@dataclass(frozen=True, kw_only=True)
class Diff:
    files: tuple[FileDiff, ...] = ()
