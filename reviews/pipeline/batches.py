"""Splitting a change into pieces that fit a prompt. No changed code is cut off."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from agnus.diffs import FileDiff, FileKind
from agnus.diffs.notebooks import cell_lines, is_notebook
from reviews.pipeline.findings import Finding
from reviews.pipeline.ground.enclosing import DECLARATION
from reviews.pipeline.identity import Earlier
from reviews.pipeline.listing import Listings

BLOCKER_CONTEXT_LINES = 12
MAX_DELETED_LINES = 1000  # of all deleted files, whose lines can no longer be wrong
NUMBER_WIDTH = 5  # of the line number that starts each row


@dataclass(frozen=True, kw_only=True)
class Piece:
    """Some lines of one file's diff, or an open blocker with the code around it."""

    path: str
    heading: str
    rows: tuple[str, ...]
    diff: FileDiff | None = None  # that the rows show
    blocker: Finding | None = None
    label: str = ""  # what the model calls the blocker

    @property
    def size(self) -> int:
        return len(self.heading) + sum(len(row) + 1 for row in self.rows)

    def halves(self) -> list["Piece"]:
        middle = len(self.rows) // 2
        if self.blocker or not middle:
            return [self]
        halves = self.rows[:middle], self.rows[middle:]
        return [Piece(path=self.path, heading=self.heading, rows=rows) for rows in halves]


Batch = Sequence[Piece]


def quoted(path: str) -> str:
    return path if path.isprintable() else json.dumps(path)


def diff_piece(file: FileDiff, *, deleted_files: int = 1) -> Piece:
    rows = []
    for hunk in file.hunks:
        rows.append(f"@@ {hunk.heading}".rstrip())
        # Every row starts with our own prefix, so code cannot pose as a part of the prompt.
        rows += [f"{line.new or '':>{NUMBER_WIDTH}} {line.kind}{line.text}" for line in hunk.lines]
    if file.deleted and len(rows) - 1 > (share := MAX_DELETED_LINES // deleted_files):
        # What matters most of it is the names that other code may still use.
        declared = [row for row in rows if DECLARATION.match(row[NUMBER_WIDTH + 2 :])]
        note = f"@@ A few of its {len(rows) - 1} lines. The rest can be read on the base side."
        rows = [note, *(declared or rows[1:])[:share]]
    return Piece(path=file.path, heading=title_of(file), rows=tuple(rows), diff=file)


def undone_piece(path: str, *, exists: bool) -> Piece:
    """For a file that an earlier review saw changed. Other code may count on that change."""
    note = "back to how it is on the base branch" if exists else "removed again"
    return Piece(path=path, heading=f"{quoted(path)} ({note})", rows=())


def title_of(file: FileDiff) -> str:
    if file.deleted:
        return f"{quoted(file.path)} (deleted)"
    note = "" if file.old_path else " (new file)"
    if file.old_path and file.old_path != file.path:
        note = f" ({'copied' if file.copied else 'renamed'} from {quoted(file.old_path)})"
    note += " (a symbolic link, to this target)" * (file.kind is FileKind.SYMLINK)
    note += " (its mode goes from {} to {})".format(*file.mode_change) if file.mode_change else ""
    if file.off_forge and not (note or file.hunks):
        note += " (saved in another encoding)"
    return quoted(file.path) + note


def blocker_piece(earlier: Earlier, label: str, listings: Listings) -> Piece:
    blocker = earlier.finding
    lines = listings[blocker.file].lines
    around = range(
        blocker.line - BLOCKER_CONTEXT_LINES, blocker.last_line + BLOCKER_CONTEXT_LINES + 1
    )
    texts = {n: lines[n] for n in around if n in lines}
    if is_notebook(blocker.file):
        texts = dict(zip(texts, cell_lines(list(texts.values())), strict=True))
    edited = "" if earlier.intact else " (the flagged lines have been edited)"
    return Piece(
        path=blocker.file,
        heading=f"{label} {quoted(blocker.place)}{edited}: {' '.join(blocker.description.split())}",
        rows=tuple(f"{n:>{NUMBER_WIDTH}}  {text}" for n, text in texts.items()),
        blocker=blocker,
        label=label,
    )


def halved(batch: Batch) -> list[Batch]:
    """Two smaller batches, or none if it cannot be split."""
    pieces = batch if len(batch) > 1 else batch[0].halves()
    middle = len(pieces) // 2
    return [pieces[:middle], pieces[middle:]] if middle else []
