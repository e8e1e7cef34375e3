"""A blocker is not fixed by turning its file into one that no review reads, or by deleting it."""

from collections.abc import Collection, Iterable
from posixpath import basename

from agnus.diffs import FileKind
from reviews.pipeline.findings import Finding
from reviews.pipeline.result import FileNote, Receipt, Result
from reviews.pipeline.skips import Skip

_HOLDS_NO_CODE = (Skip.DELETED, Skip.NO_CONTENT, Skip.ONLY_OUTPUTS, Skip.LOCK_FILE)


def paths_of(receipt: Receipt) -> tuple[str, ...]:
    """Of every file in the change."""
    notes = (*receipt.files_skipped, *receipt.files_not_covered)
    return (*receipt.files_covered, *(note.path for note in notes))


def hiding_places(
    gone: Iterable[Finding], paths_before: Collection[str], receipt: Receipt
) -> dict[str, FileNote]:
    """By fingerprint: the unread file where each of these vanished blockers may be now."""
    unread = {n.path: n for n in receipt.files_skipped if n.reason not in _HOLDS_NO_CODE}
    read = set(paths_of(receipt)) - {note.path for note in receipt.files_skipped}
    read |= {rename.old_path for rename in receipt.renames if rename.path in read}
    # A diff does not show where a file went that the change itself had added.
    arrival = next((note for path, note in unread.items() if path not in paths_before), None)
    places = {}
    for finding in gone:
        if own := unread.get(finding.file):
            # Any other reason for it comes from the base branch, which the fix cannot touch.
            if own.reason in tuple(FileKind):
                places[finding.fingerprint] = own
        elif arrival and finding.file in paths_before and finding.file not in read:
            places[finding.fingerprint] = arrival
    return places


def deleted_file(
    gone: Iterable[Finding], created_before: Collection[str], result: Result
) -> str | None:
    """A file that held one of these vanished blockers, and that the fix deleted or emptied."""
    deleted = {note.path for note in result.receipt.files_skipped if note.reason == Skip.DELETED}
    # A new file that moves shows only as another new file, so its name has to tell.
    moved = {basename(path) for path in result.created if path not in created_before}
    deleted.update(path for path in created_before if path not in result.created)
    lost = (each.file for each in gone if each.file in deleted and basename(each.file) not in moved)
    return min(lost, default=None)
