"""Reading the hunks of one file."""

import re

from agnus.diffs.text import BOM
from agnus.diffs.values import Hunk, Line, LineKind
from agnus.errors import BadInput


class Cursor:
    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.index = 0

    @property
    def done(self) -> bool:
        return self.index >= len(self.lines)

    def peek(self, ahead: int = 0) -> str:
        """The coming line; empty past the end."""
        index = self.index + ahead
        return self.lines[index] if index < len(self.lines) else ""

    def take(self) -> str:
        line = self.peek()
        self.index += 1
        return line

    def error(self, problem: str, *, at: int | None = None) -> BadInput:
        """Names the line and never quotes it, as it may hold a secret."""
        return BadInput(f"Line {(self.index if at is None else at) + 1} of the diff: {problem}")


HUNK_HEADER = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
# Editors strip the one space that makes up a blank context line.
_KINDS = {kind.value: kind for kind in LineKind} | {"": LineKind.CONTEXT}
_MAIL_SEPARATORS = ("-- ", "--", "---")


def read_hunks(cursor: Cursor) -> tuple[Hunk, ...]:
    hunks: list[Hunk] = []
    old_end = new_end = 0
    while not hunks or cursor.peek().startswith("@@"):
        start = cursor.index
        hunk = _read_hunk(cursor)
        old = [line.old for line in hunk.lines if line.old]
        new = [line.new for line in hunk.lines if line.new]
        if (old and old[0] <= old_end) or (new and new[0] <= new_end):
            raise cursor.error("this hunk overlaps the one before it.", at=start)
        old_end, new_end = max(old, default=old_end), max(new, default=new_end)
        hunks.append(hunk)
        while not cursor.done and not cursor.peek().strip():
            cursor.take()
    if _continues_a_hunk(cursor):
        raise cursor.error("the hunk has more lines than its @@ header says.")
    return tuple(hunks)


def _read_hunk(cursor: Cursor) -> Hunk:
    start = cursor.index
    header = HUNK_HEADER.fullmatch(cursor.take())
    if header is None:
        raise cursor.error("expected a hunk header such as `@@ -1,3 +1,4 @@`.", at=start)
    old, new = int(header[1]), int(header[3])
    old_end, new_end = old + int(header[2] or 1), new + int(header[4] or 1)
    if old == 0 < old_end or new == 0 < new_end or (old, new) == (old_end, new_end):
        raise cursor.error("the hunk header's line numbers are impossible.", at=start)
    lines = []
    while old < old_end or new < new_end:
        text = None if cursor.done else cursor.take()
        if text and text[0] == "\\":  # "No newline at end of file", in any language
            continue
        if text is None or (kind := _KINDS.get(text[:1])) is None:
            raise cursor.error("the hunk is cut short: its header promises more lines.", at=start)
        in_old, in_new = kind is not LineKind.ADDED, kind is not LineKind.REMOVED
        if old + in_old > old_end or new + in_new > new_end:
            raise cursor.error("the hunk's lines do not match the counts in its header.", at=start)
        # A file's own BOM stands after the marker, where decoding the diff does not reach it.
        text = text[1:].removeprefix(BOM) if 1 in (old, new) else text[1:]
        lines.append(
            Line(kind=kind, text=text, old=old if in_old else None, new=new if in_new else None)
        )
        old, new = old + in_old, new + in_new
    if cursor.peek().startswith("\\"):
        cursor.take()
    return Hunk(
        old_start=int(header[1]), new_start=int(header[3]), heading=header[5], lines=tuple(lines)
    )


def _continues_a_hunk(cursor: Cursor) -> bool:
    line = cursor.peek()
    starts_a_file = line.startswith("--- ") and cursor.peek(1).startswith("+++")
    return line.startswith(("+", "-", " ")) and line not in _MAIL_SEPARATORS and not starts_a_file
