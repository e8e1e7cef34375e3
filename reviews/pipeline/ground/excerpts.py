"""A file's diff with more of the file around it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from agnus.diffs import FileDiff, Hunk, Line, LineKind
from agnus.diffs.notebooks import is_notebook
from reviews.core.batches import Piece, diff_piece
from reviews.core.enclosing import (
    function_around,
    functions_by_indentation,
    import_lines,
)
from reviews.core.request import CodeGraph
from reviews.pipeline.classify import classifier
from reviews.pipeline.ground.readable import ReadableCode, Unreadable

MAX_UNCHANGED_LINE = 500  # characters; a longer one is data
MAX_PLACES = 200  # in one file, whose functions are looked for


class Excerpts:
    def __init__(
        self, files: Sequence[FileDiff], code: ReadableCode, graph: CodeGraph | None
    ) -> None:
        """`files` are the change's diffs, masked and fit to send."""
        self._files = {file.path: file for file in files}
        self._code, self._graph = code, graph

    def widened(self, piece: Piece) -> Piece:
        """With each hunk's whole function, and the file's imports."""
        shown = piece.diff
        is_edit = shown and shown.old_path and shown.hunks and not shown.deleted
        if (
            not (shown and is_edit)
            or self._code.changed_only
            or classifier.PROSE_PATH.search(shown.path)
            or is_notebook(shown.path)
        ):
            return piece
        lines = self._lines(shown.path)
        wanted = self._functions_at(shown.path, lines, _edited(shown)).union(import_lines(lines))
        return _excerpt(self._files[shown.path], lines, wanted, also=set(shown.lines()))

    def around(self, path: str, numbers: Collection[int], *, reach: int, whole: bool) -> Piece:
        """The lines near these, in any readable file; if `whole`, with their functions."""
        file = self._files.get(path) or FileDiff(path=path, old_path=path)
        if file.deleted:
            return diff_piece(file)
        lines = self._lines(path)
        wanted = {near for each in numbers for near in range(each - reach, each + reach + 1)}
        if whole:
            wanted |= self._functions_at(path, lines, numbers)
        return _excerpt(file, lines, wanted)

    def _lines(self, path: str) -> Sequence[str]:
        try:
            return self._code.open(path).lines
        except Unreadable:
            return ()

    def _functions_at(self, path: str, lines: Sequence[str], numbers: Iterable[int]) -> set[int]:
        parsed = self._graph.functions(path) if self._graph and path in self._files else ()
        functions = [
            *functions_by_indentation(lines),
            *(f for f in parsed if f.start <= len(lines)),
        ]
        found: set[int] = set()
        looked = 0
        for number in sorted(numbers):
            if number not in found and (looked := looked + 1) <= MAX_PLACES:
                found |= function_around(number, lines, functions)
        return found


def _positioned(file: FileDiff) -> Iterator[tuple[int, Line]]:
    """Each line with its number in the new file. A removed one has that of the line after it."""
    for hunk in file.hunks:
        # A hunk with no new lines is numbered by the line before it.
        position = next((line.new for line in hunk.lines if line.new), hunk.new_start + 1)
        for line in hunk.lines:
            yield position, line
            position += line.new is not None


def _edited(file: FileDiff) -> set[int]:
    """A function's last lines, once removed, are numbered by the line after the function."""
    added = {line.new for line in file.lines() if line.new and line.kind is LineKind.ADDED}
    removed = [(at, line) for at, line in _positioned(file) if not line.new and at not in added]
    above = (at - 1 for at, line in removed if line.text[:1].isspace())
    return added.union(above, (at for at, _ in removed))


def _excerpt(
    file: FileDiff, lines: Sequence[str], wanted: set[int], also: Collection[Line] = ()
) -> Piece:
    # One line between two stretches costs no more than the row that would stand for it.
    wanted = wanted | {number + 1 for number in wanted if number + 2 in wanted}
    in_diff = {line.new for line in file.lines()}
    rows = [(at, line) for at, line in _positioned(file) if at in wanted or line in also]
    rows += [
        (number, Line(kind=LineKind.CONTEXT, text=lines[number - 1], old=None, new=number))
        for number in wanted - in_diff
        if 0 < number <= len(lines) and len(lines[number - 1]) <= MAX_UNCHANGED_LINE
    ]
    rows.sort(key=lambda row: (row[0], row[1].new is not None))
    # Consecutive numbers keep the same distance from their rank.
    ranks = {at: at - rank for rank, at in enumerate(dict.fromkeys(at for at, _ in rows))}
    headings = {hunk.lines[0]: hunk.heading for hunk in file.hunks if hunk.lines}
    runs = (tuple(line for _, line in run) for _, run in groupby(rows, lambda row: ranks[row[0]]))
    hunks = (Hunk(old_start=0, new_start=0, heading=headings.get(r[0], ""), lines=r) for r in runs)
    return diff_piece(replace(file, hunks=tuple(hunks)))
