"""A change's head, read through the repository's index."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property

from agnus.diffs import Change, FileDiff
from agnus.git.trees import GitTree
from reviews.context.graph import recent
from reviews.context.graph.cache import OutlineCache, key_of, keys_in
from reviews.context.graph.codebase import Codebase
from reviews.context.graph.graph import MAX_CHANGED_FILES
from reviews.context.graph.outline import Outline

MAX_CATCH_UP = 50  # unchanged files that a review parses because the index lacks them


class IndexedCodebase(Codebase):
    def __init__(self, change: Change, head: GitTree, cache: OutlineCache) -> None:
        super().__init__(change)
        self._head = head
        self._cache = cache
        self.changed = {file.path for file in change.diff.files}
        self.repository = cache.repository

    @cached_property
    def paths(self) -> Collection[str]:
        return self._head.blobs().keys()

    @cached_property
    def keys(self) -> Mapping[str, str]:
        return keys_in(self._head)

    @cached_property
    def paths_by_key(self) -> Mapping[str, list[str]]:
        paths = defaultdict(list)
        for path, key in self.keys.items():
            paths[key].append(path)
        return paths

    @cached_property
    def ids(self) -> Mapping[str, int]:
        """The rows that the index had when the review began."""
        return self._cache.ids()

    def catch_up(self) -> int:
        """Parses some of the files that the index lacks, and says how many are left."""
        unindexed = (path for path, key in self.keys.items() if key not in self.ids)
        missing = [path for path in unindexed if path not in self.changed]
        folders = {path.rpartition("/")[0] for path in self.changed}
        missing.sort(key=lambda path: path.rpartition("/")[0] not in folders)
        self.load(missing[:MAX_CATCH_UP])
        return len(missing[MAX_CATCH_UP:])

    def naming(self, names: Collection[str]) -> Mapping[str, Collection[str]]:
        indexed = self._cache.naming(names)
        changed = self.changed & self._outlines.keys()
        return {
            name: {path for key in indexed.get(name, ()) for path in self.paths_by_key.get(key, ())}
            | {path for path in changed if name in self._outlines[path].names}
            for name in names
        }

    def before(self, file: FileDiff) -> Outline:
        return self._stored_before.get(_old_key(file)) or super().before(file)

    def place_before(self, file: FileDiff, name: str) -> tuple[int, int] | None:
        """The index's row for the file before the change, and the line of that definition."""
        outline = self._stored_before.get(key := _old_key(file))
        definition = outline.defined.get(name) if outline else None
        return (self.ids[key], definition.line) if definition else None

    @cached_property
    def _stored_before(self) -> Mapping[str, Outline]:
        keys = [key for key in map(_old_key, self.change.diff.files) if key in self.ids]
        return self._cache.load(keys[:MAX_CHANGED_FILES])

    def _fetch(self, paths: Collection[str]) -> Mapping[str, Outline]:
        keys = {path: self.keys[path] for path in paths if path in self.keys}
        found = recent.outlines(keys.values())
        found |= self._cache.load([k for k in keys.values() if k in self.ids and k not in found])
        unseen = [path for path, key in keys.items() if key not in found]
        for path, outline in super()._fetch(unseen).items():
            found[keys[path]] = outline
            recent.keep(keys[path], outline)
        # Most versions of a pull request's files are never merged, and would only swell the index.
        lasting = [key for path, key in keys.items() if path not in self.changed]
        self._cache.store({key: found[key] for key in lasting if key not in self.ids})
        return {path: found[keys[path]] if path in keys else Outline() for path in paths}


def _old_key(file: FileDiff) -> str:
    return (file.old_path and file.old_blob and key_of(file.old_path, file.old_blob)) or ""
