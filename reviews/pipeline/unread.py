"""The secret scan reads all text, also what was too large to hold."""

from collections import Counter
from dataclasses import replace

from agnus.diffs import Change, Diff, FileDiff, Hunk, TextTree
from reviews.analysers.secrets import scan_secrets

MAX_SUSPECT_STRETCHES = 20  # of one file; that is enough to fail it


def with_suspect_lines(change: Change) -> Change:
    """Each unread file is cut down to the stretches that hold a secret, or left out."""
    if not any(file.unread for file in change.diff.files):
        return change
    files = (_cut_down(file, change) if file.unread else file for file in change.diff.files)
    return replace(change, diff=Diff(files=tuple(filter(None, files))), bulk=None)


def _cut_down(file: FileDiff, change: Change) -> FileDiff | None:
    file, nothing = replace(file, unread=False, old_blob=None, new_blob=None), TextTree({})

    kept: Counter[bool] = Counter()  # by whether they block, so that warnings crowd none out

    def is_kept(hunk: Hunk) -> bool:
        diff = Diff(files=(replace(file, hunks=(hunk,)),))
        if not (found := scan_secrets(Change(diff=diff, before=nothing, after=nothing)).findings):
            return False
        blocks = any(each.blocks for each in found)
        kept[blocks] += 1
        return kept[blocks] <= MAX_SUSPECT_STRETCHES

    hunks = tuple(filter(is_kept, change.bulk.added(file) if change.bulk else ()))
    return replace(file, hunks=hunks, off_forge=True) if hunks else None
