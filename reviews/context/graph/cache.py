"""Outlines in PostgreSQL, by repository and blob, and the latest of them in memory."""

import threading
from collections.abc import Collection, Iterable, Mapping

from cachetools import LRUCache
from django.db import connection

from agnus.git.trees import GitTree
from agnus.models import Repository
from reviews.context.graph.languages import language_of
from reviews.context.graph.outline import Outline, masked_outline
from reviews.context.graph.parser import VERSION
from reviews.models import ParsedFile

MAX_ENTRIES = 150_000  # definitions, imports and calls that stay in memory: about 45 MB

# One search of the index for each name, so that no row's long list of names has to be read.
_NAMING = """
    SELECT name, ARRAY(
        SELECT key FROM reviews_parsedfile WHERE repository_id = %s AND names @> ARRAY[name]
    ) FROM unnest(%s::text[]) AS name
"""


def _entries(outline: Outline) -> int:
    calls = sum(map(len, outline.calls.values()))
    return min(1 + len(outline.definitions) + len(outline.imports) + calls, MAX_ENTRIES)


# Reviews of one repository mostly want the same outlines. A key names a file's content, so whoever
# has the key has the file: all repositories share this.
_kept: LRUCache[str, Outline] = LRUCache(MAX_ENTRIES, getsizeof=_entries)
_lock = threading.Lock()


def recent_outlines(keys: Iterable[str]) -> dict[str, Outline]:
    with _lock:
        return {key: _kept[key] for key in keys if key in _kept}


def keep_outline(key: str, outline: Outline) -> None:
    with _lock:
        _kept[key] = outline


def key_of(path: str, blob: str) -> str | None:
    language = language_of(path)
    return f"{blob}:{language.name}:{VERSION}" if language else None


def keys_in(tree: GitTree) -> Mapping[str, str]:
    """By path, for the files in a language that we read."""
    return {path: key for path, blob in tree.blobs().items() if (key := key_of(path, blob))}


class OutlineCache:
    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.rows = ParsedFile.objects.filter(repository=repository)

    def ids(self) -> dict[str, int]:
        return dict(self.rows.values_list("key", "pk"))

    def load(self, keys: Collection[str]) -> Mapping[str, Outline]:
        found = recent_outlines(keys)
        if missing := [key for key in keys if key not in found]:
            for key, text in self.rows.filter(key__in=missing).values_list("key", "outline"):
                found[key] = Outline.from_json(text)
                keep_outline(key, found[key])
        return found

    def store(self, outlines: Mapping[str, Outline]) -> None:
        # Another review may be storing the same blobs; in one order, the two cannot deadlock.
        rows = [
            ParsedFile(
                repository=self.repository,
                key=key,
                names=list(each.names),
                outline=masked_outline(each).as_json(),
            )
            for key, each in sorted(outlines.items())
        ]
        ParsedFile.objects.bulk_create(rows, ignore_conflicts=True)

    def naming(self, names: Collection[str]) -> Mapping[str, list[str]]:
        """For each name, the keys of the files that hold it."""
        with connection.cursor() as cursor:
            cursor.execute(_NAMING, [self.repository.pk, list(names)])
            return dict(cursor.fetchall())
