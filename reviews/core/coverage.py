"""What the model has seen of a pull request, judged by content and never by commit or date.

Each head is compared with its own merge base. A rebase moves line numbers and context but keeps
the changed lines, so their marks are what is remembered.
"""

import hashlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from agnus.diffs import Diff, FileDiff, FileKind, Hunk, Line, LineKind
from reviews.core.marks import MarkedFile, origin

# Where two lists of marks differ, by patience diff. `difflib` takes quadratic time.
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


CONTEXT_LINES = 8


@dataclass(frozen=True, kw_only=True)
class Coverage:
    # For each file that the model has seen whole, the mark of each changed line.
    files: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # What else had happened to some of them then: see `shape`.
    shapes: Mapping[str, str] = field(default_factory=dict)
    # The whole diff, as it was when the open blockers were last checked.
    digest: str = ""
    # By an open blocker's fingerprint, the comments that turned checks off when it was found.
    silencers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def knows(self, file: FileDiff) -> bool:
        """Whether the model has seen the file in its present shape."""
        return origin(file) in self.files and self.shapes.get(origin(file), "") == shape(file)

    def unseen(self, file: MarkedFile) -> FileDiff:
        """The file's diff, cut down to what differs from the one seen. It may have no hunks."""
        if origin(file.diff) not in self.files:
            return file.diff
        fresh = self.fresh_lines(file)
        excerpts = (part for hunk in file.diff.hunks for part in _excerpts(hunk, fresh))
        return replace(file.diff, hunks=tuple(excerpts) if fresh else ())

    def fresh_lines(self, file: MarkedFile) -> set[Line]:
        seen = self.files.get(origin(file.diff), ())
        if tuple(seen) == file.marks:
            return set()
        fresh: set[Line] = set()
        for stretch in differences(seen, file.marks):
            start, end = stretch.start, stretch.stop
            # Lines taken out since leave nothing to show but the lines on both sides.
            fresh.update(file.lines[start:end] or file.lines[max(start - 1, 0) : start + 1])
        return fresh


def shape(file: FileDiff) -> str:
    """What no line shows of a file's change. For a plain edit, nothing."""
    is_plain = file.kind is FileKind.TEXT and not (file.renamed or file.deleted or file.mode_change)
    return "" if is_plain else f"{file.path} {file.kind} {file.deleted} {file.mode_change}"


def digest(diff: Diff, marked: Iterable[MarkedFile] = ()) -> str:
    """Names a diff by its content. In the `marked` files, where a line stands counts too."""
    marks = {file.diff.path: file.marks for file in marked}
    described = [
        (file.path, file.old_path, file.deleted, marks.get(file.path) or _changed_text(file))
        for file in diff.files
    ]
    return hashlib.sha256(repr(described).encode()).hexdigest()


def _changed_text(file: FileDiff) -> list[str]:
    return [line.kind + line.text for line in file.lines() if line.kind is not LineKind.CONTEXT]


def _excerpts(hunk: Hunk, fresh: set[Line]) -> Iterator[Hunk]:
    spans: list[list[int]] = []
    for index, line in enumerate(hunk.lines):
        if line not in fresh:
            continue
        start, end = max(index - CONTEXT_LINES, 0), index + CONTEXT_LINES + 1
        if spans and start <= spans[-1][1]:
            spans[-1][1] = end
        else:
            spans.append([start, end])
    for start, end in spans:
        yield replace(hunk, lines=hunk.lines[start:end])
