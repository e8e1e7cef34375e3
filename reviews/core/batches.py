"""Splitting a change into pieces that fit a prompt. No changed code is cut off."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from agnus.diffs import FileDiff, FileKind
from agnus.diffs.notebooks import cell_lines, is_notebook
from agnus.gateway import Answer, Usage
from reviews.core.enclosing import DECLARATION
from reviews.core.finding import Finding
from reviews.core.identity import Earlier
from reviews.core.listing import Listings
from reviews.core.walkthrough import Walkthrough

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


@dataclass(frozen=True, kw_only=True)
class Reply:
    summary: str
    findings: tuple[Finding, ...]
    fixed: tuple[str, ...] = ()  # labels of earlier blockers, such as "B1"
    walkthrough: Walkthrough = field(default_factory=Walkthrough)


@dataclass(kw_only=True)
class Opinion:
    """The model's answers, added up."""

    findings: list[Finding] = field(default_factory=list)
    overview: str = ""
    walkthrough: Walkthrough = field(default_factory=Walkthrough)
    rechecked: set[UUID] = field(default_factory=set)  # open blockers that it looked at
    fixed: set[UUID] = field(default_factory=set)  # those that it calls fixed
    read: set[str] = field(default_factory=set)  # paths of which it answered on some part
    missed: dict[str, str] = field(default_factory=dict)  # path: why it did not see all of it
    usage: Usage = field(default_factory=Usage)
    model: str | None = None  # the one that answered first
    endpoint: str | None = None
    retry_after: float | None = None
    lasting: bool = False  # some of it was missed for a cause that asking again would not cure
    rounds: int = 0  # with tools, that each part was allowed
    lacked_tools: bool = False

    def add(self, batch: Batch, answer: Answer[Reply]) -> None:
        self.findings += answer.value.findings
        self.read.update(piece.path for piece in batch if not piece.blocker)
        told, so_far = answer.value.walkthrough, self.walkthrough
        # Each part tells of its own files, and the first speaks for the whole change.
        self.walkthrough = Walkthrough(
            areas=so_far.areas + told.areas,
            spots=so_far.spots + told.spots,
            unmet=so_far.unmet if self.model else told.unmet,
        )
        self.model, self.endpoint = self.model or answer.model, self.endpoint or answer.endpoint
        self.lacked_tools |= answer.lacked_tools
        self.overview = self.overview or answer.value.summary
        blockers = {piece.label: piece.blocker.id for piece in batch if piece.blocker}
        self.rechecked.update(blockers.values())
        self.fixed.update(blockers[label] for label in answer.value.fixed if label in blockers)

    def miss(self, batch: Batch, why: str) -> None:
        self.missed.update({piece.path: why for piece in batch})
