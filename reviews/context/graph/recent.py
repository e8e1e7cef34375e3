"""The outlines that this process used last. Reviews of one repository mostly want the same ones.

A key names a file's content, so whoever has the key has the file: all repositories share this.
"""

import threading
from collections.abc import Iterable

from cachetools import LRUCache

from reviews.context.graph.outline import Outline

MAX_ENTRIES = 150_000  # definitions, imports and calls: about 45 MB


def _entries(outline: Outline) -> int:
    calls = sum(map(len, outline.calls.values()))
    return min(1 + len(outline.definitions) + len(outline.imports) + calls, MAX_ENTRIES)


_kept: LRUCache[str, Outline] = LRUCache(MAX_ENTRIES, getsizeof=_entries)
_lock = threading.Lock()


def outlines(keys: Iterable[str]) -> dict[str, Outline]:
    with _lock:
        return {key: _kept[key] for key in keys if key in _kept}


def keep(key: str, outline: Outline) -> None:
    with _lock:
        _kept[key] = outline
