"""Reading one file's part of a diff, with its names still as they were written."""

import re
from dataclasses import dataclass, replace

from agnus.diffs.hunks import Cursor, read_hunks
from agnus.diffs.paths import MAX_PATH_LENGTH, name_and_timestamp, split_names, unquote
from agnus.diffs.values import FileDiff, FileKind

NO_FILE = "/dev/null"
MODES = {FileKind.SYMLINK: "120000", FileKind.SUBMODULE: "160000"}
EMPTY_BLOBS = ("e69d", "473a")  # how the empty file's id starts, in SHA-1 and SHA-256

_GIT_HEADER = re.compile(
    r"((?:old|new|deleted file|new file) mode|(?:rename|copy) (?:from|to)"
    r"|(?:dis)?similarity index|index) (.+)"
)
_INDEX = re.compile(r"([0-9a-f]{4,64})\.\.([0-9a-f]{4,64})(?: (\d+))?")
_BINARY = re.compile(r"Binary files (.+) differ *")
_EPOCH = re.compile(r"1970-01-01|1969-12-31|(Thu Jan  1|Wed Dec 31) [\d:]{8} 19(70|69)")


@dataclass(frozen=True, kw_only=True)
class Section:
    file: FileDiff  # its paths still have their top folders, unless it was `moved`
    old_name: str
    new_name: str
    moved: bool = False
    start: int  # the index of its first line


def read_section(cursor: Cursor) -> Section | None:
    """The section that starts at the cursor, if one does."""
    line = cursor.peek()
    if line.startswith("diff --git "):
        return _read_git(cursor)
    if _at_labels(cursor):
        return _read_plain(cursor)
    # Without two names it is prose, such as "Binary files may differ" in a commit message.
    if (binary := _BINARY.fullmatch(line)) and " and " in binary[1]:
        start = cursor.index
        _take_names(cursor)
        old, new = split_names(binary[1], " and ")
        if not (old and new) or old == new == NO_FILE:
            raise cursor.error("a binary file's name is empty.", at=start)
        section = _section(old, new, start=start)
        return replace(section, file=replace(section.file, kind=FileKind.BINARY))
    return None


def _at_labels(cursor: Cursor) -> bool:
    return cursor.peek()[:4] in ("--- ", "---") and cursor.peek(1)[:4] in ("+++ ", "+++")


def _take_names(cursor: Cursor) -> str:
    if len(cursor.peek()) > 2 * MAX_PATH_LENGTH:
        raise cursor.error(f"a file name is longer than {MAX_PATH_LENGTH} characters.")
    return cursor.take()


def _section(old: str, new: str, *, start: int) -> Section:
    file = FileDiff(
        path=old if new == NO_FILE else new,
        old_path=None if old == NO_FILE else old,
        deleted=new == NO_FILE,
    )
    return Section(file=file, old_name=old, new_name=new, start=start)


def _read_plain(cursor: Cursor) -> Section:
    start = cursor.index
    old, old_time = name_and_timestamp(_take_names(cursor)[4:])
    new, new_time = name_and_timestamp(_take_names(cursor)[4:])
    if not old.strip() or not new.strip() or old == new == NO_FILE:
        raise cursor.error("the file name after `---` or `+++` is empty.", at=start)
    section = _section(old, new, start=start)
    file = replace(section.file, hunks=read_hunks(cursor))
    # `diff -N` dates an absent file at the epoch.
    if _EPOCH.match(old_time) and not any(line.old for line in file.lines()):
        file = replace(file, old_path=None)
    if _EPOCH.match(new_time) and not any(line.new for line in file.lines()):
        file = replace(file, deleted=True)
    return replace(section, file=file)


def _read_git(cursor: Cursor) -> Section:
    start = cursor.index
    old, new = split_names(_take_names(cursor).removeprefix("diff --git "), " ")
    if new.endswith(" ") and not old.endswith(" "):
        new = unquote(new.rstrip(" "))
    headers = {}
    while header := _GIT_HEADER.fullmatch(cursor.peek()):
        headers[header[1]] = header[2].rstrip(" ")  # pasting adds them
        _take_names(cursor)
    file = _described_by(headers, old, new)
    if _BINARY.fullmatch(cursor.peek()) or cursor.peek() == "GIT binary patch":
        cursor.take()
        file = replace(file, kind=FileKind.BINARY)
    elif _at_labels(cursor):
        plain = _read_plain(cursor)
        if NO_FILE not in (plain.old_name, plain.new_name):
            old, new = plain.old_name, plain.new_name
        file = replace(
            file,
            hunks=plain.file.hunks,
            old_path=plain.file.old_path and file.old_path,
            deleted=file.deleted or plain.file.deleted,
        )
    elif _lacks_hunks(file, headers):
        raise cursor.error("the diff is cut short: this file's hunks are missing.", at=start)
    moved = "rename to" in headers or "copy to" in headers
    if not moved and not (old and new):
        raise cursor.error("`diff --git` must be followed by two file names.", at=start)
    return Section(file=file, old_name=old, new_name=new, moved=moved, start=start)


def _described_by(headers: dict[str, str], old: str, new: str) -> FileDiff:
    index = _INDEX.fullmatch(headers.get("index", ""))
    old_blob, new_blob, mode = index.groups("") if index else ("", "", "")
    for header in ("deleted file mode", "new file mode", "new mode"):
        mode = headers.get(header, mode)
    modes = headers.get("old mode", mode), mode
    source = unquote(headers.get("rename from") or headers.get("copy from") or "") or old
    return FileDiff(
        path=unquote(headers.get("rename to") or headers.get("copy to") or "") or new,
        old_path=None if "new file mode" in headers else source,
        deleted="deleted file mode" in headers,
        copied="copy to" in headers,
        kind=next((kind for kind in MODES if MODES[kind] == mode), FileKind.TEXT),
        old_blob=old_blob if old_blob.strip("0") else None,
        new_blob=new_blob if new_blob.strip("0") else None,
        mode_change=modes if modes[0] != modes[1] else None,
    )


def _lacks_hunks(file: FileDiff, headers: dict[str, str]) -> bool:
    if file.new_blob is None:
        moved = headers.keys() & {"rename to", "copy to"} and file.old_path != file.path
        one_sided = file.deleted or file.old_path is None
        return not (moved or one_sided or "new mode" in headers or file.kind in MODES)
    if file.old_path is None:
        return not file.new_blob.startswith(EMPTY_BLOBS)
    return file.old_blob != file.new_blob
