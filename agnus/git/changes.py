"""The change between two of git's trees."""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from agnus.diffs import MAX_DIFF_BYTES, Change, Diff, FileDiff, FileKind, decode, parse_diff
from agnus.diffs.bulk import MAX_BULK_BYTES, open_diff
from agnus.diffs.text import decode_file, is_text, storable
from agnus.errors import TooLarge
from agnus.git.objects import ObjectReader, object_id
from agnus.git.process import Git
from agnus.git.trees import GitTree

_PLAIN = "--unified=3 --no-color --no-ext-diff --no-textconv --src-prefix=a/ --dst-prefix=b/"
_DIFF = f"diff-tree -r --patch --find-renames -l2000 --full-index --ignore-submodules=none {_PLAIN}"
_SAMPLE = 8000  # bytes, as for git


@contextmanager
def open_change(git: Git, old: str, new: str) -> Iterator[Change]:
    """`git` must see no work tree and no index, where a `.gitattributes` could hide a file."""
    with tempfile.TemporaryFile() as spool, closing(ObjectReader(git)) as objects:
        command = *_DIFF.split(), object_id(old), object_id(new), "--"
        git.run(*command, into=spool, limit=MAX_BULK_BYTES)
        with open_diff(spool) as (diff, bulk):
            yield Change(
                diff=Diff(files=tuple(_as_text(file, objects) for file in diff.files)),
                before=GitTree(objects, old),
                after=GitTree(objects, new),
                bulk=bulk,
            )


def _as_text(file: FileDiff, objects: ObjectReader) -> FileDiff:
    """Git calls a file binary for one NUL on either side, and so all text in UTF-16."""
    if file.kind is not FileKind.BINARY or not file.new_blob:
        return file
    if not is_text(decode_file(objects.start_of(file.new_blob, _SAMPLE))):
        return file
    file = replace(file, kind=FileKind.TEXT, off_forge=True)
    was_text = file.old_blob and is_text(decode_file(objects.start_of(file.old_blob, _SAMPLE)))
    blobs = {"old": file.old_blob if was_text else None, "new": file.new_blob}
    try:
        with tempfile.TemporaryDirectory(prefix="agnus-text-") as folder:
            for name, blob in blobs.items():
                if (data := objects.read(blob, limit=MAX_DIFF_BYTES) if blob else b"") is None:
                    raise TooLarge(file.path)
                Path(folder, name).write_bytes(storable(decode_file(data)).encode())
            command = "diff", "--no-index", "--text", *_PLAIN.split(), *blobs
            patch = Git(folder=Path(folder)).run(*command, limit=MAX_DIFF_BYTES, passing=1)
        hunks = tuple(hunk for each in parse_diff(decode(patch)).files for hunk in each.hunks)
    except TooLarge:
        return replace(file, unread=True)
    return replace(file, hunks=hunks, old_blob=None, new_blob=None)
