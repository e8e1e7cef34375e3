"""A diff that is too large to parse whole. It stays on disk, and files are read one by one."""

import mmap
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import IO

from agnus.diffs.hunks import HUNK_HEADER
from agnus.diffs.parser import MAX_DIFF_BYTES, parse_diff
from agnus.diffs.text import decode, storable
from agnus.diffs.values import Diff, FileDiff, Hunk, Line, LineKind
from agnus.errors import TooLarge

MAX_BULK_BYTES = 500 * 2**20
MAX_BULK_FILES = 100_000
SMALL_FILE_BYTES = 900_000  # which cannot pass the limit of lines
LINES_AT_ONCE = 200

_HEADER = b"diff --git "
_LINE = re.compile(rb"([^\n]*)\n?")
_ANY_HUNK = "\n@@ -1 +1 @@\n-\n+\n"


class Bulk:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        starts = [0] * (data[: len(_HEADER)] == _HEADER)  # else a commit's message comes first
        starts += [*(found.start() + 1 for found in re.finditer(b"\n" + _HEADER, data)), len(data)]
        if len(starts) == 1:
            raise TooLarge("The diff is over the limits of size. Make it with `git diff`.")
        if len(starts) > MAX_BULK_FILES + 1:
            raise TooLarge(f"The diff has more than {MAX_BULK_FILES:,} files.")
        self._spans: dict[str, tuple[int, int]] = {}
        files = {}
        for start, end in pairwise(starts):
            body = data.find(b"\n@@ ", start, end)
            header = decode(data[start : end if body < 0 else body])
            for file in parse_diff(header + _ANY_HUNK * (body >= 0)).files:
                # A change of type is two sections, one after the other.
                self._spans[file.path] = self._spans.get(file.path, (start,))[0], end
                files[file.path] = replace(file, hunks=(), unread=body >= 0)
        self.outline = Diff(files=tuple(files.values()))

    def size(self, file: FileDiff) -> int:
        start, end = self._spans[file.path]
        return end - start

    def load(self, file: FileDiff) -> FileDiff:
        """With its hunks. Raises TooLarge if it is over the limits by itself."""
        start, end = self._spans[file.path]
        (whole,) = parse_diff(decode(self._data[start:end])).files
        return whole

    def with_small_files(self) -> Diff:
        """Settings first, then the smallest, while they take no more than half of the limit."""
        loaded, room = {}, MAX_DIFF_BYTES // 2
        for file in sorted(self.outline.files, key=lambda f: (f.path[0] != ".", self.size(f))):
            if file.unread and self.size(file) <= min(room, SMALL_FILE_BYTES):
                loaded[file.path], room = self.load(file), room - self.size(file)
        return Diff(files=tuple(loaded.get(file.path, file) for file in self.outline.files))

    def added(self, file: FileDiff) -> Iterator[Hunk]:
        """The file's added lines, a few at a time."""
        lines: list[Line] = []
        number = 0  # until the first hunk
        for row in _LINE.finditer(self._data, *self._spans[file.path]):
            text = storable(decode(row[1])).rstrip("\r")
            is_added = bool(number) and text.startswith("+")
            if is_added:
                lines.append(Line(kind=LineKind.ADDED, text=text[1:], old=None, new=number))
            if lines and (not is_added or len(lines) == LINES_AT_ONCE):
                yield Hunk(old_start=0, new_start=lines[0].new or 0, lines=tuple(lines))
                lines = []
            if header := HUNK_HEADER.fullmatch(text):
                number = int(header[3])
            elif number and text[:1] in ("+", " "):
                number += 1


@contextmanager
def open_diff(spool: IO[bytes]) -> Iterator[tuple[Diff, Bulk | None]]:
    """The diff in a file. If it is past the limits: its outline, and a way to read on."""
    spool.seek(0)
    start = spool.read(MAX_DIFF_BYTES + 1)
    try:
        diff = parse_diff(decode(start)) if len(start) <= MAX_DIFF_BYTES else None
    except TooLarge:
        diff = None
    if diff is not None:
        yield diff, None
        return
    with mmap.mmap(spool.fileno(), 0, access=mmap.ACCESS_READ) as data:
        bulk = Bulk(data)
        yield bulk.outline, bulk
