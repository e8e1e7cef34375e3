"""Which symbols a change touches, and how."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

from agnus.diffs import FileDiff, LineKind
from reviews.context.graph.codebase import Codebase
from reviews.context.graph.outline import Outline, Symbol


class Effect(IntEnum):
    """The likeliest to break a caller comes first."""

    REMOVED = 0
    SIGNATURE = 1
    BODY = 2
    ADDED = 3


@dataclass(frozen=True, kw_only=True)
class Edit:
    symbol: Symbol
    effect: Effect


def edits_in(file: FileDiff, code: Codebase) -> Iterator[Edit]:
    before = Outline() if file.copied else code.before(file)
    after = Outline() if file.deleted else code.outline(file.path)
    old, new = _signatures(before), _signatures(after)
    if file.deleted or after.definitions or not _still_there(before, file):
        for name in old:
            if file.renamed or name not in new:
                yield Edit(symbol=Symbol(file.old_path or file.path, name), effect=Effect.REMOVED)
    touched = _innermost(after, added_lines(file))
    touched |= _innermost(before, (line.old for line in file.lines() if line.old and not line.new))
    for name in new:
        if name not in old:
            yield Edit(symbol=Symbol(file.path, name), effect=Effect.ADDED)
        elif name in touched:
            effect = Effect.SIGNATURE if old[name] - new[name] else Effect.BODY
            yield Edit(symbol=Symbol(file.path, name), effect=effect)


def added_lines(file: FileDiff) -> set[int]:
    return {line.new for line in file.lines() if line.new and line.kind is LineKind.ADDED}


def _still_there(before: Outline, file: FileDiff) -> bool:
    """A file may have no outline because it is too large or not at hand."""
    removed = {line.old for line in file.lines() if not line.new}
    return any(each.line not in removed for each in before.definitions)


def _signatures(outline: Outline) -> Mapping[str, set[str]]:
    """Several for an overloaded name."""
    signatures = defaultdict(set)
    for each in outline.definitions:
        signatures[each.name].add(each.signature)
    return signatures


def _innermost(outline: Outline, lines: Iterable[int]) -> set[str]:
    owners = {n: each.name for each in outline.definitions for n in range(each.start, each.end + 1)}
    return {owners[line] for line in lines if line in owners}
