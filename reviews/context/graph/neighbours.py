"""Functions that resemble the changed ones, because they make the same unusual calls."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from reviews.context.graph.codebase import Codebase
from reviews.context.graph.edits import Edit
from reviews.context.graph.outline import Definition, Outline

MAX_QUERIES = MAX_NEIGHBOURS = 3
MAX_NAMES, MAX_FILES = 30, 4  # for each query
MIN_LINES = 5
MIN_SHARED = 2
MIN_COSINE = 0.6


def neighbours_of(edits: Sequence[Edit], code: Codebase) -> list[tuple[str, Definition]]:
    """The most alike first, from files that the change leaves alone."""
    queries = []
    for edit in edits:
        outline = code.outline(edit.symbol.path)
        function = outline.defined.get(edit.symbol.name)
        if function and len(names := _names(outline, function)) >= MIN_SHARED:
            queries.append(names[:MAX_NAMES])
        if len(queries) == MAX_QUERIES:
            break
    if not queries:
        return []
    holders = code.naming({name for names in queries for name in names})
    rarity = {
        name: math.log(1 + len(code.paths) / (1 + len(each))) for name, each in holders.items()
    }
    found: dict[tuple[str, int], tuple[float, Definition]] = {}
    for names in queries:
        files = Counter[str]()
        for name in names:
            files.update(dict.fromkeys(holders[name], round(10 * rarity[name])))
        others = sorted(files.keys() - code.changed, key=lambda path: (-files[path], path))
        code.load(likeliest := others[:MAX_FILES])
        weights = {name: rarity[name] for name in names}
        for path in likeliest:
            for cosine, each in _alike(weights, code.outline(path)):
                found[path, each.line] = cosine, each
    best = sorted(found, key=lambda place: -found[place][0])[:MAX_NEIGHBOURS]
    return [(place[0], found[place][1]) for place in best]


def _names(outline: Outline, function: Definition) -> list[str]:
    """Its own and those that it calls. None if it is too short to learn from."""
    if function.is_class or function.end - function.line + 1 < MIN_LINES:
        return []
    lines = range(function.start, function.end + 1)
    called = (name for line in lines for name in outline.called_at.get(line, ()))
    return list(dict.fromkeys([function.short_name, *called]))


def _alike(weights: Mapping[str, float], outline: Outline) -> Iterator[tuple[float, Definition]]:
    total = sum(weights.values())
    for each in outline.definitions:
        theirs = _names(outline, each)
        if len(shared := weights.keys() & theirs) >= MIN_SHARED:
            # How rare their other names are is not looked up.
            cosine = math.sqrt(
                sum(map(weights.__getitem__, shared)) / total * len(shared) / len(theirs)
            )
            if cosine >= MIN_COSINE:
                yield cosine, each
