"""Sorting each changed file: to be reviewed, skipped, or impossible to check."""

import mimetypes
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from agnus.config import ReviewSettings
from agnus.diffs import (
    MAX_DIFF_BYTES,
    Change,
    Diff,
    FileDiff,
    FileKind,
    Hunk,
    Line,
    LineKind,
    split_lines,
)
from agnus.diffs.notebooks import cells_only, is_laid_out, is_notebook
from agnus.diffs.parser import MAX_DIFF_FILES, MAX_DIFF_LINES
from agnus.diffs.text import is_text
from agnus.errors import TooLarge
from reviews.core.result import FileNote, Skip
from reviews.pipeline.analyse.skips import Skips

_MEDIA = re.compile(r"(image|audio|video|font)/(?!svg)|application/(pdf|zip)")
DECLARE_IT = "List it under `ignore`, or as generated in .gitattributes, if it needs no review."
_TOO_LARGE = f"It takes the change past the limits of size. {DECLARE_IT}"
_HUGE_UTF_16 = "It is too large to read as UTF-16. Save it as UTF-8."
_NOT_TEXT = f"It is named like code, but is not text. {DECLARE_IT}"
_NOT_AT_HAND = "It comes from a place that is not reviewed, and its whole text is not at hand."
_ODD_NOTEBOOK = "It is not a notebook as Jupyter saves one. Open it there, and save it again."


@dataclass(frozen=True, kw_only=True)
class Selection:
    change: Change  # with the lines of all files that are to be reviewed
    files: tuple[FileDiff, ...]  # with lines to read
    # Deleted, renamed, linked or made executable: a change that shows in no line of code.
    structural: tuple[FileDiff, ...]
    skipped: tuple[FileNote, ...]
    unchecked: tuple[FileNote, ...]


def without_files(selection: Selection) -> Selection:
    """All are skipped, but for those that even the secret scan cannot read."""
    unread = tuple(note for note in selection.unchecked if note.reason == _HUGE_UTF_16)
    kept = {note.path for note in unread}
    paths = (file.path for file in selection.change.diff.files if file.path not in kept)
    skipped = tuple(FileNote(path=path, reason=str(Skip.WHOLE_CHANGE)) for path in paths)
    return replace(selection, files=(), structural=(), skipped=skipped, unchecked=unread)


def select_files(change: Change, settings: ReviewSettings) -> Selection:
    skips, room = Skips(change, settings), _Room(change)
    ends: dict[str, FileDiff] = {}
    files, structural, skipped, unchecked = [], [], [], []
    for listed in _with_departures(change, skips):
        skip = skips.of_file(listed)
        if listed.unread and listed.off_forge:  # the secret scan cannot read it either
            ends[listed.path] = listed
            unchecked.append(FileNote(path=listed.path, reason=_HUGE_UTF_16))
            continue
        file = listed if skip else _with_its_past(room.loaded(listed), change, skips)
        skip = skip or (skips.of_file(file) if file.kind is not listed.kind else None)
        ends[file.path] = file
        if not skip and (problem := _problem(file, change, skips)):
            unchecked.append(FileNote(path=file.path, reason=problem))
        elif skip := skip or _nothing_to_review(file):
            skipped.append(FileNote(path=file.path, reason=str(skip)))
        elif file.hunks and file.kind is FileKind.TEXT and not file.deleted:
            files.append(file)
        else:
            structural.append(file)
    return Selection(
        change=replace(change, diff=Diff(files=tuple(ends.values()))),
        files=tuple(files),
        structural=tuple(structural),
        skipped=tuple(skipped),
        unchecked=tuple(unchecked),
    )


class _Room:
    """The limits of size, which count only what is reviewed."""

    def __init__(self, change: Change) -> None:
        self._bulk = change.bulk
        self._bytes, self._lines, self._files = MAX_DIFF_BYTES, MAX_DIFF_LINES, MAX_DIFF_FILES

    def loaded(self, file: FileDiff) -> FileDiff:
        if not (self._bulk and file.unread):
            return file
        if file.deleted:  # its name says enough
            return name_only(file)
        with suppress(TooLarge):
            if self._files and (size := self._bulk.size(file)) <= self._bytes:
                whole = self._bulk.load(file)
                if (lines := sum(len(hunk.lines) + 6 for hunk in whole.hunks)) <= self._lines:
                    self._bytes, self._lines = self._bytes - size, self._lines - lines
                    self._files -= 1
                    return whole
        return file


def name_only(file: FileDiff) -> FileDiff:
    # With blob ids it would read as a diff cut short.
    return replace(file, hunks=(), old_blob=None, new_blob=None, unread=False)


def _with_departures(change: Change, skips: Skips) -> Iterator[FileDiff]:
    """A move to a place that is skipped is, for the rest of the code, a deletion."""
    listed = {file.path for file in change.diff.files}
    for file in change.diff.files:
        old = file.old_path or ""
        if file.renamed and skips.of_path(file.path) and not (old in listed or skips.of_path(old)):
            yield FileDiff(path=old, old_path=old, deleted=True, kind=file.kind)
        yield file


def _with_its_past(file: FileDiff, change: Change, skips: Skips) -> FileDiff:
    """What comes from a place that is skipped was never reviewed, so all of it is new."""
    if not _comes_from_a_skip(file, skips):
        return file
    text = change.after.read(file.path)
    # Git does not say what kind of file it is that was only renamed.
    is_media = _MEDIA.match(mimetypes.guess_type(file.path)[0] or "")
    if not file.hunks and (is_media if text is None else not is_text(text)):
        return FileDiff(path=file.path, old_path=None, kind=FileKind.BINARY)
    if text is None:
        return file
    numbered = enumerate(split_lines(text), 1)
    lines = tuple(Line(kind=LineKind.ADDED, text=each, old=None, new=n) for n, each in numbered)
    hunks = (Hunk(old_start=0, new_start=1, lines=lines),) if lines else ()
    return FileDiff(path=file.path, old_path=None, hunks=hunks, off_forge=True)


def _comes_from_a_skip(file: FileDiff, skips: Skips) -> bool:
    return bool(file.old_path and file.old_path != file.path and skips.of_path(file.old_path))


def _problem(file: FileDiff, change: Change, skips: Skips) -> str | None:
    if file.unread:
        return _TOO_LARGE
    if file.kind is FileKind.BINARY and not file.deleted:
        return _NOT_TEXT
    if _comes_from_a_skip(file, skips):
        return _NOT_AT_HAND
    if not (is_notebook(file.path) and file.hunks) or file.deleted or skips.is_filtered(file.path):
        return None
    return None if is_laid_out(file, change.after.read(file.path)) else _ODD_NOTEBOOK


def _nothing_to_review(file: FileDiff) -> Skip | None:
    if file.deleted or file.renamed or file.mode_change or file.kind is not FileKind.TEXT:
        return None
    if not file.hunks:
        return None if file.old_path else Skip.NO_CONTENT
    return Skip.ONLY_OUTPUTS if is_notebook(file.path) and not cells_only(file).hunks else None
