"""The files of a commit."""

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from cachetools import LRUCache

from agnus.diffs import Tree
from agnus.diffs.sizes import MAX_FILE_BYTES
from agnus.diffs.text import decode_file, storable
from agnus.git.objects import ObjectReader, object_id
from agnus.git.process import Git

KEPT_CHARACTERS = MAX_FILE_BYTES
_FOLDER, _REGULAR = b"40000", b"100"
_BLOB_ROW = re.compile(r"(?<![^\0])100\d+ blob (\w+)\t([^\0]+)")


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
        self._texts: LRUCache[str, str] = LRUCache(KEPT_CHARACTERS, getsizeof=len)
        self._reading = threading.Lock()

    def at(self, sha: str) -> "GitTree":
        """Another commit's files, through the same process."""
        return self if sha == self._sha else GitTree(self._objects, sha)

    def read(self, path: str) -> str | None:
        # The linters, the patterns and the graph each ask for the same files.
        with self._reading:
            if (text := self._texts.get(path)) is None and (text := self._read(path)):
                self._texts[path] = text
            return text

    def _read(self, path: str) -> str | None:
        mode, name = _FOLDER, f"{self._sha}^{{tree}}"
        for part in path.split("/"):
            if mode != _FOLDER:
                return None
            mode, name = self._entries(name).get(part, (b"", ""))
        if not mode.startswith(_REGULAR):
            return None
        content = self._objects.read(name, limit=MAX_FILE_BYTES)
        return None if content is None else storable(decode_file(content))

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
