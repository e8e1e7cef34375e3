"""Trees that are held in memory."""

from collections.abc import Mapping, Sequence

from agnus.diffs.change import Tree
from agnus.diffs.paths import stays_inside
from agnus.diffs.text import BOM, storable


class TextTree:
    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = dict(files)

    def read(self, path: str) -> str | None:
        return self._files.get(path)

    def paths(self) -> Sequence[str]:
        return sorted(self._files)


class OverlayTree:
    """Some files, or their absence, laid over a tree that came from outside."""

    def __init__(self, files: Mapping[str, str | None], rest: Tree) -> None:
        self._files = files
        self._rest = rest

    def read(self, path: str) -> str | None:
        if path in self._files:
            return self._files[path]
        text = self._rest.read(path) if stays_inside(path) else None
        return text and storable(text.removeprefix(BOM))

    def paths(self) -> Sequence[str]:
        own = (path for path, text in self._files.items() if text is not None)
        others = (path for path in self._rest.paths() if path not in self._files)
        return sorted([*own, *filter(stays_inside, others)])
