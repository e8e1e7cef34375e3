"""Tokens and card numbers in paths and branch names. A mere hash stays: forges need the path."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from agnus.diffs import Change, Diff, FileDiff, Hunk, Tree
from agnus.diffs.bulk import Bulk
from agnus.redaction import find_cards
from agnus.redaction.digests import keyed_digest
from agnus.redaction.secrets.catalogue import find_catalogued
from agnus.redaction.secrets.files import Syntax
from agnus.redaction.secrets.formats import find_tokens
from agnus.redaction.secrets.literals import Ids, find_generated
from agnus.redaction.secrets.suspect import Clue

# Plain characters, so that it is a file name on any system and no glob.
STAND_IN = re.compile(r"redacted-(card-)?([\da-f]{8})")
_MAY_HOLD_ONE = re.compile(r"[A-Za-z\d]{9}(?<![a-z]{9})|[a-z]{20}|\d{4}\D{1,3}\d{4}")


def is_masked_path(path: str) -> bool:
    return bool(STAND_IN.search(path))


def holds_a_card(masked_path: str) -> bool:
    return any(each[1] for each in STAND_IN.finditer(masked_path))


def mask_path(path: str) -> str:
    """The same token always gives the same stand-in."""
    return _with_stand_ins(path) if _MAY_HOLD_ONE.search(path) else path


@lru_cache(maxsize=4096)
def _with_stand_ins(path: str) -> str:
    # In a name, a number may follow a word or a dot at once, which in code it does not.
    cards = find_cards(re.sub(r"(?<=[A-Za-z])\.|(?<=[g-zG-Z])[A-Za-z](?=\d)", "/", path))
    covers = [(card.start, card.end, f"card-{card.token[6:-1]}") for card in cards]
    generated = find_generated(path, Syntax.UNKNOWN, Ids.LABELLED)
    # A format of fixed length must be known with `_old` or `-2` after it, too.
    unsuffixed = re.sub(r"[_-](?=[a-z\d]{1,12}(?:[./]|$))", "/", path)
    for token in (*find_tokens(path), *find_tokens(unsuffixed), *find_catalogued(path, generated)):
        if token.clue is Clue.FORMAT:
            digest = keyed_digest("secret", path[token.start : token.end])
            covers.append((token.start, token.end, digest[:8]))
    pieces: list[str] = []
    done = 0
    for start, end, name in sorted(covers, key=lambda cover: (cover[0], -cover[1])):
        if start >= done:
            pieces += path[done:start], f"redacted-{name}"
        done = max(done, end)
    return "".join(pieces) + path[done:]


def with_paths_masked(change: Change) -> Change:
    """The trees open a file by its masked path. Doing this twice changes nothing."""
    if isinstance(change.after, _RenamedTree):
        return change
    return replace(
        change,
        diff=Diff(files=tuple(map(_renamed, change.diff.files))),
        before=_RenamedTree(change.before, change.diff),
        after=_RenamedTree(change.after, change.diff),
        bulk=change.bulk and _RenamedBulk(change.bulk),
    )


def _renamed(file: FileDiff) -> FileDiff:
    path, old_path = mask_path(file.path), file.old_path and mask_path(file.old_path)
    if (path, old_path) == (file.path, file.old_path):
        return file
    # The forge knows no file of that name, so it takes no line comment.
    return replace(
        file, path=path, old_path=old_path, off_forge=file.off_forge or path != file.path
    )


class _RenamedTree:
    def __init__(self, tree: Tree, diff: Diff) -> None:
        self._tree, self._diff = tree, diff

    def read(self, path: str) -> str | None:
        return self._tree.read(self._real.get(path, path) if is_masked_path(path) else path)

    def paths(self) -> Sequence[str]:
        return self._masked

    @cached_property
    def _masked(self) -> Sequence[str]:
        return list(map(mask_path, self._tree.paths()))

    @cached_property
    def _real(self) -> dict[str, str]:
        changed = [path for f in self._diff.files for path in (f.path, f.old_path) if path]
        return {mask_path(path): path for path in (*self._tree.paths(), *changed)}


class _RenamedBulk(Bulk):
    def __init__(self, bulk: Bulk) -> None:
        self._bulk = bulk
        self.outline = Diff(files=tuple(map(_renamed, bulk.outline.files)))
        self._real = {mask_path(file.path): file for file in bulk.outline.files}

    def size(self, file: FileDiff) -> int:
        return self._bulk.size(self._real[file.path])

    def load(self, file: FileDiff) -> FileDiff:
        return _renamed(self._bulk.load(self._real[file.path]))

    def added(self, file: FileDiff) -> Iterator[Hunk]:
        return self._bulk.added(self._real[file.path])
