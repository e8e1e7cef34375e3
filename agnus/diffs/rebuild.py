"""Working out whole files from a diff that came alone."""

import hashlib
from collections.abc import Callable, Sequence
from itertools import product

from agnus.diffs.change import Change, OverlayTree, TextTree, Tree
from agnus.diffs.sections import EMPTY_BLOBS
from agnus.diffs.sizes import MAX_FILE_BYTES
from agnus.diffs.text import BOM, split_lines
from agnus.diffs.values import Diff, FileDiff, FileKind

Read = Callable[[str], str | None]


def change_from_diff(diff: Diff, at_hand: Tree | None = None) -> Change:
    """The trees hold each changed file that can be known exactly, and never a guess."""
    rest = at_hand or TextTree({})
    read = OverlayTree({}, rest).read
    before: dict[str, str | None] = {file.path: None for file in diff.files}
    after: dict[str, str | None] = {
        file.old_path: None for file in diff.files if file.old_path and file.renamed
    }
    for file in diff.files:
        sides = _both_sides(file, read) if file.kind is FileKind.TEXT and not file.unread else None
        if file.old_path and (sides or not file.copied):
            before[file.old_path] = _text(sides[0]) if sides else None
        after[file.path] = _text(sides[1]) if sides and not file.deleted else None
    old, new = OverlayTree(before, rest), OverlayTree(after, rest)
    return Change(diff=diff, before=old, after=new, partial=True)


def _text(lines: Sequence[str]) -> str | None:
    text = "".join(f"{line}\n" for line in lines)
    return text if len(text) <= MAX_FILE_BYTES else None


def _both_sides(file: FileDiff, read: Read) -> tuple[list[str], list[str]] | None:
    old = [line.text for line in file.lines() if line.old]
    new = [line.text for line in file.lines() if line.new]
    if file.deleted and not file.hunks:  # empty, or left out by `git diff -D`
        return ([], []) if (file.old_blob or "").startswith(EMPTY_BLOBS) else None
    if file.old_path is None or file.deleted:
        return old, new
    whole = len(file.hunks) == 1 and file.hunks[0].old_start <= 1
    if whole and (_is_blob(new, file.new_blob) or _is_blob(old, file.old_blob)):
        return old, new
    for path in dict.fromkeys((file.path, file.old_path)):
        if (text := read(path)) is not None and (sides := _sides_around(file, split_lines(text))):
            return sides
    return None


def _sides_around(file: FileDiff, lines: list[str]) -> tuple[list[str], list[str]] | None:
    """Both sides, given lines that may be either of them."""
    old = _patched(file, lines, backwards=True)
    new = _patched(file, lines, backwards=False)
    if old is not None and new is not None:
        # Lines added or removed at the very end leave a file that fits both sides. The side of
        # which the diff shows more is the better match.
        shrinks = len(new) < len(lines)
        is_old = _is_blob(lines, file.old_blob) or (shrinks and not _is_blob(lines, file.new_blob))
        return (lines, new) if is_old else (old, lines)
    if old is not None:
        return old, lines
    return None if new is None else (lines, new)


def _patched(file: FileDiff, lines: list[str], *, backwards: bool) -> list[str] | None:
    """The other side, or None if the hunks do not fit these lines exactly."""
    result: list[str] = []
    done = 0
    for hunk in file.hunks:
        old = [line.text for line in hunk.lines if line.old]
        new = [line.text for line in hunk.lines if line.new]
        found, wanted = (new, old) if backwards else (old, new)
        # An empty side is numbered by the line before it.
        start = (hunk.new_start if backwards else hunk.old_start) - bool(found)
        if not done <= start <= len(lines) or lines[start : start + len(found)] != found:
            return None
        result += lines[done:start] + wanted
        done = start + len(found)
    return result + lines[done:]


def _is_blob(lines: Sequence[str], blob: str | None) -> bool:
    """Whether git's id is that of these lines, however they were saved."""
    if blob is None:
        return False
    for ending, ends_last_line, mark in product(("\n", "\r\n"), (True, False), ("", BOM)):
        data = (mark + ending.join(lines) + ending * ends_last_line).encode()
        digest = hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False)
        if digest.hexdigest().startswith(blob):
            return True
    return False
