"""A short hash for each changed line, which a move or an edit changes and a rebase does not."""

import hashlib
from binascii import crc_hqx
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from agnus.diffs import FileDiff, Hunk, Line, LineKind, split_lines

_LANDMARKS = 10  # lines above a change that may have named its place


@dataclass(frozen=True, kw_only=True)
class MarkedFile:
    diff: FileDiff
    lines: tuple[Line, ...]  # those that are added or removed
    marks: tuple[str, ...]  # one for each


def origin(file: FileDiff) -> str:
    """The name that a file keeps through renames: the one on the base branch."""
    return file.old_path or file.path


def mark_lines(file: FileDiff, base: str | None) -> MarkedFile:
    """`base` is the file before the change. Without it, a rebase that shifts lines is a move."""
    places = _Places(split_lines(base or ""))
    pairs = [pair for hunk in file.hunks for pair in _marked(hunk, places)]
    return MarkedFile(
        diff=file, lines=tuple(line for line, _ in pairs), marks=tuple(mark for _, mark in pairs)
    )


class _Places:
    """Names a place in the base by its distance from the nearest line above that has no twin."""

    def __init__(self, lines: list[str]) -> None:
        self._lines, self._counts = lines, Counter(lines)
        self._read = self._landmark = 0

    def below(self, number: int) -> str:
        """Places are asked for from the top down."""
        for candidate in range(min(number, len(self._lines)), self._read, -1):
            if self._counts[self._lines[candidate - 1]] == 1:
                self._landmark = candidate
                break
        self._read = number
        text = self._lines[self._landmark - 1] if self._landmark else ""
        return _place(text, number - self._landmark)


def _place(landmark: str, distance: int) -> str:
    # The base is not masked, and 16 bits give away no secret that the line may hold.
    return f"{crc_hqx(landmark.encode(), 0)}+{distance}"


def _marked(hunk: Hunk, places: _Places) -> Iterator[tuple[Line, str]]:
    # A hunk with no old lines is numbered by the line before it.
    last_old = hunk.old_start - any(line.old for line in hunk.lines)
    edged = [None, *hunk.lines, None]
    for above, line, below in zip(edged, hunk.lines, edged[2:], strict=False):
        if line.kind is not LineKind.CONTEXT:
            starts_a_run = above is None or above.kind is LineKind.CONTEXT
            place = places.below(last_old) if starts_a_run else ""
            yield line, _mark(place, above, line, below)
        last_old = line.old or last_old


def translated_marks(old: FileDiff, new: FileDiff) -> dict[str, str]:
    """What each mark becomes when the same diff is masked in another way.

    The base is not at hand, so every place that the diff itself suggests is tried.
    """
    marks = {}
    for before, after in zip(old.hunks, new.hunks, strict=True):
        was, now = [None, *before.lines, None], [None, *after.lines, None]
        for at, line in enumerate(before.lines):
            if line.kind is LineKind.CONTEXT or was[at : at + 3] == now[at : at + 3]:
                continue
            above = [each for each in before.lines[max(at - _LANDMARKS, 0) : at] if each.old]
            places = [_place(each.text, distance) for distance, each in enumerate(above[::-1])]
            from_the_top = _place("", above[-1].old or 0 if above else 0)
            for place in ("", from_the_top, *places):
                marks[_mark(place, *was[at : at + 3])] = _mark(place, *now[at : at + 3])
    return marks


def _mark(place: str, *rows: Line | None) -> str:
    above, line, below = rows
    assert line
    # The lines right beside a change count too: a rebase would conflict on them.
    content = f"{place}\n{_context(above)}\n{line.kind}{line.text}\n{_context(below)}"
    return hashlib.blake2b(content.encode(), digest_size=6).hexdigest()


def _context(line: Line | None) -> str:
    return line.text if line and line.kind is LineKind.CONTEXT else ""
