"""From the text of a diff to its files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from agnus.diffs.hunks import Cursor
from agnus.diffs.paths import shared_tail
from agnus.diffs.sections import NO_FILE, Section, read_section
from agnus.diffs.text import BOM, split_lines, storable
from agnus.diffs.values import Diff, FileDiff, FileKind, Hunk
from agnus.errors import TooLarge

MAX_DIFF_BYTES = 20 * 1024 * 1024
MAX_DIFF_FILES = 20_000
MAX_DIFF_LINES = 1_000_000
EMPTY_DIFF = "The diff is empty. If it came through a pipe, check that `git diff` worked."

_COMMIT = re.compile(r"(From|commit) [0-9a-f]{40}")
# Other text between files is prose, such as a commit message. These lines stand for changes that
# would go unreviewed if they were passed over.
_REFUSED = {
    r"diff --(?:cc|combined) |@@@ -": "a merge's combined diff cannot be reviewed. "
    "Use `git diff BASE...HEAD`.",
    r"(?:\x1b\[[\d;]*m)+(?:diff|---|@@) ": "the diff is coloured. Make it with `--color=never`.",
    r"@@ -\d": "this hunk has no `---` and `+++` lines to name its file.",
    r"Only in [^:]+: (?:\S+|.*\.\w+)$": "a new or deleted file is left out. "
    "Make the diff with `diff -ruN`.",
    r"\ufffd\ufffd.\ufffd.\ufffd": "the diff is UTF-16. Save it as UTF-8.",
}
_REFUSAL = re.compile("|".join(f"({pattern})" for pattern in _REFUSED))


def parse_diff(text: str) -> Diff:
    """Reads what git or `diff -u` wrote. Raises BadInput, naming the line."""
    if len(text) > MAX_DIFF_BYTES or len(text.encode(errors="replace")) > MAX_DIFF_BYTES:
        raise TooLarge(f"The diff is larger than {MAX_DIFF_BYTES // 2**20} MB.")
    if text.count("\n") > MAX_DIFF_LINES:
        raise TooLarge(f"The diff has more than {MAX_DIFF_LINES:,} lines.")
    text = storable(text.removeprefix(BOM))  # one that came inside JSON still has its sender's
    cursor = Cursor(split_lines(text))
    if "\r+++ " in text and "\n+++ " not in text:
        raise cursor.error("its lines end in CR alone. Save it with LF or CRLF.", at=0)
    sections = list(_sections(cursor))
    if not sections and text.strip():
        raise cursor.error("this is not a unified diff, as `git diff` or `diff -u` writes.", at=0)

    roots = _roots([section for _, section in sections])
    files: dict[str, FileDiff] = {}
    commits: dict[str, int] = {}
    for commit, section in sections:
        file = _without_roots(section, *roots)
        earlier = files.get(file.path)
        if earlier and commits[file.path] == commit and _changes_type(earlier, file):
            file = _joined(earlier, file)
        elif earlier or commits.get(file.old_path or "", commit) != commit:
            raise cursor.error(
                f"{file.path!r} is changed a second time, as in a series of commits. "
                "Send one diff of the whole series: `git diff BASE...HEAD`.",
                at=section.start,
            )
        files[file.path], commits[file.path] = file, commit
    return Diff(files=tuple(files.values()))


def _sections(cursor: Cursor) -> Iterator[tuple[int, Section]]:
    """Each section, after the number of the commit that it belongs to."""
    commit = count = 0
    while not cursor.done:
        if section := read_section(cursor):
            count += 1
            if count > MAX_DIFF_FILES:
                raise TooLarge(f"The diff has more than {MAX_DIFF_FILES:,} files.")
            if section.file.deleted and section.file.old_path is None:
                raise cursor.error("a file cannot be both new and deleted.", at=section.start)
            yield commit, section
        elif (refusal := _REFUSAL.match(cursor.peek())) and refusal.lastindex:
            raise cursor.error(list(_REFUSED.values())[refusal.lastindex - 1])
        elif _COMMIT.match(cursor.take()):
            commit += 1


def _roots(sections: Sequence[Section]) -> tuple[str, str]:
    """The top folders of the two sides, as shown by a file that is on both."""
    for section in sections:
        file, old, new = section.file, section.old_name, section.new_name
        on_both_sides = file.old_path and not (file.deleted or section.moved)
        if on_both_sides and (tail := shared_tail(old, new)):
            return old.removesuffix(tail), new.removesuffix(tail)
    return "a/", "b/"


def _without_roots(section: Section, old_root: str, new_root: str) -> FileDiff:
    file, old, new = section.file, section.old_name, section.new_name
    if section.moved:
        # Git names these without `a/` and `b/`, but with the folders given to `--no-index`.
        return replace(
            file,
            path=file.path.removeprefix(new_root.partition("/")[2]),
            old_path=file.old_path and file.old_path.removeprefix(old_root.partition("/")[2]),
        )
    name, root = (old, old_root) if file.deleted else (new, new_root)
    one_sided = file.deleted or file.old_path is None
    if NO_FILE in (old, new) or (one_sided and old != new and root and name.startswith(root)):
        path = name.removeprefix(root)
    else:
        path = shared_tail(old, new) or name.removeprefix("b/" if old.startswith("a/") else "")
    path = path.removeprefix("./") or name
    return replace(file, path=path, old_path=file.old_path and path)


def _changes_type(earlier: FileDiff, later: FileDiff) -> bool:
    return earlier.deleted and later.old_path is None and earlier.kind is not later.kind


def _joined(deleted: FileDiff, created: FileDiff) -> FileDiff:
    """Git writes a change of type as a deletion and a creation. A path is listed once."""
    if deleted.kind is not FileKind.TEXT or not deleted.hunks or not created.hunks:
        return created
    hunk = Hunk(old_start=1, new_start=1, lines=(*deleted.lines(), *created.lines()))
    return replace(created, old_path=deleted.path, old_blob=deleted.old_blob, hunks=(hunk,))
