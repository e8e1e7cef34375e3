"""Where two lists of marks differ, by patience diff. `difflib` takes quadratic time."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

Pair = tuple[int, int]  # an index in the old list, and one in the new


def differences(old: Sequence[str], new: Sequence[str]) -> Iterator[range]:
    """The stretches of `new` that differ. An empty one is where items were only taken out."""
    anchors = [(-1, -1), *_longest_in_order(_unique_pairs(old, new)), (len(old), len(new))]
    for (old_start, start), (old_end, end) in pairwise(anchors):
        old_start, start = old_start + 1, start + 1
        while old_start < old_end and start < end and old[old_start] == new[start]:
            old_start, start = old_start + 1, start + 1
        while old_start < old_end and start < end and old[old_end - 1] == new[end - 1]:
            old_end, end = old_end - 1, end - 1
        if old_start < old_end or start < end:
            yield range(start, end)


def _unique_pairs(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """The items that stand once in each list, in their new order."""
    in_old, in_new = Counter(old), Counter(new)
    where = {item: index for index, item in enumerate(old)}
    return [(where[item], at) for at, item in enumerate(new) if in_old[item] == in_new[item] == 1]


def _longest_in_order(pairs: Sequence[Pair]) -> list[Pair]:
    ends: list[Pair] = []  # of the best chain of each length
    previous: dict[Pair, Pair | None] = {}
    for pair in pairs:
        length = bisect_left(ends, pair)
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    chain, link = [], ends[-1] if ends else None
    while link:
        chain.append(link)
        link = previous[link]
    return chain[::-1]
