"""From files back to the text of a diff."""

from collections.abc import Iterator

from agnus.diffs.paths import quote
from agnus.diffs.sections import MODES, NO_FILE
from agnus.diffs.values import Diff, FileDiff, FileKind, Hunk

_NO_BLOB = "0000000"


def format_diff(diff: Diff) -> str:
    """The diff in git's format, which `parse_diff` reads back as it was."""
    return "".join(f"{line}\n" for file in diff.files for line in _file_lines(file))


def _file_lines(file: FileDiff) -> Iterator[str]:
    old, new = quote(f"a/{file.old_path or file.path}"), quote(f"b/{file.path}")
    yield f"diff --git {old} {new}"
    yield from _headers(file)
    old, new = old if file.old_path else NO_FILE, NO_FILE if file.deleted else new
    if file.kind is FileKind.BINARY:
        yield f"Binary files {old} and {new} differ"
    elif file.hunks:
        # As in git, a tab marks the end of a name that holds spaces.
        yield f"--- {old}" + "\t" * (" " in old)
        yield f"+++ {new}" + "\t" * (" " in new)
        for hunk in file.hunks:
            yield from _hunk_lines(hunk)


def _headers(file: FileDiff) -> Iterator[str]:
    mode = MODES.get(file.kind, "100644")
    has_blobs = file.old_blob or file.new_blob
    # With no header at all, a file that only has a name would read as a diff cut short.
    name_only = file.kind is FileKind.TEXT and not file.hunks and file.old_path == file.path
    if file.old_path is None:
        yield f"new file mode {mode}"
    elif file.deleted:
        yield f"deleted file mode {mode}"
    elif file.mode_change or ((file.kind in MODES or name_only) and not has_blobs):
        old_mode, new_mode = file.mode_change or (mode, mode)
        yield f"old mode {old_mode}"
        yield f"new mode {new_mode}"
    if file.old_path and file.old_path != file.path:
        verb = "copy" if file.copied else "rename"
        yield f"{verb} from {quote(file.old_path)}"
        yield f"{verb} to {quote(file.path)}"
    if has_blobs:
        suffix = f" {mode}" if file.old_blob and file.new_blob and not file.mode_change else ""
        yield f"index {file.old_blob or _NO_BLOB}..{file.new_blob or _NO_BLOB}{suffix}"


def _hunk_lines(hunk: Hunk) -> Iterator[str]:
    old = sum(line.old is not None for line in hunk.lines)
    new = sum(line.new is not None for line in hunk.lines)
    heading = hunk.heading and f" {hunk.heading}"
    yield f"@@ -{hunk.old_start},{old} +{hunk.new_start},{new} @@{heading}"
    for line in hunk.lines:
        yield line.kind.value + line.text
