"""The files of a commit."""

import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from cachetools import LRUCache

from agnus.diffs import Tree
from agnus.diffs.sizes import MAX_FILE_BYTES
from agnus.diffs.text import decode_file, storable
from agnus.git.objects import ObjectReader, object_id
from agnus.git.process import Git

KEPT_BYTES = 16 * 2**20
_FOLDER, _REGULAR = b"40000", b"100"
_BLOB_ROW = re.compile(r"(?<![^\0])100\d+ blob (\w+)\t([^\0]+)")


# By blob id. A review asks for a file many times, and each search reads what the last one read.
_texts: LRUCache[str, str] = LRUCache(KEPT_BYTES, getsizeof=sys.getsizeof)
_lock = threading.Lock()


@contextmanager
def open_tree(git: Git, sha: str) -> Iterator[Tree]:
    with closing(ObjectReader(git)) as objects:
        yield GitTree(objects, sha)


class GitTree:
    """Opens only the folders on the way to a file, so a large repository costs no more."""

    def __init__(self, objects: ObjectReader, sha: str) -> None:
        self._objects = objects
        self._sha = object_id(sha)
        self._entry = re.compile(rb"0*(\d+) ([^\0]+)\0(.{%d})" % (len(sha) // 2), re.DOTALL)
        self._folders: dict[str, dict[str, tuple[bytes, str]]] = {}
        self._blobs: Mapping[str, str] | None = None

    def at(self, sha: str) -> "GitTree":
        """Another commit's files, through the same process."""
        return self if sha == self._sha else GitTree(self._objects, sha)

    def read(self, path: str) -> str | None:
        if not (blob := self._blob_at(path)):
            return None
        with _lock:
            text = _texts.get(blob)
        if text is None and (content := self._objects.read(blob, limit=MAX_FILE_BYTES)) is not None:
            text = storable(decode_file(content))
            with _lock:
                _texts[blob] = text
        return text

    def _blob_at(self, path: str) -> str | None:
        if self._blobs is not None:
            return self._blobs.get(path)
        mode, name = _FOLDER, f"{self._sha}^{{tree}}"
        for part in path.split("/"):
            if mode != _FOLDER:
                return None
            mode, name = self._entries(name).get(part, (b"", ""))
        return name if mode.startswith(_REGULAR) else None

    def paths(self) -> Sequence[str]:
        return tuple(self.blobs())

    def blobs(self) -> Mapping[str, str]:
        """The blob id of every regular file, by path."""
        if self._blobs is None:
            rows = self._objects.git.text("ls-tree", "-r", "-z", "--full-tree", self._sha)
            self._blobs = {path: blob for blob, path in _BLOB_ROW.findall(rows)}
        return self._blobs

    def _entries(self, folder: str) -> dict[str, tuple[bytes, str]]:
        if folder not in self._folders:
            self._folders[folder] = {
                name.decode(errors="replace"): (mode, raw_id.hex())
                for mode, name, raw_id in self._entry.findall(self._objects.read(folder) or b"")
            }
        return self._folders[folder]
