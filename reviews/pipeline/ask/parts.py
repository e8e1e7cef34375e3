"""Splitting a large change into parts whose files belong together."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath

from reviews.core.batches import NUMBER_WIDTH, Batch, Piece
from reviews.core.enclosing import IMPORT

_TEST_AFFIX = re.compile(r"^test_|(_test|_spec|Tests?)$")


def in_parts(pieces: Sequence[Piece], room: int) -> list[Batch]:
    fitted = list(_fitted(pieces, room))
    groups = {number: [number] for number in range(len(fitted))}
    sizes = [piece.size for piece in fitted]
    leader = list(groups)
    for pair in _ties(fitted):
        small, large = sorted((leader[each] for each in pair), key=lambda each: len(groups[each]))
        if small != large and sizes[small] + sizes[large] <= room:
            sizes[large] += sizes[small]
            for member in groups.pop(small):
                groups[large].append(member)
                leader[member] = large
    parts: list[list[int]] = []
    left = 0
    for number, members in sorted(groups.items(), key=lambda group: min(group[1])):
        if sizes[number] > left:
            parts.append([])
            left = room
        parts[-1] += members
        left -= sizes[number]
    return [[fitted[number] for number in sorted(part)] for part in parts]


def _ties(pieces: Sequence[Piece]) -> Iterator[tuple[int, int]]:
    """The closest first: a file and its test, a file and what it imports, then a folder."""
    paths = [PurePosixPath(piece.path) for piece in pieces]
    subjects = [_TEST_AFFIX.sub("", path.name.partition(".")[0]) for path in paths]
    yield from _alike(subjects)
    named = {subject: number for number, subject in enumerate(subjects)}
    for number, piece in enumerate(pieces):
        imports = filter(IMPORT.match, (row[NUMBER_WIDTH + 2 :] for row in piece.rows))
        words = (word for line in imports for word in re.findall(r"[\w-]+", line))
        yield from ((number, named[word]) for word in words if word in named)
    yield from _alike([str(path.parent) for path in paths])


def _alike(keys: Sequence[str]) -> Iterator[tuple[int, int]]:
    ordered = sorted(range(len(keys)), key=keys.__getitem__)
    return ((one, other) for one, other in pairwise(ordered) if keys[one] == keys[other])


def _fitted(pieces: Sequence[Piece], room: int) -> Iterator[Piece]:
    for piece in pieces:
        halves = piece.halves() if piece.size > room else [piece]
        yield from _fitted(halves, room) if len(halves) > 1 else halves
