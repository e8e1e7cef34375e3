"""What the model still has to look at, and what it has covered afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agnus.diffs import Diff, FileDiff
from agnus.diffs.notebooks import cells_only, is_notebook
from agnus.redaction.secrets import is_credential_file
from reviews.core.batches import Opinion, Piece, blocker_piece, diff_piece, undone_piece
from reviews.core.coverage import Coverage, digest, shape
from reviews.core.finding import Source
from reviews.core.identity import Earlier, found_again
from reviews.core.listing import Listings
from reviews.core.marks import MarkedFile, origin
from reviews.core.request import Request
from reviews.pipeline.analyse.selection import Selection
from reviews.pipeline.classify.reformat import only_reformats


@dataclass(frozen=True, kw_only=True)
class Agenda:
    seen: Coverage
    marked: Sequence[MarkedFile]  # all files under review
    files: Sequence[FileDiff]  # the same, masked and fit to send
    reformatted: tuple[str, ...]  # the paths of those that need no model
    pieces: Sequence[Piece]
    earlier: Sequence[Earlier]
    digest: str

    @property
    def substantial(self) -> list[FileDiff]:
        reformatted = set(self.reformatted)
        return [file for file in self.files if file.path not in reformatted]

    @property
    def unchanged(self) -> tuple[str, ...]:
        shown = {piece.path for piece in self.pieces if not piece.blocker}
        return tuple(file.path for file in self.substantial if file.path not in shown)

    def coverage_after(self, opinion: Opinion) -> Coverage:
        """A file that was missed keeps its old marks, so the next review takes it up."""
        done = [file for file in self.marked if file.diff.path not in opinion.missed]
        late = {origin(file.diff) for file in self.marked if file.diff.path in opinion.missed}
        late.update(opinion.missed)
        files = {name: marks for name, marks in self.seen.files.items() if name in late}
        shapes = {name: each for name, each in self.seen.shapes.items() if name in late}
        return Coverage(
            files=files | {origin(file.diff): file.marks for file in done},
            shapes=shapes | {origin(f.diff): shape(f.diff) for f in done if shape(f.diff)},
            digest="" if opinion.missed else self.digest,
        )


def plan_agenda(request: Request, diff: Diff, selection: Selection, listings: Listings) -> Agenda:
    gone = selection.structural if request.gateway.configured else ()
    marked = [listings.marked(file.path) for file in (*selection.files, *gone)]
    start_over = request.from_scratch or _may_undo_a_fix(request, marked, listings)
    seen = Coverage() if start_over else request.history.coverage
    reformatted = tuple(f.path for f in selection.files if only_reformats(f, request.change))
    agenda = Agenda(
        seen=seen,
        marked=marked,
        files=[sendable(file.diff) for file in marked],
        reformatted=reformatted,
        pieces=(),
        earlier=[found_again(finding, listings) for finding in request.history.open],
        digest=digest(diff, marked),
    )
    if not request.gateway.configured:
        return agenda
    unseen = (seen.unseen(listings.marked(file.path)) for file in agenda.substantial)
    deleted = sum(file.deleted for file in gone)
    pieces = [
        diff_piece(sendable(file), deleted_files=deleted)
        for file in unseen
        if file.hunks or not seen.knows(file)
    ]
    undone = seen.files.keys() - map(origin, selection.change.diff.files) if marked else ()
    pieces += [
        undone_piece(path, exists=listings[path].exists)
        for path in sorted(undone)
        if not request.settings.ignores(path)
    ]
    if agenda.digest != seen.digest:
        blockers = [
            old
            for old in agenda.earlier
            if old.finding.blocks
            and old.finding.source is Source.MODEL
            and not request.settings.ignores(old.finding.file)
        ]
        pieces += [blocker_piece(old, f"B{n}", listings) for n, old in enumerate(blockers, 1)]
    return replace(agenda, pieces=pieces)


def sendable(file: FileDiff) -> FileDiff:
    if file.deleted and is_credential_file(file.path):
        return replace(file, hunks=())
    return cells_only(file) if is_notebook(file.path) else file


def _may_undo_a_fix(request: Request, files: Sequence[MarkedFile], listings: Listings) -> bool:
    """A blocker was fixed away from its own lines, and some of what the model saw then is gone."""
    history = request.history
    fixed = (each for each in history.resolved if each.blocks and each.source is Source.MODEL)
    if not any(found_again(finding, listings).intact for finding in fixed):
        return False
    present = {origin(file.diff): set(file.marks) for file in files}
    return any(
        set(seen) - present.get(name, set()) for name, seen in history.coverage.files.items()
    )
